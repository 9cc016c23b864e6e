import { from } from "rxjs";
import { describe, expect, it } from "vitest";
import bakery from "../../fixtures/bakery/factory.json";
import bakeryScenario from "../../fixtures/bakery/scenario.v2.json";
import { checkpointOf } from "../../src";
import { hostedOf, recordingOf } from "../fit/recordings";
import { eventsOf, factoryOf, stepsOf } from "../support/build";
import { jobs, shop, shopScenario } from "../verify/shop";

const MINUTE = 60_000;
const goOn = (recording, options) => stepsOf({ ...options, from: checkpointOf(recording, options) });
const responses = (steps) => eventsOf(steps).filter(({ type }) => type === "DISPATCH_RESPONSE");
const placesOf = ({ snapshot }) =>
  Object.fromEntries(snapshot.works().map((work) => [work.name, `${work.workType}:${work.state}`]));

/** As May's hosted writes them: no states, no cascade or breaker, inputs in another order, and ids of its own. */
function oldHosted(recording) {
  const replay = hostedOf(recording, ({ type, payload, context }) => {
    delete context.sessionId;
    for (const work of payload.outputWork ?? []) delete work.state;
    payload.inputs?.reverse();
    return type !== "WORK_STATE_CHANGE" && !type.startsWith("SESSION");
  });
  return JSON.parse(JSON.stringify(replay).replace(/(work|dispatch|request|trace)-[0-9a-f]{8}-/g, "their-$1-"));
}

describe("checkpointOf", () => {
  it("lets a run of our own go on with the very events that it had", () => {
    const recording = recordingOf({ factory: bakery, scenario: bakeryScenario });
    const startMs = Date.parse(recording.events[0].context.eventTime);
    const atMs = Math.floor((Date.parse(recording.events.at(-1).context.eventTime) - startMs) / 2);
    const later = recording.events.filter(({ context }) => Date.parse(context.eventTime) > startMs + atMs);
    const checkpoint = checkpointOf(recording, { atMs });
    expect(checkpoint.virtualElapsedMs).toBe(atMs);
    expect(eventsOf(stepsOf({ factory: bakery, scenario: bakeryScenario, from: checkpoint }))).toEqual(later);
  });

  it("keeps a hosted run's visits, joins, dependencies and what it failed in silence", () => {
    const factory = factoryOf(["job", "part", "key"], {
      saw: { inputs: ["job:new"], outputs: ["job:complete"], onRejection: ["job:new"], onFailure: ["job:new"] },
      stop: {
        type: "LOGICAL_MOVE",
        inputs: ["job:new"],
        outputs: ["job:failed"],
        guards: [{ type: "VISIT_COUNT", workstation: "saw", maxVisits: 5 }],
      },
      fit: { inputs: ["part:new", "key:new"], outputs: ["part:complete", "key:complete"] },
    });
    const rules = [
      { selector: { input: { name: "loop" } }, outcomes: [{ result: "rejected" }] },
      { selector: { input: { name: "broken" } }, outcomes: [{ result: "failed" }] },
      { selector: { workstation: "fit" }, outcomes: [{ duration: "4m" }] },
    ];
    const works = Object.entries({ loop: "job", broken: "job", after: "job", p: "part", k: "key" }).map(
      ([name, workType]) => ({ name, workType }),
    );
    const relations = [{ type: "DEPENDS_ON", sourceWorkName: "after", targetWorkName: "broken" }];
    const run = { factory, scenario: { rules, initialSubmissions: { works, relations } } };
    const whole = stepsOf(run);
    for (const atMs of [0, 1.5 * MINUTE, 3 * MINUTE, 4.5 * MINUTE]) {
      const steps = goOn(oldHosted(recordingOf(run)), { factory, scenario: { rules }, atMs });
      expect(placesOf(steps.at(-1))).toEqual(placesOf(whole.at(-1)));
      expect(steps.at(-1).virtualElapsedMs).toBe(5 * MINUTE);
      expect(responses(steps)).toHaveLength(responses(whole.filter((step) => step.virtualElapsedMs > atMs)).length);
    }
  });

  it("draws what a running dispatch has left, given how long it has run", () => {
    const factory = shop(400);
    const lasting = (duration) => ({ rules: [{ selector: { workstation: "build" }, outcomes: [{ duration }] }] });
    const recording = oldHosted(
      recordingOf({ factory, scenario: { ...lasting("1h"), initialSubmissions: jobs(400) } }),
    );
    const tookMs = (duration) =>
      responses(goOn(recording, { factory, scenario: lasting(duration), atMs: 30 * MINUTE }))
        .filter(({ payload }) => payload.transitionId === "build")
        .map(({ payload }) => payload.durationMillis);
    const meanMs = tookMs({ uniform: { min: 0, max: "40m" } }).reduce((sum, ms) => sum + ms / 400, 0);
    expect(Math.abs(meanMs / MINUTE - 35)).toBeLessThan(0.5);
    expect(new Set(tookMs("5m"))).toEqual(new Set([30 * MINUTE]));
  });

  it("goes on under the Factory that was in force, although that has lost a workstation", () => {
    const renamed = shop(2);
    renamed.workstations[0].name = "make";
    const commands$ = from([{ type: "replace", factory: renamed, atMs: 1.5 * MINUTE }]);
    const scenario = { initialSubmissions: jobs(4) };
    const recording = recordingOf({ factory: shop(2), scenario, commands$ });
    const { factory } = recording.events.find(({ type }) => type === "FACTORY_CHANGE").payload;
    const steps = stepsOf({ factory, scenario, from: checkpointOf(recording, { atMs: 2.5 * MINUTE }) });
    expect(responses(steps).map(({ payload }) => payload.transitionId)).toEqual(["make", "make", "review", "review"]);
  });

  it("keeps a capacity that the host changed", () => {
    const run = { factory: shop(1), scenario: shopScenario("a", 9) };
    const resize = { type: "resize", pool: "crew", capacity: 3, atMs: MINUTE };
    const recording = recordingOf({ ...run, commands$: from([resize]) });
    const last = goOn(recording, { ...run, atMs: 2 * MINUTE }).at(-1);
    expect(last.events.at(-1).context.eventTime).toBe(recording.events.at(-1).context.eventTime);
  });

  it.each([
    [{ atMs: -1 }, /whole milliseconds/],
    [
      { factory: factoryOf(["part"], { other: { inputs: ["part:new"], outputs: ["part:complete"] } }), scenario: {} },
      /not "job:new"/,
    ],
  ])("refuses what does not fit the recording", (options, message) => {
    expect(() => checkpointOf(recordingOf({ factory: shop(1), scenario: shopScenario("a", 2) }), options)).toThrow(
      message,
    );
  });
});
