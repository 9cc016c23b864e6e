import { from } from "rxjs";
import { expect, test } from "vitest";
import { metrics, poolUse } from "../../operators";
import { replayRecording } from "../../src";
import { stepsOf } from "../support/build";
import { factoryOf, station } from "../support/small-factory";

const resources = ["raised", "closed", "kept"].map((name) => ({ name, id: `${name}-id`, capacity: 2 }));
const factory = { ...factoryOf([station("s", "a:init > a:complete")]), resources };
const steps = stepsOf({ factory, scenario: { capacities: { "raised-id": 5, closed: 0 } } });
const events = steps.flatMap((step) => step.events);

test.each([
  ["Steps", from(steps)],
  ["single events", from(events)],
  ["a recording, whose header has the Factory as authored", from([{ factory, events }])],
  ["a replay of it", replayRecording({ factory, events })],
])("projections of %s show a scenario's capacities throughout, claimed or not", (_, source$) => {
  const shown = new Set();
  const note = (pools) => shown.add(pools.map(({ capacity }) => capacity).join());
  source$.pipe(poolUse()).subscribe(({ pools }) => note(Object.values(pools)));
  source$.pipe(metrics()).subscribe((totals) => note(totals.resources));
  expect([...shown]).toEqual(["5,0,2"]);
});
