import { useStateObservable } from "@react-rxjs/core";
import { type ReactNode, useState } from "react";
import type { RunningDispatch } from "../..";
import { useStore } from "../model/store";
import { counted, durationText } from "../shared/format";
import type { LiveServer } from "./server";

interface ServerProps {
  readonly server: LiveServer;
}

const ADVANCES_MS = [60_000, 600_000, 3_600_000];
const MAX_APPROVALS = 10;

function SubmitForm({ server }: ServerProps): ReactNode {
  const { factory } = useStateObservable(useStore().run$).history;
  const [name, setName] = useState("");
  const [isSending, setSending] = useState(false);

  async function submit(form: HTMLFormElement): Promise<void> {
    const filledIn = Object.fromEntries([...new FormData(form)].filter(([, value]) => value !== ""));
    setSending(true);
    if (await server.send<{ name: string }>("/work", filledIn, (work) => `Submitted ${work.name}.`)) setName("");
    setSending(false);
  }

  return (
    <form
      className="row submit"
      aria-label="Submit Work"
      onSubmit={(event) => {
        event.preventDefault();
        if (!isSending) void submit(event.currentTarget);
      }}
    >
      <select name="workTypeName" aria-label="Work type">
        {factory?.workTypes?.map((type) => (
          <option key={type.name} value={type.name}>
            {type.name}
          </option>
        ))}
      </select>
      <input
        name="name"
        aria-label="Name"
        placeholder="Name (optional)"
        autoComplete="off"
        value={name}
        onChange={({ target }) => setName(target.value)}
      />
      <input name="payload" aria-label="Payload" placeholder="Payload (optional)" autoComplete="off" />
      <button type="submit" className="primary">
        Submit
      </button>
    </form>
  );
}

/** A reset throws the run away, so it takes two presses. */
function ResetButton({ server }: ServerProps): ReactNode {
  const [isArmed, setArmed] = useState(false);
  const press = (): void => {
    if (isArmed) void server.send("/emulator/reset", {}, () => "The run was reset.");
    setArmed(!isArmed);
  };
  return (
    <button type="button" className={isArmed ? "bad" : undefined} onClick={press} onBlur={() => setArmed(false)}>
      {isArmed ? "Discard this run?" : "Reset"}
    </button>
  );
}

function Approval({ server, dispatch }: ServerProps & { dispatch: RunningDispatch }): ReactNode {
  const { works } = useStateObservable(useStore().run$).history;
  const [feedback, setFeedback] = useState("");
  const { approvalId = "", workstation, workIds } = dispatch;
  const names = workIds.map((workId) => works.get(workId)?.work.name ?? workId).join(" + ");
  const decide = (result: string): Promise<boolean> =>
    server.send(`/emulator/approvals/${encodeURIComponent(approvalId)}`, { result, ...(feedback && { feedback }) });
  return (
    <fieldset className="row approval" aria-label={`Approval of ${names}`}>
      <span>
        <b>{names}</b> waits for you at {workstation}
      </span>
      <input
        className="push"
        size={10}
        aria-label="Feedback"
        placeholder="Feedback (optional)"
        value={feedback}
        onChange={({ target }) => setFeedback(target.value)}
      />
      <button type="button" className="good" onClick={() => decide("accepted")}>
        Approve
      </button>
      <button type="button" className="bad" onClick={() => decide("rejected")}>
        Reject
      </button>
    </fieldset>
  );
}

export function Controls({ server }: ServerProps): ReactNode {
  const { approvals, generation } = useStateObservable(server.status$);
  const reply = useStateObservable(server.reply$);
  return (
    <section className="card" aria-label="Controls">
      <div className="row">
        <SubmitForm server={server} />
        <p role="status" className={reply?.isRefusal ? "notice bad" : "muted"}>
          {reply?.text}
        </p>
        <div className="row push">
          {ADVANCES_MS.map((durationMs) => (
            <button key={durationMs} type="button" onClick={() => server.send("/emulator/advance", { durationMs })}>
              Skip {durationText(durationMs)}
            </button>
          ))}
          <ResetButton server={server} />
        </div>
      </div>
      {approvals.slice(0, MAX_APPROVALS).map((dispatch) => (
        <Approval key={`${generation} ${dispatch.dispatchId}`} server={server} dispatch={dispatch} />
      ))}
      {approvals.length > MAX_APPROVALS && (
        <p className="muted">And {counted(approvals.length - MAX_APPROVALS, "more approval")} after these.</p>
      )}
    </section>
  );
}
