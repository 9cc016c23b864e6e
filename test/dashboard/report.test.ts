import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { BrowserContextOptions } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { summariseRun } from "../../src/analysis/summary/summarise-run";
import type { Summary } from "../../src/analysis/summary/summary";
import { durationText, percentText } from "../../src/cli/terminal/format";
import { loadFactory } from "../../src/files";
import { REPORT_LIMITS, ReportFile } from "../../src/files/report/report-file";
import { workspace } from "../cli/command";
import { describeInChromium, useChromium } from "../support/browser";
import { factoryOf, place } from "../support/build";
import { runCommand } from "../support/command";
import { dashboard, eventually, HOSTILE_NAME, PHONE, seriousFindings } from "./page";

const NEWSROOM = resolve("examples/newsroom");
const TRACEBACK = `Traceback:\n${'  File "agent.py", line 7, in step\n'.repeat(100)}ValueError: the last line`;

/** An idea is done once the task of its name is. A pool of one makes other tasks wait. */
const IDEAS = factoryOf(
  ["idea", "task"],
  {
    process: {
      inputs: ["task:new"],
      outputs: ["task:mid"],
      onFailure: ["task:failed"],
      resources: [{ name: "seat", capacity: 1 }],
    },
    consume: {
      type: "LOGICAL_MOVE",
      inputs: ["idea:new", place("task:mid", { type: "SAME_NAME", matchInput: "idea" })],
      outputs: ["idea:complete", "task:complete"],
    },
  },
  { resources: [{ name: "seat", capacity: 1 }] },
);
const pair = (name: string) => ["idea", "task"].map((workType) => ({ at: "0s", submit: { name, workType } }));
const FAILING_FIRST = {
  arrivals: [...pair("idea-1"), ...pair("idea-2")],
  rules: [
    {
      selector: { workstation: "process" },
      cursor: { scope: "rule" },
      outcomes: [{ result: "failed", error: TRACEBACK }, { duration: "1h" }],
    },
  ],
};

