import fc from "fast-check";
import { firstValueFrom, NEVER } from "rxjs";
import { expect, test } from "vitest";
import { bytesOf, stepsOf } from "../support/build";
import { randomRun, seeded } from "../support/random-run";
import { setUp, watch } from "./support";

test("subscribing, leaving and subscribing again, as strict mode does, repeats no write", async () => {
  const { player, pass, written } = setUp();
  player.snapshot$.subscribe().unsubscribe();
  pass();
  const opening = written.length;
  player.snapshot$.subscribe().unsubscribe();
  const snapshots = watch(player.snapshot$);
  pass();
  expect([opening, written.length]).toEqual([2, 2]);
  expect(snapshots).toEqual([await firstValueFrom(player.snapshot$)]);
  expect(snapshots[0].dispatches()).toHaveLength(1);
});

test("however subscribers come and go, the sink gets the bytes of one unwatched run, and all see the present", () => {
  const turns = fc.array(fc.record({ source: fc.nat(5), leaves: fc.nat(3), realMs: fc.nat(20_000) }), {
    size: "medium",
  });
  const property = fc.property(randomRun, turns, ({ factory, scenario }, turns) => {
    const { player, pass, written } = setUp({ factory, scenario, tickMs: 5000 });
    const states = [player.snapshot$, player.status$, player.clock$, player.dispatches$, player.count$("job:new")];
    const watchers = [];
    player.play();
    for (const { source, leaves, realMs } of turns) {
      const watcher = { state$: states[source], values: [] };
      watcher.subscription = (watcher.state$ ?? player.steps$).subscribe((value) => watcher.values.push(value));
      watchers.push(watcher);
      pass(realMs);
      for (const { state$, values } of watchers) {
        if (state$) expect(values.at(-1)).toBe(state$.getValue());
        expect(values.some((value, index) => value === values[index - 1])).toBe(false);
      }
      for (const { subscription } of watchers.splice(0, leaves)) subscription.unsubscribe();
    }
    pass(200_000);
    const unwatched = bytesOf(stepsOf({ factory, scenario, commands$: NEVER }));
    expect(bytesOf([{ events: written.flat() }])).toBe(unwatched);
  });
  fc.assert(property, seeded(15));
});
