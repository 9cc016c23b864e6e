import { type ReactNode, useRef, useState } from "react";
import { durationText, messageOf, useValue, type ViewProps } from "../../react";
import { SINGLE_PRESSES } from "./presses";
import { tokenIn } from "./token";

/** Runs a command that resolves with what to tell of it, and says whether it was accepted. */
type Attempt = (command: () => Promise<string>) => Promise<boolean>;

interface Reply {
  readonly text: string;
  readonly isRefusal: boolean;
  /** It is shown for as long as this stays the same. */
  readonly occasion: string;
}

/** Two presses within this time, with nothing typed between them, are one: a double tap, or Enter twice. */
const DOUBLE_PRESS_MS = 500;
const SKIPS_MS = [60_000, 600_000, 3_600_000];

/** A player only looks at a server's past, so moving its clock on is the page's own request. */
async function skip(durationMs: number): Promise<string> {
  const token = tokenIn(location.hash);
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  const body = JSON.stringify({ durationMs });
  const response = await fetch("emulator/advance", { method: "POST", headers, body }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (response.ok) return `Skipped ${durationText(durationMs)}.`;
  throw new Error((await response.json().catch(() => ({}))).message ?? `The server answered ${response.status}.`);
}

function SubmitForm({ player, attempt }: ViewProps & { attempt: Attempt }): ReactNode {
  const factory = useValue(player.factory$);
  const { cannot } = useValue(player.source$);
  const isSending = useRef(false);
  const pressedAtMs = useRef(-Infinity);

  async function submit(form: HTMLFormElement): Promise<void> {
    const fields = new FormData(form);
    const [workType = "", typedName, payload] = ["workType", "name", "payload"].map((key) => `${fields.get(key)}`);
    const name = typedName?.trim() || `${workType}-${player.history$.getValue().works.size + 1}`;
    isSending.current = true;
    const isAccepted = await attempt(async () => {
      await player.submit({ name, workType, ...(payload && { input: payload }) });
      return `Submitted ${name}.`;
    });
    isSending.current = false;
    // What was typed while it was on its way is for the next Work.
    for (const input of form.querySelectorAll("input")) {
      if (isAccepted && input.value === fields.get(input.name)) input.value = "";
    }
  }

  return (
    <form
      className="row submit"
      aria-label="Submit Work"
      {...SINGLE_PRESSES}
      onSubmit={(event) => {
        event.preventDefault();
        if (isSending.current || event.timeStamp - pressedAtMs.current < DOUBLE_PRESS_MS) return;
        pressedAtMs.current = event.timeStamp;
        void submit(event.currentTarget);
      }}
      onChange={() => {
        pressedAtMs.current = -Infinity;
      }}
    >
      <select name="workType" aria-label="Work type">
        {factory?.workTypes?.map(({ name }) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
      </select>
      <input name="name" aria-label="Name" placeholder="Name (optional)" autoComplete="off" />
      <input name="payload" aria-label="Payload" placeholder="Payload (optional)" autoComplete="off" />
      <button type="submit" className="primary" disabled={cannot.submit !== undefined} title={cannot.submit}>
        Submit
      </button>
    </form>
  );
}

/** Nothing here changes its size or place, so a second press meets what the first one did. */
export function Controls({ player, hasEnded }: ViewProps & { hasEnded: boolean }): ReactNode {
  const { connection, cannot } = useValue(player.source$);
  const { generation } = useValue(player.status$);
  const [reply, setReply] = useState<Reply>();
  const [armedIn, setArmedIn] = useState<number>();
  const resetButton = useRef<HTMLButtonElement>(null);
  const occasion = (): string => `${player.status$.getValue().generation} ${player.source$.getValue().connection}`;

  const attempt: Attempt = async (command) => {
    setReply(undefined);
    setArmedIn(undefined);
    const answer = await command().then(
      (text) => ({ text, isRefusal: false }),
      (error) => ({ text: messageOf(error), isRefusal: true }),
    );
    setReply({ ...answer, occasion: occasion() });
    return !answer.isRefusal;
  };

  function answer(isDiscarded: boolean): void {
    resetButton.current?.focus();
    setArmedIn(undefined);
    if (isDiscarded) void attempt(() => player.reset().then(() => "The run was reset."));
  }

  const current = reply?.occasion === `${generation} ${connection}` ? reply : undefined;
  return (
    <section className="card commands" aria-label="Controls">
      <div className="row">
        <SubmitForm player={player} attempt={attempt} />
        <div className="row push">
          {SKIPS_MS.map((durationMs) => (
            <button key={durationMs} type="button" disabled={hasEnded} onClick={() => attempt(() => skip(durationMs))}>
              Skip {durationText(durationMs)}
            </button>
          ))}
          <button
            type="button"
            ref={resetButton}
            aria-expanded={armedIn === generation}
            onClick={() => setArmedIn(generation)}
          >
            Reset
          </button>
        </div>
      </div>
      <div className="row reply" {...SINGLE_PRESSES}>
        {armedIn === generation && (
          <>
            <button type="button" onClick={() => answer(false)}>
              Keep it
            </button>
            <button type="button" className="bad" onClick={() => answer(true)}>
              Discard this run?
            </button>
          </>
        )}
        <p role="status" className={current?.isRefusal ? "refusal" : "muted"}>
          {armedIn !== generation && (current?.text ?? (connection === "open" && cannot.submit))}
        </p>
      </div>
    </section>
  );
}
