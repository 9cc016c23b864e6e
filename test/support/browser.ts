// Real Chromium for tests. Use `describeInChromium` for the suite and `useChromium()` inside it.
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, describe } from "vitest";
import { chromiumPath, launchChromium } from "../../scripts/chromium.mjs";

export { launchChromium };

/** A `describe` that is left out where there is no Chromium, which `npm test` then says. */
export const describeInChromium = describe.runIf(chromiumPath !== undefined);

export interface WatchedPage {
  page: Page;
  /** Console errors, uncaught exceptions and dialogs. */
  errors: string[];
  /** Every URL asked for, the page's own included. */
  requests: string[];
}

/** Launches one browser for the enclosing suite. The function it returns opens a page that lasts for one test. */
export function useChromium() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchChromium();
  }, 60_000);
  afterEach(async () => {
    for (const context of browser.contexts()) await context.close();
  });
  afterAll(() => browser?.close(), 60_000);

  return async function open(url?: string, options?: BrowserContextOptions): Promise<WatchedPage> {
    const page = await (await browser.newContext(options)).newPage();
    const errors: string[] = [];
    const requests: string[] = [];
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    page.on("pageerror", (error) => errors.push(String(error.stack ?? error)));
    page.on("dialog", (dialog) => {
      errors.push(`A dialog opened: ${dialog.message()}`);
      return dialog.dismiss();
    });
    page.on("request", (request) => requests.push(request.url()));
    if (url) await page.goto(url);
    return { page, errors, requests };
  };
}
