// Compiled and run outside the checkout, against the installed package alone.
import { deepStrictEqual, ok, strictEqual } from "node:assert";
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
import factory from "factory-emulator/examples/customer-support.factory.json" with { type: "json" };
import example from "factory-emulator/examples/customer-support.scenario.v1.json" with { type: "json" };
import { createThreadRunner, loadFactory } from "factory-emulator/node";
import { InstantScheduler } from "factory-emulator/schedulers";
import schema from "factory-emulator/schema" with { type: "json" };
import { lastValueFrom, toArray } from "rxjs";

const references = loadFactoryEmulatorRuntimeReferences();
strictEqual(references.length, 11);
for (const reference of references) {
  deepStrictEqual(await compareFactoryEmulatorRuntimeReference(reference), { matches: true });
}

deepStrictEqual(schema, scenarioSchema);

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
