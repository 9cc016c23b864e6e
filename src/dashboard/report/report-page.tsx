import { type StateObservable, state, useStateObservable } from "@react-rxjs/core";
import type { ReactNode } from "react";
import { Observable } from "rxjs";
import { Dashboard, Splash } from "../dashboard";
import { replayPlayback } from "../model/playback";
import { Store } from "../model/store";
import { messageOf } from "../panels/panel";
import { type ReportData, readReport } from "./read-report";

function opening(share: number): ReactNode {
  return (
    <Splash>
      Opening the run <progress value={share} aria-label="Opening the run" />
    </Splash>
  );
}

function Latest({ content$ }: { content$: StateObservable<ReactNode> }): ReactNode {
  return useStateObservable(content$);
}

/** A progress bar, and then the dashboard. */
export function reportPage(data: ReportData): ReactNode {
  const content$ = state(
    new Observable<ReactNode>((subscriber) => {
      readReport(data, (share) => subscriber.next(opening(share)))
        .then((run$) => {
          const store = new Store(run$);
          return <Dashboard store={store} playback={replayPlayback(store, store.moment?.run.endMs ?? 0)} />;
        })
        .catch((error) => <Splash>This report cannot be read: {messageOf(error)}</Splash>)
        .then((content) => subscriber.next(content));
    }),
    opening(0),
  );
  // Held for good, so that the report is read once.
  content$.subscribe();
  return <Latest content$={content$} />;
}
