import type { ReactNode } from "react";
import {
  FactoryGraph,
  FinishedChart,
  PoolChart,
  QueueChart,
  Timeline,
  useValue,
  WorkList,
  type WorkListProps,
} from "../react";
import { ErrorList } from "./panels/errors";
import { useKeys } from "./panels/keys";
import { Contained, revealPanel } from "./panels/panel";

const KEYS = {
  Space: "play or pause",
  "← →": "step",
  "[ ]": "start, end",
  "− +": "speed",
  "/": "search",
  Esc: "deselect",
};

/** The views that a report and the live page share. */
export function Views({ player, stranded }: WorkListProps): ReactNode {
  useKeys(player);
  const hasPools = Boolean(useValue(player.factory$)?.resources?.length);
  const parts = {
    graph: <FactoryGraph player={player} onSelect={() => revealPanel("Work")} />,
    charts: (
      <div className="charts">
        <QueueChart player={player} />
        {hasPools && <PoolChart player={player} />}
        <FinishedChart player={player} />
      </div>
    ),
    timeline: <Timeline player={player} />,
    "Work list": <WorkList player={player} stranded={stranded} />,
    errors: <ErrorList player={player} />,
  };
  return Object.entries(parts).map(([name, part]) => (
    <Contained key={name} name={name}>
      {part}
    </Contained>
  ));
}

export function Dashboard({ children }: { children: ReactNode }): ReactNode {
  return (
    <main className="page dashboard">
      {children}
      <footer className="row muted">
        {Object.entries(KEYS).map(([key, action]) => (
          <span key={key}>
            <kbd>{key}</kbd> {action}
          </span>
        ))}
      </footer>
    </main>
  );
}

/** The whole page, while there is no run to show. */
export function Splash({ children }: { children: ReactNode }): ReactNode {
  return <main className="splash">{children}</main>;
}
