import fc from "fast-check";

/** A departure from the usual course, at the next dispatch of one Work at one station. */
export interface Twist {
  readonly station: number;
  /** Which of the names that have been seen at the station. */
  readonly who: number;
  /** 0 is the usual outcome; the station's exits count from 1. */
  readonly exit: number;
  /** 0 is the usual duration; `PACES` count from 1. */
  readonly pace: number;
  /** It goes for every later dispatch too. */
  readonly isLasting: boolean;
}

/** What varies between the runs of a stage. Each field shrinks towards the plainest run. */
export interface Trial {
  /** Of made-up Work. */
  readonly copies: number;
  /** How many children a guessed parent has. */
  readonly children: number;
  /** Each pool holds just its largest claim. */
  readonly isScarce: boolean;
  /** 0: rules draw only among their successes. 1: as the scenario has it. More: under another seed. */
  readonly luck: number;
  readonly twists: readonly Twist[];
}

/** Multiples of a stage's longest usual duration. Whole ones make dispatches end together. */
export const PACES = [60, 2, 3, 1, 0] as const;
export const SLOW_PACE = 1;
export const MOST_COPIES = 3;

export const PLAIN_TRIAL: Trial = { copies: 1, children: 1, isScarce: false, luck: 0, twists: [] };

const MOST_TWISTS = 8;
const MOST_LUCK = 1_000_000;
/** A multiple of every small count, as an index is taken modulo what it chooses among. */
const INDEXES = 27_720;

function index(most = INDEXES - 1): fc.Arbitrary<number> {
  return fc.integer({ min: 0, max: most });
}

/** Mostly 0, and shrinking to it. */
function sometimes(most: number, oneIn: number): fc.Arbitrary<number> {
  return index(most * oneIn).map(
    (drawn) => Math.max(0, drawn - most * (oneIn - 1)),
    (value) => (value === 0 ? 0 : Number(value) + most * (oneIn - 1)),
  );
}

/** Trials that twist only `stations`. It can also shrink a trial that it did not draw, however many twists that has. */
export function trials(stations: readonly number[], mostTwists = MOST_TWISTS): fc.Arbitrary<Trial> {
  const twist = fc.record<Twist>({
    station: fc.noShrink(fc.constantFrom(...(stations.length > 0 ? stations : [0]))),
    who: index(),
    exit: index(),
    pace: sometimes(PACES.length, 2),
    isLasting: sometimes(1, 6).map(Boolean, Number),
  });
  return fc.record<Trial>({
    copies: fc.integer({ min: 1, max: MOST_COPIES }),
    children: fc.integer({ min: 1, max: MOST_COPIES }),
    isScarce: fc.boolean(),
    luck: sometimes(MOST_LUCK, 2),
    twists: fc.array(twist, { maxLength: stations.length > 0 ? mostTwists : 0, size: "max" }),
  });
}

/** Less is plainer. */
export function sizeOf({ copies, children, isScarce, luck, twists }: Trial): number {
  const twisted = twists.reduce(
    (sum, { exit, pace, isLasting }) => sum + 4 + Math.min(exit, 1) + Math.min(pace, 1) + 2 * Number(isLasting),
    0,
  );
  return 20 * copies + 5 * children + 2 * Number(isScarce) + 50 * Math.min(luck, 1) + twisted;
}
