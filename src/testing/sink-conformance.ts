import { filter, lastValueFrom, map, toArray } from "rxjs";
import { at, copyJson, getOwn, type JsonObject, type Path, pathText, quote } from "../common";
import type { FactoryEvent } from "../events";
import { type EmulateOptions, emulate } from "../run";
import { AWKWARD_TEXT, sampleRun } from "./sample-run";

type Events = readonly FactoryEvent[];

export interface SinkUnderTest {
  sink: { write(events: Events): unknown; close?(): unknown };
  /** All the events that the sink has kept, in order. It is called once the sink is closed. */
  read(): readonly unknown[] | Promise<readonly unknown[]>;
  /** Called last, whether the check passed or not. */
  dispose?(): unknown;
}

export interface SinkConformanceOptions<Subject extends SinkUnderTest = SinkUnderTest> {
  /** A new, empty sink, with room for 3,000 events. */
  open(): Subject | Promise<Subject>;
  /** Makes the store behind the sink fail during the next write, once. It adds the checks of failures and retries. */
  failNextWrite?: ((subject: Subject) => unknown) | undefined;
}

export interface SinkCheck {
  readonly name: string;
  /** Rejects, saying what is wrong, unless the sink passes. */
  run(): Promise<void>;
}

const LARGE_BATCH = 1_200;

function batchesOf(options: EmulateOptions): Promise<Events[]> {
  const batches = emulate(options).pipe(
    map(({ events }) => events),
    filter(({ length }) => length > 0),
  );
  return lastValueFrom(batches.pipe(toArray()));
}

/** The order of keys is no difference: many stores do not keep it. */
function firstDifference(kept: unknown, written: unknown, path: Path): string | undefined {
  if (kept === written) return undefined;
  const areAlike = [kept, written].every((value) => typeof value === "object" && value !== null);
  if (!areAlike || Array.isArray(kept) !== Array.isArray(written)) {
    return `${pathText(path)} is ${quote(kept)}, but ${quote(written)} was written.`;
  }
  for (const key of Object.keys({ ...(written as object), ...(kept as object) })) {
    const inner = [...path, Array.isArray(written) ? Number(key) : key];
    const difference = firstDifference(getOwn(kept as JsonObject, key), getOwn(written as JsonObject, key), inner);
    if (difference) return difference;
  }
  return undefined;
}

async function expectKept(subject: SinkUnderTest, batches: readonly Events[]): Promise<void> {
  const kept = await subject.read();
  const written = batches.flat();
  if (!Array.isArray(kept)) throw new Error("read() must give a list of events.");
  if (kept.length !== written.length) {
    throw new Error(`The sink kept ${kept.length} events, but accepted ${written.length}.`);
  }
  const difference = firstDifference(kept, written, ["events"]);
  if (difference) throw new Error(`The sink changed or reordered events: ${difference}`);
}

async function isRefused({ sink }: SinkUnderTest, batch: Events): Promise<boolean> {
  try {
    await sink.write(batch);
    return false;
  } catch {
    return true;
  }
}

async function writeAll({ sink }: SinkUnderTest, batches: readonly Events[]): Promise<void> {
  for (const batch of batches) await sink.write(batch);
}

async function keepsRun(subject: SinkUnderTest, options: EmulateOptions): Promise<void> {
  await expectKept(subject, await batchesOf({ ...options, sink: subject.sink }));
}

type Check<Subject> = (subject: Subject, seed: string) => Promise<void>;

const CHECKS: Record<string, Check<SinkUnderTest>> = {
  "keeps a run's frozen events, in order": (subject, seed) => keepsRun(subject, sampleRun(seed, 3)),

  "keeps quotes, line breaks and any script": (subject, seed) => keepsRun(subject, sampleRun(seed, 1, AWKWARD_TEXT)),

  "keeps a large batch whole": (subject, seed) => keepsRun(subject, sampleRun(seed, LARGE_BATCH)),

  async "is done with a batch once its write has resolved"(subject, seed) {
    const batches = await batchesOf(sampleRun(seed, 2));
    for (const batch of copyJson(batches) as FactoryEvent[][]) {
      await subject.sink.write(batch);
      for (const { payload } of batch.splice(0)) Object.assign(payload, { changedAfterTheWrite: true });
    }
    await subject.sink.close?.();
    await expectKept(subject, batches);
  },

  async "holds nothing if nothing was written"(subject) {
    await subject.sink.close?.();
    await expectKept(subject, []);
  },

  async "can be closed twice"(subject, seed) {
    const batches = await batchesOf({ ...sampleRun(seed, 1), sink: subject.sink });
    await subject.sink.close?.();
    await expectKept(subject, batches);
  },

  async "refuses or keeps a write after close, and never drops it"(subject, seed) {
    const batches = await batchesOf(sampleRun(seed, 1));
    await writeAll(subject, batches.slice(0, 1));
    await subject.sink.close?.();
    await expectKept(subject, batches.slice(0, (await isRefused(subject, at(batches, 1))) ? 1 : 2));
  },
};

function failureChecks<Subject extends SinkUnderTest>(
  failNextWrite: (subject: Subject) => unknown,
): Record<string, Check<Subject>> {
  async function failSecondBatch(subject: Subject, seed: string): Promise<Events[]> {
    const batches = await batchesOf(sampleRun(seed, 3));
    await writeAll(subject, batches.slice(0, 1));
    await failNextWrite(subject);
    if (await isRefused(subject, at(batches, 1))) return batches;
    throw new Error("The write resolved although the store failed, so a run would go on without the batch.");
  }
  return {
    async "rejects a write that fails, and keeps none of its batch"(subject, seed) {
      const batches = await failSecondBatch(subject, seed);
      await subject.sink.close?.();
      await expectKept(subject, batches.slice(0, 1));
    },

    async "keeps a retried batch once, and goes on"(subject, seed) {
      const batches = await failSecondBatch(subject, seed);
      await writeAll(subject, batches.slice(1));
      await subject.sink.close?.();
      await expectKept(subject, batches);
    },
  };
}

/** What a run relies on in a sink, as checks to hand to any test runner: `for (const c of checks) it(c.name, c.run)`. */
export function sinkConformance<Subject extends SinkUnderTest>(options: SinkConformanceOptions<Subject>): SinkCheck[] {
  const { open, failNextWrite } = options;
  const checks: Record<string, Check<Subject>> = { ...CHECKS, ...(failNextWrite && failureChecks(failNextWrite)) };
  return Object.entries(checks).map(([name, check]) => ({
    name,
    async run() {
      const subject = await open();
      try {
        await check(subject, name);
      } finally {
        await subject.dispose?.();
      }
    },
  }));
}
