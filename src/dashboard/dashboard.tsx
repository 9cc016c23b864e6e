import "./dashboard.css";
import { Subscribe } from "@react-rxjs/core";
import type { ReactNode } from "react";
import type { Playback } from "./model/playback";
import { type Store, StoreContext } from "./model/store";
import { Charts } from "./panels/charts";
import { FactoryPanel } from "./panels/factory";
import { Header } from "./panels/header";
import { Contained } from "./panels/panel";
import { SummaryPanel } from "./panels/summary";
import { Timeline } from "./panels/timeline";
import { Transport } from "./panels/transport";
import { WorkList } from "./panels/work-list";

interface DashboardProps {
  readonly store: Store;
  readonly playback: Playback;
  /** What a live run adds. */
  readonly live?: { readonly badge: ReactNode; readonly controls: ReactNode };
  /** Shown until the run is there. */
  readonly fallback?: ReactNode;
}

const PARTS = { graph: FactoryPanel, charts: Charts, timeline: Timeline, "Work list": WorkList, summary: SummaryPanel };
const KEYS = {
  Space: "play or pause",
  "← →": "step",
  "[ ]": "start, end",
  "− +": "speed",
  "/": "search",
  Esc: "deselect",
};

export function Dashboard({ store, playback, live, fallback = null }: DashboardProps): ReactNode {
  return (
    <StoreContext value={store}>
      <Subscribe fallback={fallback}>
        <main className="page dashboard">
          <Header badge={live?.badge} />
          <Transport playback={playback} isLive={live !== undefined} />
          {live?.controls}
          {Object.entries(PARTS).map(([name, Part]) => (
            <Contained key={name} name={name}>
              <Part />
            </Contained>
          ))}
          <footer className="row muted">
            {Object.entries(KEYS).map(([key, action]) => (
              <span key={key}>
                <kbd>{key}</kbd> {action}
              </span>
            ))}
          </footer>
        </main>
      </Subscribe>
    </StoreContext>
  );
}

/** The whole page, while there is no run to show. */
export function Splash({ children }: { children: ReactNode }): ReactNode {
  return <main className="splash">{children}</main>;
}
