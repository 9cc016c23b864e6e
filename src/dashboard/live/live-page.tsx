import "./live.css";
import { type ReactNode, useMemo } from "react";
import { BehaviorSubject } from "rxjs";
import { createPlayer, type Player } from "../../entries/state";
import { PlayerControls, useCalmValue, useValue, type ViewProps } from "../../react";
import { Dashboard, Splash, Views } from "../dashboard";
import { type Badge, endingOf, Masthead, Notices, Tiles } from "../panels/header";
import { Contained } from "../panels/panel";
import { SummaryPanel } from "../panels/summary";
import type { Totals } from "../panels/totals";
import { Approvals } from "./approvals";
import { Controls } from "./controls";
import { fragmentOf, tokenIn } from "./token";

const TICK_MS = 250;

function TokenForm({ isWrong }: { isWrong: boolean }): ReactNode {
  return (
    <form
      className="card"
      onSubmit={(event) => {
        event.preventDefault();
        location.replace(fragmentOf(`${new FormData(event.currentTarget).get("token")}`.trim()));
      }}
    >
      <h1>{isWrong ? "The token is wrong" : "The server wants its token"}</h1>
      <p className="muted">
        {isWrong ? "The server was started with another." : "It is the one that the server was started with."}
      </p>
      <div className="row">
        <input name="token" type="password" aria-label="Token" autoComplete="off" required />
        <button type="submit" className="primary">
          Connect
        </button>
      </div>
    </form>
  );
}

function useTotals(player: Player): Totals {
  const history = useCalmValue(player.history$);
  const atMs = useCalmValue(player.clock$);
  const totals = useMemo(() => history.totals(), [history]);
  return { ...totals, virtualElapsedMs: Math.max(history.endMs, atMs) };
}

function Figures({ player, Part }: ViewProps & { Part(props: { totals: Totals }): ReactNode }): ReactNode {
  return <Part totals={useTotals(player)} />;
}

function Live({ player }: ViewProps): ReactNode {
  const factory = useValue(player.factory$);
  const { connection, trouble, phase, isAtEnd, notices } = useValue(player.source$);
  const { isPlaying, generation } = useValue(player.status$);
  if (connection === "needs-token" || connection === "wrong-token") {
    return (
      <Splash>
        <TokenForm isWrong={connection === "wrong-token"} />
      </Splash>
    );
  }
  if (!factory) return <Splash>{trouble ?? "Connecting…"}</Splash>;

  const ending = endingOf({ status: phase }, "ended: ");
  const going: Badge = !isAtEnd ? ["looking back", "busy"] : isPlaying ? ["live", "good"] : ["live, paused", "warn"];
  // What may be pressed comes first, so that nothing which grows can move it.
  return (
    <Dashboard>
      <Masthead
        title={factory.name}
        origin={location.host}
        badge={trouble ? ["no connection", "bad"] : (ending ?? going)}
        isSteady
      />
      <Controls player={player} hasEnded={ending !== undefined} />
      <div className="sticky">
        <PlayerControls player={player} />
      </div>
      <Approvals key={generation} player={player} />
      <Figures player={player} Part={Tiles} />
      <Notices notices={notices} />
      <Views player={player} />
      <Contained name="summary">
        <Figures player={player} Part={SummaryPanel} />
      </Contained>
    </Dashboard>
  );
}

function Latest({ player$ }: { player$: BehaviorSubject<Player> }): ReactNode {
  return <Live player={useValue(player$)} />;
}

/** The dashboard of the server that the page came from. Another token in the address connects anew. */
export function livePage(): ReactNode {
  const connect = (): Player =>
    createPlayer({ url: new URL(".", location.href), token: tokenIn(location.hash), tickMs: TICK_MS });
  const player$ = new BehaviorSubject(connect());
  addEventListener("hashchange", () => {
    player$.value.dispose();
    player$.next(connect());
  });
  return <Latest player$={player$} />;
}
