import { findProgram } from "./chromium.mjs";

/** `FIREFOX_PATH`, else the first Firefox on the PATH. */
export const firefoxPath = process.env.FIREFOX_PATH || findProgram(["firefox-esr", "firefox"]);

export const NO_FIREFOX = "No Firefox was found on the PATH or in FIREFOX_PATH";

/** Playwright drives only its own build of Firefox, so Puppeteer drives the system's, by WebDriver BiDi. */
export async function launchFirefox() {
  const { launch } = await import("puppeteer-core");
  return launch({ browser: "firefox", executablePath: firefoxPath, timeout: 120_000 });
}
