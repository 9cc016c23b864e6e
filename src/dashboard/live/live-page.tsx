import "./live.css";
import { useStateObservable } from "@react-rxjs/core";
import type { ReactNode } from "react";
import { Dashboard, Splash } from "../dashboard";
import { Store } from "../model/store";
import { Controls } from "./controls";
import { LiveServer } from "./server";

function Connecting({ server }: { server: LiveServer }): ReactNode {
  return <Splash>{useStateObservable(server.trouble$) ?? "Connecting…"}</Splash>;
}

function Connection({ server }: { server: LiveServer }): ReactNode {
  const trouble = useStateObservable(server.trouble$);
  const { paused } = useStateObservable(server.status$);
  const [text, tone] = trouble ? [trouble, "bad"] : paused ? ["live, paused", "warn"] : ["live", "good"];
  return (
    <span className={`badge connection ${tone}`} aria-live="polite">
      {text}
    </span>
  );
}

/** The dashboard of the server that the page came from. */
export function livePage(): ReactNode {
  const server = new LiveServer();
  const live = { badge: <Connection server={server} />, controls: <Controls server={server} /> };
  return (
    <Dashboard store={new Store(server.run$)} playback={server} live={live} fallback={<Connecting server={server} />} />
  );
}
