import { PIPELINE } from "../workloads.mjs";
import { Events } from "./events.mjs";
import { simjs } from "./simjs-package.mjs";

const [CUT, SEW, PRESS] = PIPELINE.stages.map(({ durationMs }) => durationMs);

/**
 * One entity drives all the Work, which is cheaper than one each, and its callbacks are methods rather than closures.
 * The pool is a Buffer: a Facility does not say when service starts, and the request event needs that.
 */
class Shop extends simjs.Entity {
  start(events, works) {
    this.events = events;
    this.machines = new simjs.Buffer("machines", PIPELINE.poolSize, PIPELINE.poolSize);
    for (const work of works) {
      events.request(work, 0);
      this.setTimer(CUT).done(this.cut, this, work);
    }
  }

  cut(work) {
    this.events.at(this.time());
    this.events.response(work, 0);
    this.getBuffer(this.machines, 1).done(this.sew, this, work);
  }

  sew(work) {
    this.events.request(work, 1);
    this.setTimer(SEW).done(this.sewn, this, work);
  }

  sewn(work) {
    this.events.at(this.time());
    this.events.response(work, 1);
    this.putBuffer(this.machines, 1);
    this.events.request(work, 2);
    this.setTimer(PRESS).done(this.pressed, this, work);
  }

  pressed(work) {
    this.events.at(this.time());
    this.events.response(work, 2);
  }
}

export function inSimjs(workload, repeats) {
  const run = (take) => {
    const events = new Events(take);
    const sim = new simjs.Sim();
    sim.addEntity(Shop, "shop", events, events.start(workload));
    sim.simulate(Infinity);
    events.end();
  };
  return { run, dispatches: workload.dispatches, repeats };
}
