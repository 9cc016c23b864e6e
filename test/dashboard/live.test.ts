import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { pageHint } from "../../src/cli/commands/serve";
import { serve } from "../../src/server/serve";
import { workspace } from "../cli/command";
import { describeInChromium, useChromium } from "../support/browser";
import { dashboard, eventually, HOSTILE_NAME, seriousFindings } from "./page";

const at = (state: string) => [{ workType: "story", state }];
const states = { new: "INITIAL", drafted: "PROCESSING", published: "TERMINAL", spiked: "FAILED" };
const factory = {
  name: "desk",
  workTypes: [{ name: "story", states: Object.entries(states).map(([name, type]) => ({ name, type })) }],
  resources: [{ name: "model", capacity: 1 }],
  workers: [{ name: "writer" }],
  workstations: [
    {
      name: "write",
      worker: "writer",
      resources: [{ name: "model", capacity: 1 }],
      inputs: at("new"),
      outputs: at("drafted"),
    },
    {
      name: "sign-off",
      type: "HUMAN_APPROVAL",
      inputs: at("drafted"),
      outputs: at("published"),
      onRejection: at("spiked"),
    },
  ],
};

const PENDING = { rules: [{ selector: { workstation: "sign-off" }, outcomes: [{ result: "pending" }] }] };
const drafts = (count: number) =>
  Array.from({ length: count }, (_, index) => ({
    name: `s${index + 1}`,
    workType: "story",
    state: "drafted",
    input: `text ${index + 1}`,
  }));
const statusOf = async (url: string) => (await fetch(`${url}/emulator/status`)).json();

