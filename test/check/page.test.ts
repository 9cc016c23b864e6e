import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { workspace } from "../cli/command";
import { dashboard, eventually, HOSTILE_NAME, seriousFindings } from "../dashboard/page";
import { describeInChromium, useChromium } from "../support/browser";

const DRAFT = readFileSync(new URL("../../examples/manual/draft.yaml", import.meta.url), "utf8")
  .replace("name: lay-out", `name: "${HOSTILE_NAME}"`)
  .replace("name: writer,", "name: writer, env: { KEY: hunter2 },");

describeInChromium("the page of a check", () => {
  const openPage = useChromium();

  test("rings each finding on the graph, and plays its counterexample", async () => {
    const { command, cwd, read } = workspace({ "draft.yaml": DRAFT });
    expect(command("check", "draft.yaml", "--report", "draft.yaml").code).toBe(2);
    expect(command("check", "draft.yaml", "--report", "check.html").code).toBe(1);
    expect(read("check.html")).not.toContain("hunter2");
    const { page, errors, requests } = await openPage(pathToFileURL(join(cwd, "check.html")).href);
    const { button, region, works, clock } = dashboard(page);
    const ringed = () =>
      page.locator(".fe-node.fe-marked").evaluateAll((nodes) => nodes.map((node) => node.ariaLabel).join());

    await eventually(async () => (await works()).join()).toMatch(/page:written.*stranded/i);
    expect(await region("Finding").innerText()).toMatch(/draft.yaml:9:11.*verified mend/s);
    expect(await ringed()).toMatch(/page:written.*figure:failed/);
    const end = await clock();
    await button("Go to the start").click();
    await eventually(async () => (await works()).join()).not.toMatch(/stranded/i);
    await page.getByRole("combobox", { name: "Speed" }).selectOption({ index: 7 });
    await button("Play").click();
    await eventually(clock).toBe(end);
    expect(await seriousFindings(page)).toEqual([]);

    await page.getByRole("button", { name: /cross-matched-join/ }).click();
    await eventually(ringed).toContain(HOSTILE_NAME);
    expect([errors, requests.length]).toEqual([[], 1]);
  });
});
