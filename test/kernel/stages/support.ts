// A world for one stage to work on, brought to its starting point by the whole pipeline.
import { Subject } from "rxjs";
import { expect } from "vitest";
import { hostedOrder } from "../../../schedulers";
import { Ledger } from "../../../src/kernel/ledger/ledger";
import { pipeline } from "../../../src/kernel/pipeline";
import { World } from "../../../src/kernel/world";
import { compile } from "../../../src/model";
import { factoryOf } from "../../support/build";

const saws = (capacity) => [{ name: "saws", capacity }];
export const SAW = { inputs: ["job:new"], outputs: ["job:complete"], resources: saws(1) };
export const jobs = (...names) => names.map((name) => ({ name, workType: "job" }));
export const START = { type: "start", atMs: 0 };
export const stepAt = (atMs) => ({ type: "step", atMs });

/** By default, `a` and `b` are sawn for 10 ms each, and `orders` have been carried out. */
export function worldAfter(
  orders,
  { stations = { saw: SAW }, capacity = 2, scenario, limits, policy = hostedOrder } = {},
) {
  const model = compile(factoryOf(["job"], stations, { resources: saws(capacity) }), {
    rules: [{ outcomes: [{ durationMs: 10 }] }],
    initialSubmissions: jobs("a", "b"),
    ...scenario,
  });
  const world = new World(model, undefined, policy, { limits });
  const ledger = new Ledger(world.counters, undefined);
  const orders$ = new Subject();
  orders$.pipe(pipeline(world, ledger, policy)).subscribe();
  for (const order of orders) orders$.next(order);
  return {
    world,
    ledger,
    turn: (stepFor?, rest?) => ({ world, order: stepAt(world.counters.nowMs), stepFor, changes: [], ...rest }),
    /** Each Work as `name:state`, or `name:running`. */
    board: () =>
      world.board
        .works()
        .map(({ token, dispatch }) => `${token.work.name}:${dispatch ? "running" : world.board.placeOf(token).state}`)
        .join(" "),
  };
}

export const limitError = (limit) => expect.objectContaining({ diagnostic: expect.objectContaining({ limit }) });
