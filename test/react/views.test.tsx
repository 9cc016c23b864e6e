import { readFileSync } from "node:fs";
import { build } from "esbuild";
import { renderToString } from "react-dom/server";
import { expect, test, vi } from "vitest";
import factory from "../../examples/customer-support.factory.json";
import * as views from "../../src/entries/react";
import { createPlayer } from "../../src/entries/state";
import { dashboard, eventually, seriousFindings } from "../dashboard/page";
import { describeInChromium, useChromium } from "../support/browser";
import { eventsOf, factoryOf, stepsOf } from "../support/build";

const scenario = { arrivals: [{ every: "40s", count: 4, work: { workType: "ticket" } }] };

test("the README shows the example app", () => {
  const app = readFileSync("examples/live-view/main.tsx", "utf8");
  expect(app.trimEnd().split("\n")).toHaveLength(10);
  expect(readFileSync("README.md", "utf8")).toContain(app);
});

test.each([
  ["FactoryGraph", "ticket:resolved: 2 Work"],
  ["Timeline", 'title="triage"'],
  ["QueueChart", "ticket:classified"],
  ["PoolChart", "agent-seat (of 1)"],
  ["WorkList", "ticket-4"],
  ["PlayerControls", "00:03:10"],
])("%s renders alone on a server, where it starts no run", async (name, text) => {
  const View = { ...views }[name];
  const sink = vi.fn();
  const player = createPlayer({ factory, scenario: { ...scenario, capacities: { "agent-seat": 1 } }, sink });
  expect(renderToString(<View player={player} />)).toContain("fe-view");
  expect(sink).not.toHaveBeenCalled();
  await player.seek(190_000);
  expect(renderToString(<View player={player} />)).toContain(text);
  player.dispose();
});

test("without a Factory, the graph says so and finished Work is no queue", async () => {
  const events = eventsOf(stepsOf({ factory, scenario })).filter(({ payload }) => !payload.factory);
  const player = createPlayer({ recording: { events } });
  await player.seek(Infinity);
  expect(renderToString(<views.FactoryGraph player={player} />)).toContain("hold no Factory");
  expect(renderToString(<views.QueueChart player={player} />)).toContain("No Work has had to wait.");
});

test("FactoryGraph does not say of a type that it has no Work while its only one runs", async () => {
  const types = ["a", "b", "c", "d", "e"];
  const player = createPlayer({ factory: factoryOf(types, { work: { inputs: ["e:new"], outputs: ["e:complete"] } }) });
  await player.submit({ name: "one", workType: "e" });
  expect(renderToString(<views.FactoryGraph player={player} />).match(/no Work/g)).toHaveLength(4);
  player.dispose();
});

test("FactoryGraph rings what is marked", () => {
  const marked = { places: ["ticket:new"], workstations: ["resolve"] };
  const html = renderToString(<views.FactoryGraph player={createPlayer({ factory })} marked={marked} />);
  expect(html.match(/(?<=aria-label=")[^"]*(?=, marked)/g)).toEqual(["ticket:new: 0 Work", "resolve: idle"]);
});

const HOST = `<!doctype html><html lang="en"><title>Host</title>
<style>:root { --accent: hotpink } .row, .badge, .card { display: none }</style>
<main><h1>Host</h1><div id="own"><h2>A</h2><p>b</p><button>c</button><table><tr><td>d</table></div><div id="root"></div></main>`;

const APP = `
import * as views from "factory-emulator/react";
import { createPlayer } from "factory-emulator/state";
import { StrictMode } from "react";
import { hydrateRoot } from "react-dom/client";
import { renderToString } from "react-dom/server";
const inputs = ${JSON.stringify({ factory, scenario })};
const app = (player) => <StrictMode>{Object.entries(views).map(([key, View]) => <View key={key} player={player} />)}</StrictMode>;
const root = document.getElementById("root");
root.innerHTML = renderToString(app(createPlayer(inputs)));
window.player = createPlayer(inputs);
hydrateRoot(root, app(player));
`;

describeInChromium("the built views", () => {
  const openPage = useChromium();

  test("hydrate in strict mode, work by keyboard, take a theme, and leave the host's page alone", async () => {
    const stdin = { contents: APP, loader: "tsx", resolveDir: process.cwd() } as const;
    const { outputFiles } = await build({ stdin, bundle: true, write: false, jsx: "automatic", logLevel: "error" });
    const { page, errors } = await openPage();
    const { button, clock, names, history } = dashboard(page);
    await page.setContent(HOST);
    const hostStyles = () =>
      page.locator("html, body, #own *").evaluateAll((all) =>
        all.map(getComputedStyle).map((style) =>
          [...style, "--accent", "--text"]
            .filter((name) => !/height|block-size|origin/.test(name))
            .map((name) => style.getPropertyValue(name))
            .join(),
        ),
      );
    await page.addStyleTag({ content: "html { overflow-y: scroll }" });
    const before = await hostStyles();
    await page.addScriptTag({ content: outputFiles[0].text });

    for (const time of ["00:00:40", "00:01:00"]) {
      await button("Step forward").press("Enter");
      await eventually(clock).toBe(time);
    }
    await page.evaluate(() => window.player.seek(300_000));
    await eventually(names).toHaveLength(4);
    await page.getByRole("slider", { name: "Units in use" }).press("Home");
    await page.keyboard.press("ArrowRight");
    expect(await clock()).toBe("00:00:40");
    await page.getByRole("slider", { name: "Dispatches" }).press("Home");
    await eventually(history).toContain("triage: accepted after 1m → ticket:classified");
    await page.locator("#own button").press("]");
    await page.locator("#own button").blur();
    expect(await clock()).toBe("00:00:00");

    expect(await hostStyles()).toEqual(before);
    expect(await page.locator("style[data-href]").count()).toBe(1);
    await page.evaluate(() => document.body.style.setProperty("--fe-series-0", "rgb(255, 0, 0)"));
    const hasRedLine = (canvas: HTMLCanvasElement) =>
      new Uint32Array(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer).includes(
        0xff0000ff,
      );
    await eventually(() => page.locator("canvas").first().evaluate(hasRedLine)).toBe(true);
    expect(await seriousFindings(page)).toEqual([]);

    await page.evaluate(() => window.player.reset());
    await eventually(history).toEqual([]);
    expect(errors).toEqual([]);
  });
});
