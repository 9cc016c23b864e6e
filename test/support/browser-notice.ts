import { chromiumPath, NO_CHROMIUM } from "../../scripts/chromium.mjs";

/** Vitest calls this once, after the last test. */
export function teardown() {
  if (chromiumPath === undefined) console.warn(`${NO_CHROMIUM}, so the browser tests were left out.`);
}
