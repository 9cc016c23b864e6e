// Compiled and run outside the checkout, against the installed package alone.
import { deepStrictEqual, ok, strictEqual } from "node:assert";
import { createRequire } from "node:module";
import {
  compareFactoryEmulatorRuntimeReference,
  createFactoryEmulatorSession,
  emulate,
  type FactoryEvent,
  loadFactoryEmulatorRuntimeReferences,
  MemoryFactoryEventSink,
  parseFactoryEmulatorScenario,
  scenarioSchema,
} from "factory-emulator";
import { sweep } from "factory-emulator/analysis";
import type factoryJson from "factory-emulator/examples/customer-support.factory.json";
import type exampleJson from "factory-emulator/examples/customer-support.scenario.v1.json";
import { createThreadRunner, loadFactory } from "factory-emulator/node";
import { InstantScheduler } from "factory-emulator/schedulers";
import { lastValueFrom, toArray } from "rxjs";

// The oldest Node allowed has no import attributes.
const require = createRequire(import.meta.url);
const factory: typeof factoryJson = require("factory-emulator/examples/customer-support.factory.json");
const example: typeof exampleJson = require("factory-emulator/examples/customer-support.scenario.v1.json");

const references = loadFactoryEmulatorRuntimeReferences();
strictEqual(references.length, 11);
for (const reference of references) {
  deepStrictEqual(await compareFactoryEmulatorRuntimeReference(reference), { matches: true });
}

deepStrictEqual(require("factory-emulator/schema"), scenarioSchema);

const scenario = parseFactoryEmulatorScenario(example, factory);
const sink = new MemoryFactoryEventSink({ maxEvents: 1_000 });
const session = createFactoryEmulatorSession({ factory, scenario, sink });
await session.start();
while ((await session.advanceToNext()).status !== "idle");
await session.close();

const steps = await lastValueFrom(emulate({ factory, scenario, scheduler: new InstantScheduler() }).pipe(toArray()));
const streamed: FactoryEvent[] = steps.flatMap(({ events }) => events);
strictEqual(steps.at(-1)?.snapshot.counts["ticket:resolved"], 3);
deepStrictEqual(streamed, sink.snapshot());

ok(await loadFactory(String(process.argv[2])));

const runner = createThreadRunner({ jobs: 2 });
deepStrictEqual(await sweep({ factory, runs: 4, runner }).finally(runner.close), await sweep({ factory, runs: 4 }));

/** Never called. If the declarations decayed to `any`, the expected error would go and tsc would fail. */
export function misuse(): void {
  // @ts-expect-error A duration is a number.
  session.advanceBy("soon");
}
