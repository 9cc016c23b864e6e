import { addTo } from "../../common";
import type { RecordedDispatch } from "./history";

/** Hosted lists a dispatch's inputs in another order. */
function keyOf(workstation: string, workIds: readonly string[]): string {
  return JSON.stringify([workstation, workIds.toSorted()]);
}

/** Which recorded dispatch each of the kernel's stands for, and which recorded Work each that a route made. */
export class Pairing {
  /** These lists hold the latest first. */
  readonly #byKey = new Map<string, RecordedDispatch[]>();
  readonly #byWork = new Map<string, RecordedDispatch[]>();
  readonly #taken = new Set<RecordedDispatch>();
  readonly #recordedIds = new Map<string, string>();
  readonly #emulatedIds = new Map<string, string>();

  constructor(private readonly dispatches: readonly RecordedDispatch[]) {
    for (const dispatch of dispatches.toReversed()) {
      addTo(this.#byKey, keyOf(dispatch.workstation, dispatch.workIds), dispatch);
      for (const workId of dispatch.workIds) addTo(this.#byWork, workId, dispatch);
    }
  }

  readonly recordedId = (emulatedId: string): string => this.#recordedIds.get(emulatedId) ?? emulatedId;
  readonly emulatedId = (recordedId: string): string => this.#emulatedIds.get(recordedId) ?? recordedId;

  equate(emulatedId: string, recordedId: string): void {
    this.#recordedIds.set(emulatedId, recordedId);
    this.#emulatedIds.set(recordedId, emulatedId);
  }

  /** The first dispatch of this Work at this workstation that has no partner yet. */
  take(workstation: string, recordedIds: readonly string[]): RecordedDispatch | undefined {
    const dispatch = this.#byKey.get(keyOf(workstation, recordedIds))?.pop();
    if (dispatch) this.#taken.add(dispatch);
    return dispatch;
  }

  peek(workstation: string, recordedIds: readonly string[]): RecordedDispatch | undefined {
    return this.#byKey.get(keyOf(workstation, recordedIds))?.at(-1);
  }

  get isComplete(): boolean {
    return this.#taken.size === this.dispatches.length;
  }

  isTaken(dispatch: RecordedDispatch): boolean {
    return this.#taken.has(dispatch);
  }

  /** The next dispatch that the recording has for a Work. */
  nextOf(recordedId: string): RecordedDispatch | undefined {
    const later = this.#byWork.get(recordedId) ?? [];
    while (this.#taken.has(later.at(-1) as RecordedDispatch)) later.pop();
    return later.at(-1);
  }
}
