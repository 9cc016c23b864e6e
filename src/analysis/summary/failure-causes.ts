import { at } from "../../common";
import { type Change, ChangeReader, type FactoryRecording, type Outline, type ReadChange } from "../../events";

/** The dispatches of one workstation that failed with one error. */
export interface FailureCause {
  readonly workstation: string;
  readonly error: string;
  readonly count: number;
}

/** An error may hold a Work's name, so there can be as many as there are dispatches. */
const MOST_KEPT = 100;

/** Counts the errors of failed dispatches: the first hundred different ones. */
export class FailureCauses {
  readonly #causes = new Map<string, FailureCause>();

  constructor(private readonly outline: Outline) {}

  add(changes: readonly (Change | ReadChange)[]): void {
    for (const change of changes) {
      if (change.type !== "ended") continue;
      const error = change.verdict.error || change.response?.payload.failureDetail?.message;
      if (!error) continue;
      const { name: workstation } = at(this.outline.stations, change.dispatch.station);
      const key = `${change.dispatch.station} ${error}`;
      const count = this.#causes.get(key)?.count ?? 0;
      if (count > 0 || this.#causes.size < MOST_KEPT) this.#causes.set(key, { workstation, error, count: count + 1 });
    }
  }

  /** The most frequent first. */
  read(): FailureCause[] {
    return [...this.#causes.values()].sort((a, b) => b.count - a.count);
  }
}

export function failuresIn({ factory, events }: FactoryRecording): FailureCause[] {
  const reader = new ChangeReader();
  const causes = new FailureCauses(reader.outline);
  reader.assume(factory);
  for (const event of events) causes.add(reader.read(event));
  return causes.read();
}
