import axe from "axe-core";
import type { Locator, Page } from "playwright-core";
import { expect } from "vitest";

export const HOSTILE_NAME = "</script><img src=x onerror=alert(1)>";

/** Waits for a condition, however loaded the machine is. */
export function eventually<Value>(read: () => Promise<Value>) {
  return expect.poll(read, { timeout: 60_000, interval: 25 });
}

export function rowsOf(table: Locator): Promise<string[][]> {
  return table
    .locator("tbody tr")
    .evaluateAll((rows) => rows.map((row) => [...row.children].map((cell) => cell.textContent.trim())));
}

/** The dashboard as a person reads it. */
export function dashboard(page: Page) {
  page.setDefaultTimeout(60_000);
  const button = (name: string) => page.getByRole("button", { name, exact: true });
  const table = (name: string) => rowsOf(page.getByRole("table", { name, exact: true }));
  return {
    button,
    region: (name: string) => page.getByRole("region", { name, exact: true }),
    badge: () => page.locator(".ending").evaluate(({ textContent, classList }) => [textContent, classList[2]]),
    table,
    works: () => table("Work list"),
    names: async () => (await table("Work list")).map(([name]) => name),
    clock: () => page.getByRole("timer").innerText(),
    scrubTo: (atMs: number) => page.getByRole("slider", { name: "Time", exact: true }).fill(String(atMs)),
    search: (text: string) => page.getByRole("searchbox").fill(text),
    nodes: () => page.locator(".fe-node").evaluateAll((nodes) => nodes.map((node) => node.ariaLabel)),
    history: () => page.locator(".fe-history li > span").allTextContents(),
    tiles: () =>
      page
        .locator(".tile")
        .evaluateAll((tiles) =>
          Object.fromEntries(tiles.map(({ children }) => [...children].map((c) => c.textContent))),
        ),
  };
}

export const PHONE = { viewport: { width: 360, height: 700 }, hasTouch: true, isMobile: true };

/** What axe finds serious or critical in the page as it stands: in light, in dark, and at a phone's width. */
export async function seriousFindings(page: Page): Promise<string[]> {
  const findings = [];
  await page.evaluate(axe.source);
  for (const [colorScheme, width] of [
    ["light", 1280],
    ["dark", 1280],
    ["light", 360],
  ] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await page.setViewportSize({ width, height: 720 });
    const { violations } = await page.evaluate(async () => {
      await new Promise((painted) => requestAnimationFrame(() => requestAnimationFrame(painted)));
      return window.axe.run({ resultTypes: ["violations"] });
    });
    for (const { id, nodes } of violations.filter(({ impact }) => impact === "serious" || impact === "critical")) {
      findings.push(`${colorScheme}, ${width} px: ${id} in ${nodes[0].html}`);
    }
    const overflowPx = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
    if (overflowPx > 0) findings.push(`${colorScheme}, ${width} px: the page is ${overflowPx} px too wide`);
  }
  return findings;
}
