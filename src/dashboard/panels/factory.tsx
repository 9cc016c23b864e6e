import { useStateObservable } from "@react-rxjs/core";
import { type ReactNode, useMemo } from "react";
import type { ProjectedDispatch } from "../../entries/operators";
import type { Activity } from "../graph/drawing-view";
import { FactoryGraph } from "../graph/factory-graph";
import { entryOf } from "../model/history";
import { type Moment, useStore } from "../model/store";
import { numberText } from "../shared/format";
import { Panel, revealPanel } from "./panel";

function byWorkstation(dispatches: readonly ProjectedDispatch[]): Map<string, ProjectedDispatch[]> {
  const groups = new Map<string, ProjectedDispatch[]>();
  for (const dispatch of dispatches) entryOf(groups, dispatch.workstation, () => []).push(dispatch);
  return groups;
}

function Now({ moment: { run, frame }, running }: { moment: Moment; running: number }): ReactNode {
  const { places, finished, pools } = run.history;
  const [done, failed] = [finished.TERMINAL.at(frame), finished.FAILED.at(frame)];
  const waiting = [...places.values()].reduce((sum, series) => sum + series.at(frame), 0) - done - failed;
  const counts = [
    [waiting, "waiting", "warn"],
    [running, "running", "busy"],
    [done, "done", "good"],
    [failed, "failed", "bad"],
  ] as const;
  return (
    <>
      {counts.map(([count, name, tone]) => (
        <span key={name} className={`badge ${count > 0 ? tone : ""}`}>
          {numberText(count)} {name}
        </span>
      ))}
      {run.totals.resources.map(({ name: pool, capacity }) => {
        const used = pools.get(pool)?.at(frame) ?? 0;
        return (
          <span key={pool} className="pool">
            {pool} <progress value={used} max={capacity || 1} aria-hidden="true" /> {used}/{capacity}
          </span>
        );
      })}
    </>
  );
}

export function FactoryPanel(): ReactNode {
  const store = useStore();
  const moment = useStateObservable(store.moment$);
  const { node } = useStateObservable(store.selection$);
  const { history } = moment.run;
  const board = history.boards[moment.frame];
  const dispatches = useMemo(() => board?.dispatches() ?? [], [board]);
  const running = useMemo(() => byWorkstation(dispatches), [dispatches]);
  const now = <Now moment={moment} running={dispatches.length} />;
  if (!history.factory) {
    return (
      <Panel title="Factory" aside={now}>
        <p className="empty">This recording holds no Factory, so there is no graph to draw.</p>
      </Panel>
    );
  }

  const activity: Activity = {
    waitingIn: (place) => history.places.get(place)?.at(moment.frame) ?? 0,
    runningAt: (workstation) => running.get(workstation) ?? [],
    nameOf: ({ workIds }) => workIds.flatMap((workId) => board?.work(workId)?.name ?? [])[0] ?? "running",
    progressOf({ dispatchId }) {
      const span = history.spansById.get(dispatchId);
      return span && (moment.atMs - span.startMs) / Math.max(1, span.endMs - span.startMs);
    },
  };
  return (
    <FactoryGraph
      factory={history.factory}
      traffic={history.traffic}
      aside={now}
      activity={activity}
      selected={node}
      onSelect={(chosen) => {
        store.select({ node: chosen });
        if (chosen) revealPanel("Work");
      }}
    />
  );
}
