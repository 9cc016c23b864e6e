import { BehaviorSubject } from "rxjs";
import type { Player } from "../../entries/state";
import { useValue } from "./hooks";

/** What is chosen in the views of one player. */
export interface Selection {
  /** Narrows the Work list. */
  readonly node?: { readonly kind: "place" | "station"; readonly name: string } | undefined;
  readonly workId?: string | undefined;
  /** The search. */
  readonly text?: string;
}

const NOTHING: Selection = {};
const selections = new WeakMap<Player, BehaviorSubject<Selection & { readonly generation?: number }>>();

function subjectOf(player: Player): NonNullable<ReturnType<typeof selections.get>> {
  const subject = selections.get(player) ?? new BehaviorSubject(NOTHING);
  selections.set(player, subject);
  return subject;
}

export function select(player: Player, change: Selection): void {
  const subject = subjectOf(player);
  const { generation } = player.status$.getValue();
  subject.next({ ...(subject.value.generation === generation && subject.value), ...change, generation });
}

/** What was chosen before a reset is dropped: the next run repeats its ids. */
export function useSelection(player: Player): Selection {
  const selection = useValue(subjectOf(player));
  return selection.generation === useValue(player.status$).generation ? selection : NOTHING;
}

export function wordsOf(text: string): string[] {
  return text.toLowerCase().split(/\s+/).filter(Boolean);
}

export function hasWords(words: readonly string[], ...fields: (string | undefined)[]): boolean {
  const text = fields.join("\n").toLowerCase();
  return words.every((word) => text.includes(word));
}