describeInChromium("the live page", () => {
  const openPage = useChromium();

  async function start(options = {}) {
    const server = await serve({ factory, speed: 0, ...options });
    onTestFinished(() => server.close());
    return server;
  }

  async function open(url: string) {
    const watched = await openPage(url);
    const shown = dashboard(watched.page);
    async function submit(name: string) {
      await watched.page.getByLabel("Name", { exact: true }).fill(name);
      await shown.button("Submit").click();
      await watched.page.getByText(`Submitted ${name}.`).waitFor();
    }
    return { ...watched, ...shown, submit };
  }

  test("submits Work, says why it waits, sees it finish, and starts over after a reset", async () => {
    const { url } = await start();
    const { page, errors, requests, submit, works, button, tiles, clock } = await open(url);
    await submit(HOSTILE_NAME);
    await submit("second");
    await eventually(works).toEqual([
      [HOSTILE_NAME, "story:new", "running at write"],
      ["second", "story:new", "waiting waits for a pool"],
    ]);
    await page.getByLabel("Speed").selectOption("3600");
    await button("Play").click();
    await eventually(works).toEqual([HOSTILE_NAME, "second"].map((name) => [name, "story:published", "done"]));
    await button("Pause").click();
    await page.getByText("live, paused").waitFor();

    await button("Go to the start").click();
    await eventually(tiles).toMatchObject({ Done: "2" });
    await page.getByText("looking back").waitFor();
    await button("Back to now").click();
    await button("second").click();
    await page.getByRole("region", { name: "History" }).waitFor();

    await button("Reset").click();
    await button("Discard this run?").click();
    await eventually(tiles).toMatchObject({ Done: "0", Events: "3" });
    await submit("fresh");
    expect(await page.getByRole("region", { name: "History" }).count()).toBe(0);
    await button("Skip 10m").click();
    await eventually(works).toEqual([["fresh", "story:published", "done"]]);
    await eventually(clock).toBe("00:10:00");
    // Chromium reports the answer by which the page learns of the reset.
    expect(errors.filter((error) => !error.includes("status of 400"))).toEqual([]);
    expect(requests.filter((request) => !request.startsWith(url))).toEqual([]);
  });

  test("goes on after a restart with no gap and no repeat, and starts over if the history is another", async () => {
    const state = join(workspace().cwd, "state");
    const first = await start({ state });
    const port = Number(new URL(first.url).port);
    const { page, errors, submit, names, tiles, button } = await open(first.url);
    await submit("before");
    await eventually(tiles).toMatchObject({ Events: "6" });
    await first.close();
    await page.getByRole("alert").getByText("The server cannot be reached").waitFor();
    await button("Skip 1m").click();
    await page.getByRole("status").getByText("The server cannot be reached").waitFor();

    const second = await start({ state, port });
    await page.getByText("live, paused").waitFor();
    expect(await page.getByText("cannot be reached").count()).toBe(0);
    await submit("after");
    await button("Skip 10m").click();
    await eventually(tiles).toMatchObject({ Done: "2", Dispatches: "4", Events: "25" });

    await second.close();
    await start({ port, scenario: { initialSubmissions: { name: "other", workType: "story" } } });
    await eventually(names).toEqual(["other"]);
    // Chromium itself reports each request that found no server.
    expect(errors.filter((error) => !error.startsWith("Failed to load resource"))).toEqual([]);
  });

  test("asks for the token, and with it decides approvals", async () => {
    const token = "a+long/enough=token&for%41-test";
    const scenario = {
      initialSubmissions: ["good", "bad"].map((name) => ({ name, workType: "story" })),
      rules: [{ selector: { workstation: "sign-off" }, outcomes: [{ result: "pending" }] }],
    };
    const { url } = await start({ token, scenario });
    const { page, button, works, history } = await open(url);
    await page.getByText("The server wants its token").waitFor();
    await page.getByLabel("Token").fill("another");
    await button("Connect").click();
    await page.getByText("The token is wrong").waitFor();
    await page.goto(pageHint(url, token, true).split(" ").at(-1));

    await button("Skip 10m").click();
    await page.getByLabel("Approval of good").getByRole("button", { name: "Approve" }).click();
    await page.getByLabel("Approval of bad").getByLabel("Feedback").fill("no source");
    await page.getByLabel("Approval of bad").getByRole("button", { name: "Reject" }).click();
    await eventually(works).toEqual([
      ["bad", "story:spiked", "failed"],
      ["good", "story:published", "done"],
    ]);
    await button("bad").click();
    expect((await history()).at(-1)).toBe("sign-off: rejected after 8m → story:spikedno source");
  });

  test("takes a double click as one press", async () => {
    const { url } = await start({ scenario: { ...PENDING, initialSubmissions: drafts(2) } });
    const { page, button, names, works } = await open(url);
    await page.getByLabel("Payload").fill("once");
    await button("Submit").dblclick({ delay: 150 });
    await page.getByText("Submitted story-3.").waitFor();
    expect(await page.getByLabel("Payload").inputValue()).toBe("");

    const { generation } = await statusOf(url);
    await button("Reset").dblclick();
    await button("Keep it").click();

    await button("Approve").first().dblclick({ delay: 150 });
    await page.getByText("Approved.").waitFor();
    // Nor has the next request come under the pointer, or the focus fallen to where Space plays.
    await page.mouse.down();
    await page.mouse.up();
    await page.keyboard.press("Space");
    await button("Skip 1m").click();
    await page.getByText("Skipped 1m.").waitFor();
    await eventually(works).toContainEqual(["s1", "story:published", "done"]);
    expect(await names()).toHaveLength(3);
    expect(await statusOf(url)).toMatchObject({ generation, paused: true, approvals: [{}, {}] });
  });

  test("moves no control when requests come, and shows them all with their payloads, also by keyboard", async () => {
    const { url } = await start({
      scenario: { ...PENDING, arrivals: [{ at: "30s", submit: drafts(11) }] },
    });
    const { page, button, works } = await open(url);
    await page.setViewportSize({ width: 360, height: 700 });
    const places = () => Promise.all(["Skip 1m", "Reset", "Submit", "Play"].map((name) => button(name).boundingBox()));
    const before = await places();
    await button("Skip 1m").click();
    const eleventh = page.getByLabel("Approval of s11");
    expect(await eleventh.locator("pre").innerText()).toBe("text 11");
    expect(await places()).toEqual(before);

    await eleventh.getByRole("button", { name: "Reject" }).press("Enter");
    await eventually(works).toContainEqual(["s11", "story:spiked", "failed"]);
    await page.keyboard.press("Space");
    expect(await page.evaluate(() => document.activeElement.className)).toBe("approvals");
    expect(await seriousFindings(page)).toEqual([]);
    expect(await statusOf(url)).toMatchObject({ paused: true, approvals: { length: 10 } });
  });

  test("offers no decision in the past, or in a run that has ended, and says so", async () => {
    const { url } = await start({ scenario: { ...PENDING, initialSubmissions: drafts(1), until: "5m" } });
    const { page, button, badge, clock } = await open(url);
    await button("Skip 1m").click();
    await button("Approve").waitFor();
    await eventually(clock).toBe("00:01:00");
    await button("Go to the start").click();
    await page.getByText("Go back to now").waitFor();
    expect(await button("Approve").count()).toBe(0);
    await button("Back to now").click();
    await button("Skip 10m").click();
    await eventually(badge).toEqual([expect.stringMatching(/^ended: /), expect.any(String)]);
    expect([await button("Approve").count(), await button("Submit").isDisabled()]).toEqual([0, true]);
  });

  test("leaves the speed to the server, in more tabs than a browser has connections", async () => {
    const { url } = await start({ speed: 5 });
    const { page: first, button } = await open(url);
    await button("Pause").click();
    await button("Play").waitFor();
    await first.getByLabel("Speed").selectOption("3600");
    let last = first;
    for (let tab = 2; tab <= 7; tab++) {
      last = await first.context().newPage();
      await last.goto(url);
      await last.getByText("live, paused").waitFor();
    }
    await eventually(() => last.getByLabel("Speed").inputValue()).toBe("3600");
    await dashboard(last).button("Play").click();
    await button("Pause").waitFor();
    expect(await statusOf(url)).toMatchObject({ speed: 3600, paused: false });
  });
});
