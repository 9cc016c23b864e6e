import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { workspace } from "../cli/command";
import { describeInChromium, useChromium } from "../support/browser";
import { tailor, tailorScenario } from "./support";

describeInChromium("the report", () => {
  const open = useChromium();

  test("charts each pool in turn, offline, and keeps a name as text", async () => {
    const pool = "</script><img>";
    const factory = JSON.stringify(tailor).replaceAll("knives", pool);
    const { command, cwd } = workspace({ "factory.json": factory, "week.json": tailorScenario });
    const vary = ["--vary", "needles=1,2,6", "--vary", `${pool}=1,2`];
    const { stdout } = command(
      "sweep",
      ".",
      "--scenario",
      "week.json",
      ...vary,
      "--runs",
      "5",
      "--report",
      "sweep.html",
    );
    const url = pathToFileURL(join(cwd, "sweep.html")).href;
    const { page, errors, requests } = await open(url);

    await page.getByRole("img", { name: "Lead time, by the capacity of needles" }).locator("canvas").waitFor();
    await page
      .getByRole("button", { name: `${pool}=2` })
      .first()
      .waitFor();
    await page.getByLabel("Chart against").selectOption(pool);
    await page
      .getByRole("img", { name: `Total time, by the capacity of ${pool}` })
      .locator("canvas")
      .waitFor();
    await page.getByRole("button", { name: "needles=6" }).first().waitFor();

    await page.getByRole("img", { name: "Runs done within a time" }).locator("canvas").waitFor();

    const cells = await page.locator("tbody tr").first().locator("td").allTextContents();
    expect(cells.length).toBeGreaterThan(4);
    expect(stdout.replace(/ +/g, " ")).toContain(cells.join(" "));
    expect([await page.locator("img").count(), errors, requests]).toEqual([0, [], [url]]);
  });
});
