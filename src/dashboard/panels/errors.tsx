import { type ReactNode, useMemo, useState } from "react";
import type { Player, Span } from "../../entries/state";
import {
  clockText,
  counted,
  ErrorText,
  groupsOf,
  hasWords,
  nameIn,
  numberText,
  seek,
  useCalmValue,
  useSelection,
  View,
  type ViewProps,
  wordsOf,
} from "../../react";
import { followWork } from "./panel";

const PAGE_CAUSES = 10;
const MAX_NAMED = 5;

function show(player: Player, { endMs = 0, workIds: [workId] }: Span): void {
  seek(player, endMs);
  if (workId !== undefined) followWork(player, workId);
}

/** Every error of the whole run, the most frequent first. The Work list's search narrows it too. */
export function ErrorList({ player }: ViewProps): ReactNode {
  const history = useCalmValue(player.history$);
  const { text = "" } = useSelection(player);
  const [shown, setShown] = useState(PAGE_CAUSES);
  const namesOf = ({ workIds }: Span): string =>
    [...new Set(workIds.map((workId) => nameIn(history, workId) ?? workId))].join(" + ") || "its schedule";
  // biome-ignore lint/correctness/useExhaustiveDependencies: the names come from the history
  const causes = useMemo(() => {
    const words = wordsOf(text);
    const found = history.errors.filter((span) => hasWords(words, span.workstation, span.error, namesOf(span)));
    return [...groupsOf(found, ({ workstation, error }) => `${workstation}\n${error}`)].sort(
      ([, a], [, b]) => b.length - a.length,
    );
  }, [history, text]);
  if (history.errors.length === 0) return null;

  const all = counted(history.errors.length, "dispatch", "dispatches");
  const found = numberText(causes.reduce((sum, [, spans]) => sum + spans.length, 0));
  return (
    <View title="Errors" aside={text ? `${found} of ${all} match the search` : `${all} in the whole run`}>
      {causes.slice(0, shown).map(([cause, spans]) => (
        <div key={cause} className="cause">
          <p className="row">
            <b>
              {numberText(spans.length)} at {spans[0]?.workstation}
            </b>
            {[...spans.slice(0, MAX_NAMED).entries()].map(([index, span]) => (
              <button key={index} type="button" className="fe-link" onClick={() => show(player, span)}>
                {namesOf(span)} at {clockText(span.endMs ?? 0)}
              </button>
            ))}
            {spans.length > MAX_NAMED && <span className="muted">and {numberText(spans.length - MAX_NAMED)} more</span>}
          </p>
          <ErrorText text={spans[0]?.error ?? ""} />
        </div>
      ))}
      {causes.length > shown && (
        <button type="button" className="fe-more" onClick={() => setShown(shown + PAGE_CAUSES)}>
          Show more errors ({numberText(causes.length - shown)} left)
        </button>
      )}
    </View>
  );
}
