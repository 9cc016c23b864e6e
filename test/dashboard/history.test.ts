import fc from "fast-check";
import { from } from "rxjs";
import { expect, test } from "vitest";
import { RunHistory } from "../../src/dashboard/model/history";
import { Series } from "../../src/dashboard/model/series";
import { stepsOf } from "../support/build";
import { randomRun, seeded } from "../support/random-run";

test("a chart's interval shows the highest value that lasted, and none that came and went in one instant", () => {
  const series = new Series();
  const changes = [
    [0, 9],
    [0, 1],
    [3, 4],
    [5, 2],
    [10, 0],
    [14, 7],
    [14, 0],
    [30, 3],
  ];
  for (const [frame, [atMs, value]] of changes.entries()) series.record(frame, atMs, value);
  expect(series.peaks([0, 10, 20, 30])).toEqual([4, 0, 0, 3]);
  expect([-1, 0, 5, 99].map((frame) => series.at(frame))).toEqual([0, 9, 7, 3]);
});

test("any frame of a history shows the kernel's counts and pools, and each change of a Work has its cause", () => {
  const property = fc.property(randomRun, ({ factory, scenario, commands }) => {
    const steps = stepsOf({ factory, scenario, commands$: from(commands) }).filter(({ events }) => events.length > 0);
    const history = new RunHistory(undefined);
    for (const { events } of steps) history.add(events);

    for (const [frame, { snapshot }] of steps.entries()) {
      const counts = Object.keys(snapshot.counts).map((place) => [place, history.places.get(place)?.at(frame) ?? 0]);
      expect(Object.fromEntries(counts)).toEqual(snapshot.counts);
      for (const [pool, { used }] of Object.entries(snapshot.pools))
        expect(history.pools.get(pool).at(frame)).toBe(used);
    }
    for (const [workId, { changes }] of history.works) {
      for (const { before, after, span, move } of changes.filter(({ before, after }) => before && !after?.dispatchId)) {
        if (before.dispatchId) expect(span).toBe(history.spansById.get(before.dispatchId));
        else if (span) expect(span.workIds).toContain(workId);
        else expect(move).toMatchObject({ workId, toState: after.state });
      }
    }
  });
  fc.assert(property, seeded(60));
});
