import { type ReactNode, useEffect, useMemo, useState } from "react";
import { createPlayer, type Player } from "../../entries/state";
import { FactoryGraph, PlayerControls, speedsWith, WorkList } from "../../react";
import type { Recording, ShownFinding } from "./data";

/** A counterexample is short, and is played in about this time. */
const PLAY_MS = 10_000;
const LONGEST_PAUSE_MS = 2_000;

/** It opens at the end, where the fault shows. Play starts it again. */
function usePlayer(recording: Recording, endMs: number): Player | undefined {
  const [player, setPlayer] = useState<Player>();
  useEffect(() => {
    const speeds = speedsWith(1);
    const speed = speeds.find((one) => endMs / one <= PLAY_MS) ?? speeds.at(-1);
    const made = createPlayer({ recording, speed, maxGapMs: LONGEST_PAUSE_MS });
    void made.seek(Infinity);
    setPlayer(made);
    return () => made.dispose();
  }, [recording, endMs]);
  return player;
}

/** A name may be a place's or a workstation's, and marks nothing if it is neither. */
function marksOf({ at, cause, concerns = {} }: ShownFinding): { places: string[]; workstations: string[] } {
  const { workstation, place, lacking, lostIn } = concerns;
  const named = (...names: (string | undefined)[]): string[] => names.filter((name) => name !== undefined);
  return { places: named(at, cause, place, lacking, lostIn), workstations: named(at, cause, workstation) };
}

export function Severity({ finding: { severity, reason } }: { finding: ShownFinding }): ReactNode {
  if (reason !== undefined) return <span className="badge">waived</span>;
  return <span className={severity === "error" ? "badge bad" : "badge warn"}>{severity}</span>;
}

function Story({ finding }: { finding: ShownFinding }): ReactNode {
  const { code, at, file, line, column, message, mend, patch, reason, run } = finding;
  return (
    <section className="card" aria-label="Finding" aria-live="polite">
      <div className="row">
        <h2>
          {code} at {at}
        </h2>
        <span className="muted push">{[file, line, column].filter(Boolean).join(":")}</span>
      </div>
      <p>{message}</p>
      {reason !== undefined && <p>Waived: {reason}</p>}
      <p>
        {patch ? <span className="badge good">verified mend</span> : <span className="badge">advice</span>} {mend}{" "}
        {patch && <span className="muted check-command">check --fix makes it.</span>}
      </p>
      <p className="muted">
        Its parts are ringed below.{" "}
        {run ? "The board is at the end of a run that shows it: press Play to watch that." : "It has no run to play."}
      </p>
    </section>
  );
}

/** One finding on the Factory's graph; without one, the graph alone. */
export function FindingView({ finding, idle }: { finding: ShownFinding | undefined; idle: Recording }): ReactNode {
  const run = finding?.run;
  const player = usePlayer(run?.recording ?? idle, run?.endMs ?? 0);
  const marked = useMemo(() => finding && marksOf(finding), [finding]);
  const stranded = useMemo(() => new Set(run?.stranded), [run]);
  return (
    <>
      {finding && <Story finding={finding} />}
      {player && run && <PlayerControls player={player} />}
      {player && <FactoryGraph player={player} marked={marked} />}
      {player && run && <WorkList player={player} stranded={stranded} />}
    </>
  );
}
