import { from, of } from "rxjs";
import { describe, expect, it } from "vitest";
import { emulate } from "../../src";
import { labels, timeline, toMarbles } from "../../src/testing";
import { eventsOf, factoryOf, stepsOf } from "../support/build";
import { marbles } from "../support/marbles";

const factory = factoryOf(["idea", "task"], {
  review: { inputs: ["idea:new"], outputs: ["idea:mid"], onRejection: ["idea:new"] },
  sort: {
    type: "CLASSIFIER_WORKSTATION",
    worker: "crew",
    inputs: ["task:new"],
    classificationRoutes: [{ label: "easy", outputs: [{ workType: "task", state: "mid" }] }],
  },
  join: { type: "LOGICAL_MOVE", inputs: ["idea:mid", "task:mid"], outputs: ["idea:late"] },
  sign: { type: "HUMAN_APPROVAL", inputs: ["idea:late"], outputs: ["idea:complete"], onRejection: ["idea:failed"] },
});
const scenario = {
  initialSubmissions: [
    { name: "idea-1", workType: "idea" },
    { name: "task-1", workType: "task" },
  ],
  rules: [{ selector: { workstation: "review" }, outcomes: [{ result: "rejected", duration: "90s" }, {}] }],
};
const STORY = [
  "1m sort:ACCEPTED(easy) task-1",
  "1m30s review:REJECTED idea-1",
  "2m30s review:ACCEPTED idea-1",
  "2m30s join:ACCEPTED idea-1+task-1",
  "3m30s sign:ACCEPTED idea-1",
];

describe("timeline", () => {
  it("tells what moved Work, and when", async () => {
    expect(await timeline(emulate({ factory, scenario }))).toEqual(STORY);
  });

  it("tells the same from batches and from single events", async () => {
    const steps = stepsOf({ factory, scenario });
    expect(await timeline(from(steps.map(({ events }) => events)))).toEqual(STORY);
    expect(await timeline(from(eventsOf(steps)))).toEqual(STORY);
  });

  it("labels every event on request", async () => {
    const initialSubmissions = { name: "plan", workType: "idea", state: "late" };
    const rules = [{ outcomes: [{ result: "pending" }] }];
    expect(await timeline(emulate({ factory, scenario: { initialSubmissions, rules } }), { types: "all" })).toEqual([
      "0s RUN_REQUEST",
      "0s INITIAL_STRUCTURE_REQUEST",
      "0s SESSION_STARTED",
      "0s submit plan",
      "0s sign:STARTED plan",
      "0s sign:PENDING plan",
      "0s end:stuck",
    ]);
  });

  it("shows moves, cascades, and refusals whatever the types", async () => {
    const works = ["a", "b"].map((name) => ({ name, workId: name, workTypeName: "task", state: "late" }));
    const relations = [{ type: "DEPENDS_ON", sourceWorkName: "b", targetWorkName: "a" }];
    const run = emulate({
      factory,
      scenario: { initialSubmissions: { type: "FACTORY_REQUEST_BATCH", works, relations } },
      commands$: of(
        { type: "move", atMs: 5, workId: "a", state: "failed" },
        { type: "move", atMs: 7, id: "typo", workId: "z", state: "new" },
      ),
    });
    const refusal = "7ms refused:unknown_work typo";
    expect(await timeline(run)).toEqual(["5ms move:failed a", "5ms cascade:failed b", refusal]);
    expect(await timeline(run, { types: [] })).toEqual([refusal]);
  });

  it("keeps names and times in a resumed run", async () => {
    const from = stepsOf({ factory, scenario })[2].checkpoint();
    expect(await timeline(emulate({ factory, scenario, from }))).toEqual(STORY.slice(1));
  });

  it("rejects with the run's error", async () => {
    await expect(timeline(emulate({ factory, scenario, limits: { maxEvents: 5 } }))).rejects.toThrow(/events/i);
  });
});

describe("toMarbles", () => {
  it("draws a run under the TestScheduler", () =>
    marbles(({ scheduler, expectObservable }) => {
      expectObservable(emulate({ factory, scenario, scheduler }).pipe(labels())).toBe(
        ...toMarbles([...STORY, "3m30s |"]),
      );
    }));

  it("draws an error", () =>
    marbles(({ scheduler, expectObservable }) => {
      const run = emulate({ factory, scenario, scheduler, limits: { maxVirtualElapsedMs: 60_000 } });
      expectObservable(run.pipe(labels())).toBe(...toMarbles([STORY[0], "1m30s #"]), expect.any(Error));
    }));

  it("fails a test that is one millisecond out", () => {
    const late = STORY.with(1, "1m30s1ms review:REJECTED idea-1");
    expect(() =>
      marbles(({ scheduler, expectObservable }) => {
        expectObservable(emulate({ factory, scenario, scheduler }).pipe(labels())).toBe(
          ...toMarbles([...late, "3m30s |"]),
        );
      }),
    ).toThrow(/deeply equal/);
  });

  it.each([
    [["review:ACCEPTED a"], "must be a time and a label"],
    [["1m"], "must be a time and a label"],
    [["2m a", "1m b"], '"1m b" is earlier'],
    [["0s a", "0s b", "3ms c"], "No diagram can show 3ms: the group before it lasts until 4ms."],
  ])("refuses %j", (lines, message) => {
    expect(() => toMarbles(lines)).toThrow(message);
  });
});
