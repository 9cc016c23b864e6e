import { readFileSync } from "node:fs";
import fc from "fast-check";
import { lastValueFrom } from "rxjs";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { createFactoryEmulatorSession, emulate, RecordingFactoryEventSink } from "../../src";

const read = (name: string) => parse(readFileSync(new URL(`../../examples/${name}`, import.meta.url), "utf8"));

const outcome = fc.oneof(
  fc.record({ result: fc.constantFrom("accepted", "continued", "rejected", "failed"), durationMs: fc.nat(3) }),
  fc.record({ failure: fc.constantFrom("retryable", "throttle", "terminal"), durationMs: fc.nat(3) }),
);

describe.each([
  {
    files: ["newsroom/factory.yaml", "newsroom/scenario.yaml"],
    stations: ["write", "review"],
    ends: { "story:published": 3, "story:spiked": 2 },
  },
  {
    files: ["customer-support.factory.json", "customer-support.scenario.v1.json"],
    stations: ["triage", "resolve"],
    ends: { "ticket:resolved": 3, "ticket:escalated": 0 },
  },
])("the example $files.0", ({ files, stations, ends }) => {
  const [factory, scenario] = files.map(read);
  const total = Object.values(ends).reduce((sum, count) => sum + count);

  it("ends as its scenario tells", async () => {
    const { status, snapshot } = await lastValueFrom(emulate({ factory, scenario }));
    expect(status).toBe("finished");
    expect(snapshot.counts).toMatchObject(ends);
  });

  it("strands no Work, whatever the outcomes", async () => {
    const sequence = fc.array(outcome, { minLength: 1, maxLength: 12 });
    const rules = fc.tuple(
      ...stations.map((workstation) =>
        sequence.map((outcomes) => ({ selector: { workstation }, cursor: { scope: "rule" as const }, outcomes })),
      ),
    );
    const finishes = fc.asyncProperty(rules, async (drawn) => {
      const run = emulate({ factory, scenario: { initialSubmissions: scenario.initialSubmissions, rules: drawn } });
      const { status, snapshot } = await lastValueFrom(run);
      expect(status).toBe("finished");
      expect(snapshot.works().filter(({ workType, state }) => `${workType}:${state}` in ends)).toHaveLength(total);
    });
    await fc.assert(finishes, { seed: 1, numRuns: 100 });
  });

  it("makes a valid recording through a session", async () => {
    const recording = { schemaVersion: "factory-recording/v1", id: "example", title: "Example" } as const;
    const sink = new RecordingFactoryEventSink({ recording, maxEvents: 1_000 });
    const session = createFactoryEmulatorSession({
      factory,
      scenario,
      sink,
      limits: { maxVirtualElapsedMs: 86_400_000 },
    });
    await session.start();
    while ((await session.advanceToNext()).status !== "idle");
    const { state } = await session.close();
    expect(sink.snapshot().events).toHaveLength(state.counters.events);
  });
});
