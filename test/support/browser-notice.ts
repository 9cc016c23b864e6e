import { chromiumPath, NO_CHROMIUM } from "../../scripts/chromium.mjs";
import { firefoxPath, NO_FIREFOX } from "../../scripts/firefox.mjs";

/** Vitest calls this once, after the last test. */
export function teardown() {
  if (chromiumPath === undefined) console.warn(`${NO_CHROMIUM}, so the browser tests were left out.`);
  if (firefoxPath === undefined) console.warn(`${NO_FIREFOX}, so its smoke test was left out.`);
}