describeInChromium("a report", () => {
  const openPage = useChromium();
  const folder = mkdtempSync(join(tmpdir(), "factory-emulator-report-"));
  const [report, recording, events] = ["report.html", "run.json", "run.jsonl"].map((name) => join(folder, name));
  let summary: Summary;

  beforeAll(() => {
    const outputs = ["--report", report, "--record", recording, "--events", events];
    const args = ["run", NEWSROOM, "--scenario", join(NEWSROOM, "scenario.yaml"), "--json", ...outputs];
    summary = JSON.parse(runCommand(folder, args).stdout);
  }, 60_000);
  afterAll(() => rmSync(folder, { recursive: true }));

  /** Every page must get through its test with no error, and no request but for itself. */
  async function open(path = report, options?: BrowserContextOptions) {
    const url = pathToFileURL(path).href;
    const { page, errors, requests } = await openPage(url, options);
    onTestFinished(() => expect({ errors, requests }).toEqual({ errors: [], requests: [url] }));
    const shown = dashboard(page);
    await page.getByRole("timer").waitFor();
    return { page, ...shown };
  }

  /** Runs a Factory, and opens its report. */
  async function openRun(factory: object, scenario: object, options?: BrowserContextOptions) {
    const { cwd, command } = workspace({ "f.json": factory, "s.json": scenario });
    const { stdout, stderr } = command("run", "f.json", "--scenario", "s.json", "--report", "r.html");
    expect(stdout, stderr).toContain("of virtual time");
    return { printed: stdout.replace(/\s+/g, " "), ...(await open(join(cwd, "r.html"), options)) };
  }

  test("has the numbers of run --json", async () => {
    const { tiles, table, nodes } = await open();
    expect(summary.dispatches).toBe(13);
    expect(await tiles()).toEqual({
      Time: durationText(summary.virtualElapsedMs),
      Done: `${summary.work.terminal}`,
      Failed: `${summary.work.failed}`,
      Unfinished: `${summary.work.unfinished}`,
      Dispatches: `${summary.dispatches}`,
      Events: `${summary.events}`,
      Cost: summary.cost.toFixed(2),
    });
    expect(await table("Workstations")).toEqual(
      summary.workstations.map(({ name, dispatches, outcomes, waitMs, busyMs }) => [
        ...[name, dispatches, outcomes.ACCEPTED, outcomes.CONTINUE, outcomes.REJECTED, outcomes.FAILED].map(String),
        ...[waitMs.mean, waitMs.p95, busyMs].map(durationText),
      ]),
    );
    const [{ capacity, peak, utilization }] = summary.resources;
    expect(await table("Pool use")).toEqual([["model", `${capacity}`, `${peak}`, percentText(utilization)]]);
    const [{ finished, unfinished, leadTimeMs }] = summary.workTypes;
    expect(await table("Work types")).toEqual([
      ["story", `${finished}`, `${unfinished}`, durationText(leadTimeMs.mean), durationText(leadTimeMs.p95)],
    ]);
    expect((await nodes()).slice(0, 4)).toEqual(summary.places.map(({ place, count }) => `${place}: ${count} Work`));
  });

  test("scrubs to a moment, says why Work waits then, and searches", async () => {
    const { page, button, clock, scrubTo, nodes, works, names, search, history } = await open();
    await scrubTo(60_000);
    expect(await clock()).toBe("00:01:00");
    expect(await nodes()).toEqual(expect.arrayContaining(["story:assigned: 3 Work", "write: 2 running"]));
    // Work with an unmet dependency gets further at the loop breaker, which has no gate, than at `write`.
    await eventually(works).toEqual([
      ["budget-vote", "story:assigned", "running at write"],
      ["weather", "story:assigned", "running at write"],
      ["budget-analysis", "story:assigned", "waiting held by a guard"],
      ["mayor-rumour", "story:assigned", "waiting waits for a pool"],
      ["mayor-reaction", "story:assigned", "waiting held by a guard"],
    ]);

    await search("MAYOR guard");
    await eventually(names).toEqual(["mayor-reaction"]);
    await button("mayor-reaction").click();
    expect(await page.getByLabel("History", { exact: true }).innerText()).toContain("waits for mayor-rumour");
    expect(await history()).toEqual([
      "Submitted to story:assigned",
      "Failed with mayor-rumour, on which it depends → story:spiked",
    ]);

    await search("rumour");
    await button("mayor-rumour").click();
    expect((await history()).slice(-3)).toEqual([
      "review: rejected after 3m → story:assignedneeds a second source",
      "Started at spike",
      "spike: accepted → story:spiked",
    ]);
    await search("");
    await button("story:assigned: 3 Work").click();
    await eventually(names).toEqual(["budget-analysis", "mayor-rumour", "mayor-reaction"]);
  });

  test("plays from the start, pauses, and stops at the end", async () => {
    const { page, button, clock } = await open();
    const end = await clock();
    await page.getByLabel("Speed").selectOption("1");
    await button("Play").click();
    await eventually(clock).toMatch(/^00:0\d:\d[1-9]$/);
    await button("Pause").click();
    expect(await clock()).not.toBe(end);
    await page.getByLabel("Speed").selectOption("3600");
    await button("Play").click();
    await eventually(clock).toBe(end);
    await button("Play").waitFor();
  });

  test("follows the Work of a dispatch that is clicked on the timeline", async () => {
    const { page } = await open();
    await page.locator(".fe-timeline-plot").click({ position: { x: 30, y: 25 } });
    await page.getByRole("heading", { name: "weather running" }).waitFor();
    expect(await page.locator(".fe-timeline-caption").innerText()).toMatch(/^write · weather · accepted, /);
  });

  test("works by keyboard alone", async () => {
    const { page, button, nodes, names, history, clock } = await open();
    const { keyboard } = page;
    await keyboard.press("[");
    expect(await nodes()).toContain("story:assigned: 3 Work");
    await keyboard.press("ArrowRight");
    expect(await nodes()).toContain("review: weather, 1 running");
    await keyboard.press("-");
    expect(await page.getByLabel("Speed").inputValue()).toBe("15");
    await keyboard.press("Space");
    await button("Pause").waitFor();
    await keyboard.press("]");
    expect(await clock()).toBe("00:46:31");

    await keyboard.press("/");
    await keyboard.type("budget-vote k");
    await keyboard.press("Backspace");
    await eventually(names).toEqual(["budget-vote"]);
    expect(await clock()).toBe("00:46:31");
    const focused = () => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);
    await keyboard.press("Escape");
    expect(await focused()).not.toBe("Search Work");
    await keyboard.press("Tab");
    await keyboard.press("Enter");
    await eventually(history).toHaveLength(5);
    expect(await focused()).toBe("History");
    await keyboard.press("Escape");
    await eventually(history).toEqual([]);
    expect(await focused()).toBe("budget-vote");

    await page.getByRole("slider", { name: "Dispatches" }).press("Home");
    await keyboard.press("ArrowRight");
    expect(await page.locator(".fe-timeline-caption").innerText()).toMatch(/^write · weather · accepted, /);
  });

  test("fits a narrow window, turns dark, and holds still for reduced motion", async () => {
    const { page } = await open(report, { viewport: { width: 340, height: 700 } });
    const look = () =>
      page.evaluate(() => ({
        overflowPx: document.documentElement.scrollWidth - innerWidth,
        background: getComputedStyle(document.body).backgroundColor,
        fade: getComputedStyle(document.querySelector(".fe-drawing g")).transitionDuration,
        scrolling: getComputedStyle(document.documentElement).scrollBehavior,
      }));
    expect(await look()).toEqual({
      overflowPx: 0,
      background: "rgb(245, 246, 248)",
      fade: "0.12s",
      scrolling: "smooth",
    });
    await page.emulateMedia({ colorScheme: "dark", reducedMotion: "reduce" });
    expect(await look()).toEqual({ overflowPx: 0, background: "rgb(17, 20, 26)", fade: "0s", scrolling: "auto" });
  });

  test("shows every name as text", async () => {
    const state = (name: string) => ({ workType: "__proto__", state: name });
    const factory = {
      name: `</title>${HOSTILE_NAME}`,
      workTypes: [
        {
          name: "__proto__",
          states: [
            { name: "<b>", type: "INITIAL" },
            { name: "<!--", type: "TERMINAL" },
          ],
        },
      ],
      workers: [{ name: "constructor" }],
      workstations: [{ name: HOSTILE_NAME, worker: "constructor", inputs: [state("<b>")], outputs: [state("<!--")] }],
    };
    const scenario = { initialSubmissions: { name: HOSTILE_NAME, workType: "__proto__" } };
    const { cwd, command } = workspace({ "f.json": factory, "s.json": scenario });
    expect(command("run", "f.json", "--scenario", "s.json", "--report", "r.html").code).toBe(0);

    const { page, works, button, history, search } = await open(join(cwd, "r.html"));
    await search("<img");
    expect(await works()).toEqual([[HOSTILE_NAME, "__proto__:<!--", "done"]]);
    await button(HOSTILE_NAME).click();
    expect(await history()).toContain(`Started at ${HOSTILE_NAME}`);
    expect(await page.title()).toContain(factory.name);
    expect(await page.locator("img").count()).toBe(0);
  });

  test("of a stuck run shows the scenario's capacity, and what stops the Work", async () => {
    const { cwd, command } = workspace();
    expect(command("run", NEWSROOM, "--capacity", "model=0", "--report", "r.html").code).toBe(1);
    const { page, tiles } = await open(join(cwd, "r.html"));
    expect(await tiles()).toMatchObject({ Unfinished: "1", Stranded: "1" });
    expect(await page.locator(".fe-pool").innerText()).toMatch(/^model\s+0\/0$/);
    expect(await page.getByRole("region", { name: "Stranded Work" }).innerText()).toContain("which holds only 0");
  });

  test("of bare events admits that it cannot say why Work waits, and one of a recording can", async () => {
    const { cwd, command } = workspace();
    for (const [path, reason, admissions] of [
      [events, "waiting", 1],
      [recording, "waiting waits for a pool", 0],
    ] as const) {
      expect(command("view", path, "--report", "r.html").code).toBe(0);
      const { page, scrubTo, works, tiles } = await open(join(cwd, "r.html"));
      expect(await tiles()).toMatchObject({ Done: "3", Failed: "2", Events: `${summary.events}`, Cost: "3.65" });
      await scrubTo(60_000);
      await eventually(works).toContainEqual(["mayor-rumour", "story:assigned", reason]);
      expect(await page.getByText("does not say why Work waits").count()).toBe(admissions);
    }
  });

  test("of a recording whose scenario no longer gives its events keeps to what was recorded", async () => {
    const { cwd, command, save, read } = workspace();
    command("run", NEWSROOM, "--scenario", join(NEWSROOM, "scenario.yaml"), "--until", "1m", "--record", "run.json");
    save("run.json", read("run.json").replace('"until":"1m"', '"until":"2h"'));
    command("view", "run.json", "--report", "r.html");
    const { page, works, tiles, scrubTo } = await open(join(cwd, "r.html"));
    expect(await tiles()).toMatchObject({ Time: "1m", Unfinished: "5" });
    expect(await works()).toContainEqual(["mayor-rumour", "story:assigned", "waiting waits for a pool"]);
    await scrubTo(30_000);
    await page.getByText("known only at the end").waitFor();
  });

  test("past its size says what it leaves out, and still sums up the whole run", async () => {
    const path = join(folder, "cut.html");
    const factory = await loadFactory(NEWSROOM);
    const scenario = { arrivals: [{ every: "10m", count: 30, work: { workType: "story" } }] };
    const file = new ReportFile(path, { ...REPORT_LIMITS, events: 53 });
    const { summary: totals } = await summariseRun({ factory, scenario, sink: (batch) => file.add(batch) });
    await file.close({
      title: "cut",
      origin: "a test",
      factory,
      scenario,
      totals,
      notices: [],
      explanation: [],
      stranded: [],
    });

    const { page, tiles, names } = await open(path);
    expect(await page.getByRole("note").innerText()).toContain("leaves out the last 101 of 154 events");
    expect(await tiles()).toMatchObject({ Done: "30", Events: "154" });
    expect(await names()).toHaveLength(10);
  });

  test("leads with stranded Work in the terminal's words, and tells it from Work that only waits", async () => {
    const { page, printed, region, works, badge, button } = await openRun(IDEAS, { ...FAILING_FIRST, until: "10m" });
    const stranded = await region("Stranded Work").locator("p").allInnerTexts();
    expect(stranded).toEqual([
      "1 in idea:new, waiting for a partner",
      "idea-1",
      expect.stringContaining("consume"),
      "Work of the same name has failed, in task:failed.",
    ]);
    for (const sentence of await page.locator(".explanation p:not([data-kind=item])").allInnerTexts()) {
      expect(printed).toContain(sentence);
    }
    const { y, height } = await region("Stranded Work").boundingBox();
    expect(y + height).toBeLessThan(300);
    expect(await badge()).toEqual(["reached its horizon, with stranded Work", "bad"]);
    expect((await works()).filter(([, state]) => state === "idea:new")).toEqual([
      ["idea-1", "idea:new", "stranded waits for a partner"],
      ["idea-2", "idea:new", "waiting waits for a partner"],
    ]);
    await button("idea-1").first().click();
    await page.getByRole("heading", { name: "idea-1 stranded" }).waitFor();
    expect(await seriousFindings(page)).toEqual([]);
  });

  test("of a finished run that missed its expect is not green", async () => {
    const { badge, region } = await openRun(IDEAS, { arrivals: pair("a"), expect: { places: { "idea:complete": 2 } } });
    expect(await badge()).toEqual(["finished, not as expected", "bad"]);
    expect(await region("Expectations not met").innerText()).toContain("idea:complete: expected 2, and got 1");
  });

  test("lists each error whole, a schedule's too, and the search finds them", async () => {
    const sweep = {
      name: "sweep",
      worker: "crew",
      behavior: "CRON",
      cron: { every: "6m" },
      outputs: [place("idea:late")],
    };
    const failing = { selector: { workstation: "sweep" }, outcomes: [{ result: "failed", error: "no disk" }] };
    const { region, search, names, button } = await openRun(
      { ...IDEAS, workstations: [...IDEAS.workstations, sweep] },
      { ...FAILING_FIRST, until: "10m", rules: [...FAILING_FIRST.rules, failing] },
    );
    const errors = () => region("Errors").locator("samp").allInnerTexts();
    expect(await errors()).toEqual([expect.stringMatching(/^Traceback:\n.*\n…\n.*the last line$/s), "no disk"]);
    await button(`Show all ${TRACEBACK.length.toLocaleString("en")} characters`).click();
    await search("ValueError");
    await eventually(names).toEqual(["idea-1"]);
    expect(await errors()).toEqual([TRACEBACK]);
    await search("disk");
    await eventually(errors).toEqual(["no disk"]);
  });

  test("of a hosted run shows a failureDetail, and the claims that its requests do not list", async () => {
    const { cwd, command, save, read } = workspace({ "f.json": IDEAS, "s.json": FAILING_FIRST });
    command("run", "f.json", "--scenario", "s.json", "--events", "e.jsonl");
    const asHosted = (line: string) => {
      const event = JSON.parse(line);
      const { resources: _, error, ...payload } = event.payload;
      return JSON.stringify({
        ...event,
        payload: { ...payload, failureDetail: error && { reason: "unknown", message: "exit 137" } },
      });
    };
    save("e.jsonl", read("e.jsonl").trim().split("\n").map(asHosted).join("\n"));
    command("view", "e.jsonl", "--report", "r.html");
    const { region, table } = await open(join(cwd, "r.html"));
    expect(await region("Why dispatches failed").innerText()).toContain("1 at process: exit 137");
    expect(await region("Errors").locator("samp").innerText()).toContain("exit 137");
    expect(await region("Pools").innerText()).toContain("seat (of 1)");
    expect(await table("Pool use")).toEqual([["seat", "1", "1", "100%"]]);
  });

  test("gives each Work its own reason, and does not call unroutable Work waiting", async () => {
    const factory = factoryOf(["job"], {
      first: { inputs: ["job:new"], outputs: ["job:mid"] },
      drop: { inputs: ["job:late"], outputs: [] },
    });
    const work = (name: string, state = "new") => ({ name, workType: "job", state });
    const needs = (name: string) => ({ type: "DEPENDS_ON", sourceWorkName: `after-${name}`, targetWorkName: name });
    const works = [work("a"), work("b"), work("after-a"), work("after-b"), work("lost", "late")];
    const shown = await openRun(factory, { initialSubmissions: { works, relations: [needs("a"), needs("b")] } });
    expect(await shown.region("Stranded Work").innerText()).toMatch(/after-a\n.*for a\b.*after-b\n.*for b\b/s);
    expect(await shown.region("Stranded Work").innerText()).not.toContain("lost");
    expect(await shown.region("Unroutable Work").innerText()).toContain("lost");
    expect(await shown.works()).toContainEqual(["lost", "job:late", "unroutable had no route"]);
  });

  test("reads a chart at the pointer, not at the next step", async () => {
    const { region } = await openRun(IDEAS, {
      initialSubmissions: ["a", "b"].map((name) => ({ name, workType: "task" })),
    });
    const plot = region("Queues").locator(".u-over");
    await plot.hover({ position: { x: 0.45 * (await plot.boundingBox()).width, y: 20 } });
    await eventually(() => region("Queues").locator("figcaption > *").allInnerTexts()).toEqual([
      "task:new 1",
      "task:mid 0",
      expect.stringMatching(/^at 5\ds$/),
    ]);
  });

  test("on a phone brings a history onto the screen, and reads a bar that a finger only came near", async () => {
    const scenario = { arrivals: [{ every: "1h", count: 60, work: { workType: "task" } }] };
    const { page, button, region } = await openRun(IDEAS, scenario, { ...PHONE, reducedMotion: "reduce" });
    await page.getByRole("table", { name: "Work list" }).getByRole("button").first().tap();
    await region("History").waitFor();
    const { y, height } = await region("History").boundingBox();
    expect([y > 0, y + height <= PHONE.viewport.height + 1]).toEqual([true, true]);
    await button("Close").tap();

    await page.locator(".fe-timeline-plot").tap({ position: { x: 100, y: 1 } });
    expect(await page.locator(".fe-timeline-caption").innerText()).toMatch(/^process · task-\d+ · accepted, 1m from /);
  });
});
