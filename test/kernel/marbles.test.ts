import { EMPTY, map } from "rxjs";
import { expect, it } from "vitest";
import { emulate, FactoryEmulatorConfigurationError, FactoryEmulatorExecutionPausedError } from "../../src";
import { factoryOf } from "../support/build";
import { marbles } from "../support/marbles";

const factory = factoryOf(["job"], { saw: { inputs: ["job:new"], outputs: ["job:complete"] } });
const job = (name) => ({ name, workType: "job" });
const scenario = { rules: [{ outcomes: [{ durationMs: 10 }] }], initialSubmissions: [job("a")] };
const LETTERS = {
  RUN_REQUEST: "s",
  WORK_REQUEST: "w",
  DISPATCH_REQUEST: "r",
  DISPATCH_RESPONSE: "d",
  SESSION_COMPLETED: "c",
  WORK_STATE_CHANGE: "m",
};
const letters = map(({ events, status }) => (status === "limit" ? "l" : (LETTERS[events[0]?.type] ?? "x")));

it("runs in the scheduler's time, and is cold", () =>
  marbles(({ scheduler, expectObservable }) => {
    const run = emulate({ factory, scenario, scheduler }).pipe(letters);
    expectObservable(run).toBe("(sr)------(dc|)");
    expectObservable(run, "---^").toBe("---(sr)------(dc|)");
  }));

it("waits for a slow sink without changing event time", () =>
  marbles(({ scheduler, cold, expectObservable }) => {
    const run = emulate({ factory, scenario, scheduler, sink: () => cold("------|") });
    expectObservable(run.pipe(letters)).toBe("------s-----r-----d-----(c|)");
    expectObservable(run.pipe(map((step) => step.virtualElapsedMs))).toBe("------a-----a-----b-----(b|)", {
      a: 0,
      b: 10,
    });
  }));

it("errors with a sink's cause, or retries", () =>
  marbles(({ scheduler, cold, expectObservable }) => {
    const failsAtTick = (tick) => {
      let hasFailed = false;
      return ([{ context }]) => {
        if (context.tick !== tick || hasFailed) return EMPTY;
        hasFailed = true;
        return cold("-#", undefined, "full");
      };
    };
    expectObservable(emulate({ factory, scenario, scheduler, sink: failsAtTick(2) }).pipe(letters)).toBe(
      "(sr)-------#",
      undefined,
      "full",
    );
    const retried = emulate({ factory, scenario, scheduler, sink: failsAtTick(2), retry: { delay: 2 } });
    expectObservable(retried.pipe(letters)).toBe("(sr)---------(dc|)");
  }));

it("stops writing, and lets go of its commands, when unsubscribed", () => {
  const written = [];
  marbles(({ scheduler, hot, expectObservable, expectSubscriptions }) => {
    const commands$ = hot("-");
    expectObservable(
      emulate({ factory, scenario, scheduler, commands$, sink: (events) => written.push(events) }).pipe(letters),
      "^----!",
    ).toBe("(sr)");
    expectSubscriptions(commands$.subscriptions).toBe("^----!");
  });
  expect(written).toHaveLength(2);
});

it("lands a live command at the playback position, and goes on after a refused one", () =>
  marbles(({ scheduler, cold, expectObservable }) => {
    const commands = {
      b: { type: "submit", id: "b", submission: job("b") },
      n: { type: "move", workId: "nobody", state: "new" },
    };
    const run = emulate({ factory, scenario, scheduler, commands$: cold("-----n-------b--------------|", commands) });
    expectObservable(run.pipe(letters)).toBe("(sr)-x----d--(wr)------d----(c|)");
    const stamps = run.pipe(
      map(({ command, status }) => (command ? `${command.id} ${command.atMs} ${command.refused?.[0].code}` : status)),
    );
    const values = { r: "running", i: "idle", f: "finished", n: "undefined 5 unknown_work", b: "b 13 undefined" };
    expectObservable(stamps).toBe("(rr)-n----i--(br)------i----(f|)", values);
  }));

it("applies a stamped command once its instant is quiet, and refuses one past until", () =>
  marbles(({ scheduler, cold, expectObservable }) => {
    const commands = {
      b: { type: "submit", atMs: 10, submission: job("b") },
      z: { type: "submit", atMs: 99, submission: job("z") },
    };
    const run = emulate({
      factory,
      scenario: { ...scenario, until: 18 },
      scheduler,
      commands$: cold("(zb)", commands),
    });
    expectObservable(run.pipe(letters)).toBe("(sr)------(dwr)---(xc|)");
  }));

it("errors with its commands", () =>
  marbles(({ scheduler, cold, expectObservable }) => {
    expectObservable(emulate({ factory, scenario, scheduler, commands$: cold("-----#") }).pipe(letters)).toBe("(sr)-#");
  }));

it("gives a last Step at a limit, and then the error", () =>
  marbles(({ scheduler, expectObservable }) => {
    const run = emulate({ factory, scenario, scheduler, limits: { maxVirtualElapsedMs: 9 } });
    expectObservable(run.pipe(letters)).toBe(
      "(sr)------(l#)",
      undefined,
      expect.any(FactoryEmulatorExecutionPausedError),
    );
  }));

it("throws every problem of its inputs at once, before any subscription", () => {
  const broken = { ...factory, workstations: [{ ...factory.workstations[0], worker: "crow" }] };
  const start = () => emulate({ factory: broken, scenario: { rulez: [] }, limits: { maxEvent: 1 }, sink: 7 });
  expect(start).toThrow(FactoryEmulatorConfigurationError);
  expect(start).toThrow(
    /workstations\[0\]\.worker: .*"crew"\?\n.*rulez: .*"rules"\?\n.*limits\.maxEvent: .*"maxEvents"\?\n.*sink: /,
  );
});
