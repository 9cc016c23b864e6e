import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

export function findProgram(names) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

/** `CHROMIUM_PATH`, else the first Chromium or Chrome on the PATH. */
export const chromiumPath = process.env.CHROMIUM_PATH || findProgram(NAMES);

export const NO_CHROMIUM = "No Chromium was found on the PATH or in CHROMIUM_PATH";

export async function launchChromium() {
  if (chromiumPath === undefined) throw new Error(`${NO_CHROMIUM}.`);
  const { chromium } = await import("playwright-core");
  return chromium.launch({ executablePath: chromiumPath, args: ["--disable-gpu", "--disable-quic"] });
}
