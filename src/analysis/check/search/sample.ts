import { at, known, mix } from "../../../common";
import type { Move, StateSpace, Step } from "./state-space";

const MOST_STEPS = 400;
/** After so many steps a run is left to end: no more setbacks, and no more Work. */
const SHORT_RUN = 60;

/** One random run through a space: mostly successes, with a few setbacks. The same `number` gives the same run. */
export function randomSteps(space: StateSpace, number: number): Step[] {
  let draws = 0;
  const below = (count: number): number => (mix(mix(1, number), draws++) >>> 0) % count;
  const any = <Item>(items: readonly Item[]): Item | undefined =>
    items.length > 0 ? at(items, below(items.length)) : undefined;
  const setbackOneIn = 3 + below(20);
  const steps = [space.start];
  const mostSteps = MOST_STEPS + 20 * space.start.next.board.works.length;
  while (steps.length < mostSteps) {
    const state = known(steps.at(-1)).next;
    const isLate = steps.length > SHORT_RUN;
    const isSetback = below(setbackOneIn * (isLate ? 4 : 1)) === 0;
    const fits = (move: Move): boolean =>
      move.type === "end"
        ? move.outcome.isSuccess || isSetback
        : !isLate || (move.type !== "tick" && space.isHopeful(move));
    const move = state.phase === "resting" || below(4) === 0 ? any(space.movesOf(state).filter(fits)) : undefined;
    const passes = !move || (!isLate && below(8) === 0) ? space.passesOf(state) : [];
    const isOver = !move && isLate && state.phase === "resting";
    const pass = isOver ? undefined : state.phase !== "resting" && below(3) > 0 ? passes[0] : any(passes);
    const step = pass ?? (move && space.take(state, move));
    if (!step) break;
    steps.push(step);
  }
  return steps;
}
