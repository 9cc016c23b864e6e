// Runs alike in Node, in a page and in a Web Worker.
import { lastValueFrom, toArray } from "rxjs";
import factory from "../../../fixtures/bakery/factory.json";
import scenario from "../../../fixtures/bakery/scenario.v2.json";
import { emulate } from "../../../src";

const DRAWS = [
  { uniform: { min: 0, max: "9h" } },
  { exponential: { mean: "3h" } },
  { lognormal: { median: "1h", p95: "30h" } },
  { samples: [1, "2m", "3h"] },
];

/** Thousands of long draws, since engines differ only in a logarithm's last digit. */
const manyDraws = {
  seed: "engines",
  arrivals: DRAWS.map((every, index) => ({ every, count: 400, work: { workType: "chore", name: `chore${index}` } })),
  rules: [{ choices: DRAWS.map((duration, index) => ({ duration, weight: index + 0.3, cost: 0.1 * index })) }],
};

/** A draw that timed out would not show in the events. */
const patient = {
  ...factory,
  workstations: factory.workstations.map((station) =>
    station.worker ? { ...station, limits: { maxExecutionTime: "9000h" } } : station,
  ),
};

async function bytesOf(options) {
  const steps = await lastValueFrom(emulate({ factory, ...options }).pipe(toArray()));
  return {
    events: steps.flatMap(({ events }) => events.map((event) => JSON.stringify(event))).join("\n"),
    checkpoint: JSON.stringify(steps[steps.length >> 1].checkpoint()),
  };
}

export async function runAll() {
  const sample = await bytesOf({ scenario });
  const resumed = await bytesOf({ scenario, from: JSON.parse(sample.checkpoint) });
  return { sample, resumed, many: await bytesOf({ factory: patient, scenario: manyDraws }) };
}

export function canEvaluate() {
  try {
    return new Function("return true")();
  } catch {
    return false;
  }
}
