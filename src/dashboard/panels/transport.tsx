import { useStateObservable } from "@react-rxjs/core";
import type { ReactNode } from "react";
import { type Playback, SPEEDS } from "../model/playback";
import { useStore } from "../model/store";
import { clockText, durationText, numberText } from "../shared/format";
import { useKeys } from "./keys";

const ICONS = {
  start: "M3 3h2v10H3zM13 3v10L6 8z",
  back: "M10.5 2.5 12 4 8 8l4 4-1.5 1.5L5 8z",
  play: "M4 2.5v11L13.5 8z",
  pause: "M3.5 3h3v10h-3zM9.5 3h3v10h-3z",
  forward: "M5.5 2.5 4 4l4 4-4 4 1.5 1.5L11 8z",
  end: "M11 3h2v10h-2zM3 3v10l7-5z",
};
/** A shorter run shows milliseconds on its clock. */
const SHORT_RUN_MS = 60_000;

interface IconButtonProps {
  readonly icon: keyof typeof ICONS;
  readonly label: string;
  readonly shortcut: string;
  readonly isPrimary?: boolean;
  onClick(): void;
}

function IconButton({ icon, label, shortcut, isPrimary, onClick }: IconButtonProps): ReactNode {
  return (
    <button
      type="button"
      className={isPrimary ? "icon primary" : "icon"}
      aria-label={label}
      title={`${label} (${shortcut})`}
      onClick={onClick}
    >
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <path d={ICONS[icon]} />
      </svg>
    </button>
  );
}

/** In a live run, play, pause and the speed are the server's, while stepping and scrubbing only look back. */
export function Transport({ playback, isLive }: { playback: Playback; isLive: boolean }): ReactNode {
  const store = useStore();
  const { run, frame, atMs, isLatest } = useStateObservable(store.moment$);
  const pace = useStateObservable(playback.pace$);
  const speeds = [...new Set([...SPEEDS, pace.speed])].sort((a, b) => a - b);
  const frameCount = numberText(run.lastFrame + 1);
  const clock = (ms: number): string => clockText(ms, !isLive && run.endMs < SHORT_RUN_MS);

  const toggle = (): void => playback.setPace({ ...pace, isPlaying: !pace.isPlaying });
  const changeSpeed = (by: number): void =>
    playback.setPace({ ...pace, speed: speeds[speeds.indexOf(pace.speed) + by] ?? pace.speed });
  const step = (frames: number): void => {
    if (!isLive) playback.setPace({ ...pace, isPlaying: false });
    store.step(frames);
  };
  useKeys({
    " ": toggle,
    k: toggle,
    ArrowLeft: () => step(-1),
    ArrowRight: () => step(1),
    "[": () => step(-Infinity),
    "]": () => step(Infinity),
    "-": () => changeSpeed(-1),
    "+": () => changeSpeed(1),
    "=": () => changeSpeed(1),
  });

  return (
    <section className="transport" aria-label="Playback">
      <div className="transport-buttons">
        <IconButton icon="start" label="Go to the start" shortcut="[" onClick={() => step(-Infinity)} />
        <IconButton icon="back" label="Step back" shortcut="←" onClick={() => step(-1)} />
        <IconButton
          icon={pace.isPlaying ? "pause" : "play"}
          label={pace.isPlaying ? "Pause" : "Play"}
          shortcut="Space"
          isPrimary
          onClick={toggle}
        />
        <IconButton icon="forward" label="Step forward" shortcut="→" onClick={() => step(1)} />
        <IconButton icon="end" label="Go to the end" shortcut="]" onClick={() => step(Infinity)} />
      </div>
      <select
        aria-label="Speed"
        title="Virtual time for each real second (− and +)"
        value={pace.speed}
        onChange={({ target }) => playback.setPace({ ...pace, speed: Number(target.value) })}
      >
        {speeds.map((speed) => (
          <option key={speed} value={speed}>
            {durationText(speed * 1_000)} / s
          </option>
        ))}
      </select>
      <input
        type="range"
        aria-label="Time"
        aria-valuetext={clock(atMs)}
        min={0}
        max={run.endMs}
        step="any"
        value={atMs}
        // The browser rounds the value, which must not keep the thumb from reaching the end.
        onChange={({ target }) => store.seek(Math.round(target.valueAsNumber))}
      />
      <p className="transport-clock">
        <b role="timer">{clock(atMs)}</b>
        <span className="transport-rest muted">
          {` / ${clock(run.endMs)} · step `}
          <span className="transport-step" style={{ minWidth: `${frameCount.length}ch` }}>
            {numberText(frame + 1)}
          </span>
          {` of ${frameCount}`}
        </span>
      </p>
      {isLive && !isLatest && (
        <button type="button" className="warn" onClick={() => step(Infinity)}>
          Back to now
        </button>
      )}
    </section>
  );
}
