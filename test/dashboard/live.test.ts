import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { serve } from "../../src/server/serve";
import { workspace } from "../cli/command";
import { describeInChromium, useChromium } from "../support/browser";
import { dashboard, eventually, HOSTILE_NAME } from "./page";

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
    await eventually(works).toEqual([]);
    await button("Back to now").click();
    await eventually(works).toHaveLength(2);

    await button("Reset").click();
    await button("Discard this run?").click();
    await eventually(tiles).toMatchObject({ Done: "0", Events: "3" });
    await submit("fresh");
    await button("Skip 10m").click();
    await eventually(works).toEqual([["fresh", "story:published", "done"]]);
    await eventually(clock).toBe("00:10:00");
    expect(errors).toEqual([]);
    expect(requests.filter((request) => !request.startsWith(url))).toEqual([]);
  });

  test("goes on after a restart with no gap and no repeat, and starts over if the history is another", async () => {
    const state = join(workspace().cwd, "state");
    const first = await start({ state });
    const port = Number(new URL(first.url).port);
    const { page, errors, requests, submit, names, tiles, button } = await open(first.url);
    await submit("before");
    await eventually(tiles).toMatchObject({ Events: "5" });
    await first.close();
    await page.getByText("The server cannot be reached").waitFor();

    const second = await start({ state, port });
    await page.getByText("live, paused").waitFor();
    await submit("after");
    await button("Skip 10m").click();
    await eventually(tiles).toMatchObject({ Done: "2", Dispatches: "4", Events: "15" });
    expect(requests.filter((url) => url.endsWith("/events"))).toHaveLength(1);

    await second.close();
    await start({ port, scenario: { initialSubmissions: { name: "other", workType: "story" } } });
    await eventually(names).toEqual(["other"]);
    // Chromium itself reports each request that found no server.
    expect(errors.filter((error) => !error.startsWith("Failed to load resource"))).toEqual([]);
  });

  test("asks for the token, and with it decides approvals", async () => {
    const token = "a+long/enough=token-for-a-test";
    const scenario = {
      initialSubmissions: ["good", "bad"].map((name) => ({ name, workType: "story" })),
      rules: [{ selector: { workstation: "sign-off" }, outcomes: [{ result: "pending" }] }],
    };
    const { url } = await start({ token, scenario });
    const { page, button, works, history } = await open(url);
    await page.getByText("The server wants its token").waitFor();
    await page.goto(`${url}/#token=${token}`);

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
});
