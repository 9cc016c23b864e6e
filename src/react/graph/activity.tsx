import { type ReactNode, useMemo } from "react";
import type { History, Player } from "../../entries/state";
import { numberText } from "../common/format";
import { groupsOf } from "../common/groups";
import { useValue } from "../common/hooks";
import type { ViewProps } from "../common/view";
import type { Activity } from "./drawing-view";

/** The types that have had any Work. */
export function usedTypesOf({ places }: History): Set<string> {
  return new Set([...places.keys()].map((place) => place.slice(0, place.indexOf(":"))));
}

export function useActivity(player: Player): Activity {
  const snapshot = useValue(player.snapshot$);
  const dispatches = useValue(player.dispatches$);
  const atMs = useValue(player.clock$);
  const running = useMemo(() => groupsOf(dispatches, ({ workstation }) => workstation), [dispatches]);
  return {
    waitingIn: (place) => snapshot.counts[place] ?? 0,
    runningAt: (workstation) => running.get(workstation) ?? [],
    nameOf: ({ workIds }) => workIds.flatMap((workId) => snapshot.work(workId)?.name ?? [])[0] ?? "running",
    progressOf({ dispatchId, startedElapsedMs, dueElapsedMs }) {
      const endMs = dueElapsedMs ?? player.history$.getValue().span(dispatchId)?.endMs;
      return endMs === undefined ? undefined : Math.min(1, (atMs - startedElapsedMs) / (endMs - startedElapsedMs || 1));
    },
  };
}

/** The board at the position, in a line. */
export function Now({ player }: ViewProps): ReactNode {
  const snapshot = useValue(player.snapshot$);
  const { finished } = useValue(player.history$);
  const atMs = useValue(player.clock$);
  const [done, failed] = [finished.terminal.at(atMs), finished.failed.at(atMs)];
  const waiting = Object.values(snapshot.counts).reduce((sum, count) => sum + count, 0) - done - failed;
  const counts = [
    [waiting, "waiting", "fe-warn"],
    [snapshot.dispatches().length, "running", "fe-busy"],
    [done, "done", "fe-good"],
    [failed, "failed", "fe-bad"],
  ] as const;
  return (
    <>
      {counts.map(([count, name, tone]) => (
        <span key={name} className={`fe-badge ${count > 0 ? tone : ""}`}>
          {numberText(count)} {name}
        </span>
      ))}
      {Object.entries(snapshot.pools).map(([pool, { used, capacity }]) => (
        <span key={pool} className="fe-pool">
          {pool} <progress value={used} max={capacity || 1} aria-hidden="true" /> {used}/{capacity}
        </span>
      ))}
    </>
  );
}
