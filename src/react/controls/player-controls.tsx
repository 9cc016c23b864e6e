import { type ReactNode, useState } from "react";
import { clockText, durationText, messageOf } from "../common/format";
import { useValue } from "../common/hooks";
import { View, type ViewProps } from "../common/view";
import { seek, speedsWith, transportOf } from "./transport";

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
const KEY_STEPS: Readonly<Record<string, number>> = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 };

interface IconButtonProps {
  readonly icon: keyof typeof ICONS;
  readonly label: string;
  /** Why it cannot be used now. */
  readonly cannot?: string | undefined;
  onClick(): void;
}

function IconButton({ icon, label, cannot, onClick }: IconButtonProps): ReactNode {
  // Not `disabled`, which would drop the focus.
  return (
    <button
      type="button"
      className={icon === "play" || icon === "pause" ? "fe-icon fe-primary" : "fe-icon"}
      aria-label={label}
      aria-disabled={cannot !== undefined}
      title={cannot ?? label}
      onClick={cannot === undefined ? onClick : undefined}
    >
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <path d={ICONS[icon]} />
      </svg>
    </button>
  );
}

/** Play, pause, steps, the speed and a scrubber. It also says what is wrong with the source, while anything is. */
export function PlayerControls({ player }: ViewProps): ReactNode {
  const status = useValue(player.status$);
  const source = useValue(player.source$);
  const history = useValue(player.history$);
  const atMs = useValue(player.clock$);
  const [refusal, setRefusal] = useState<{ text: string; status: unknown; connection: string }>();
  const { isPlaying, speed, error } = status;
  const { kind, cannot, isAtEnd, connection } = source;
  const endMs = Math.max(history.endMs, atMs);
  const clock = (ms: number): string => clockText(ms, kind === "recording" && endMs < SHORT_RUN_MS);
  const transport = transportOf(player);
  const attempt = (control: () => Promise<void>) => (): void => {
    setRefusal(undefined);
    control().catch((cause) => setRefusal({ text: messageOf(cause), status, connection }));
  };
  const isCurrent = refusal?.status === status && refusal.connection === connection;
  const trouble = source.trouble ?? (error ? messageOf(error) : isCurrent && refusal.text);

  return (
    <View title="Playback" isTitleHidden>
      <div className="fe-transport">
        <div className="fe-transport-buttons">
          <IconButton icon="start" label="Go to the start" onClick={attempt(transport.start)} />
          <IconButton icon="back" label="Step back" onClick={attempt(transport.back)} />
          <IconButton
            icon={isPlaying ? "pause" : "play"}
            label={isPlaying ? "Pause" : "Play"}
            cannot={isPlaying ? cannot.pause : cannot.play}
            onClick={attempt(transport.toggle)}
          />
          <IconButton icon="forward" label="Step forward" onClick={attempt(transport.forward)} />
          <IconButton icon="end" label="Go to the end" onClick={attempt(transport.end)} />
        </div>
        <select
          aria-label="Speed"
          title={cannot.setSpeed ?? "Virtual time for each real second"}
          disabled={cannot.setSpeed !== undefined}
          value={speed}
          onChange={({ target }) => attempt(() => player.setSpeed(Number(target.value)))()}
        >
          {speedsWith(speed).map((one) => (
            <option key={one} value={one}>{`${durationText(one * 1_000)} / s`}</option>
          ))}
        </select>
        <input
          type="range"
          aria-label="Time"
          aria-valuetext={clock(atMs)}
          min={history.startMs}
          max={endMs}
          step="any"
          value={atMs}
          onChange={({ target }) => seek(player, target.valueAsNumber)}
          onKeyDown={(event) => {
            // Browsers disagree on how far a key moves a slider with no step.
            const steps = KEY_STEPS[event.key];
            if (!steps) return;
            event.preventDefault();
            seek(player, atMs + steps * Math.max(1, (endMs - history.startMs) / 100));
          }}
        />
        <p className="fe-transport-clock">
          <b role="timer">{clock(atMs)}</b>
          <span className="fe-transport-end fe-muted"> / {clock(endMs)}</span>
        </p>
        {kind === "server" && (
          <button type="button" className={isAtEnd ? "fe-unseen" : "fe-warn"} onClick={attempt(transport.end)}>
            Back to now
          </button>
        )}
      </div>
      {trouble && (
        <p className="fe-notice fe-bad" role="alert">
          {trouble}
        </p>
      )}
    </View>
  );
}
