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
    table,
    works: () => table("Work list"),
    names: async () => (await table("Work list")).map(([name]) => name),
    clock: () => page.getByRole("timer").innerText(),
    scrubTo: (atMs: number) => page.getByRole("slider", { name: "Time" }).fill(String(atMs)),
    search: (text: string) => page.getByRole("searchbox").fill(text),
    nodes: () => page.locator(".node").evaluateAll((nodes) => nodes.map((node) => node.ariaLabel)),
    history: () => page.locator(".history li > span").allTextContents(),
    tiles: () =>
      page
        .locator(".tile")
        .evaluateAll((tiles) =>
          Object.fromEntries(tiles.map(({ children }) => [...children].map((c) => c.textContent))),
        ),
  };
}
