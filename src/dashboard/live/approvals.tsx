import { type ReactNode, useRef, useState } from "react";
import type { Decision } from "../..";
import type { Player } from "../../entries/state";
import { counted, messageOf, numberText, useValue, View, type ViewProps } from "../../react";
import { SINGLE_PRESSES } from "./presses";

interface Request {
  readonly approvalId: string;
  readonly workstation: string;
  readonly names: string;
  readonly payloads: string;
}

const PAGE_ROWS = 50;
const VERDICTS = { accepted: "Approved.", rejected: "Rejected." };

function payloadText(payload: unknown): string {
  return typeof payload === "string" ? payload : (JSON.stringify(payload, undefined, 2) ?? "");
}

function useRequests(player: Player): Request[] {
  const snapshot = useValue(player.snapshot$);
  const { cannot, isAtEnd } = useValue(player.source$);
  if (cannot.decide !== undefined || !isAtEnd) return [];
  return snapshot.dispatches().flatMap(({ approvalId, workstation, workIds }) => {
    if (approvalId === undefined) return [];
    const works = workIds.flatMap((workId) => snapshot.work(workId) ?? []);
    const payloads = works.map(({ payload }) => payloadText(payload)).filter(Boolean);
    return { approvalId, workstation, names: works.map(({ name }) => name).join(" + "), payloads: payloads.join("\n") };
  });
}

function Approval({ player, request, isOpen }: ViewProps & { request: Request; isOpen: boolean }): ReactNode {
  const { approvalId, workstation, names, payloads } = request;
  const [feedback, setFeedback] = useState("");
  const [decided, setDecided] = useState<Decision["result"]>();
  const [refusal, setRefusal] = useState<string>();
  const row = useRef<HTMLFieldSetElement>(null);

  function decide(result: Decision["result"]): void {
    // The button is about to go. The focus stays in the list, on nothing that a second key press would set off.
    row.current?.closest<HTMLElement>(".approvals")?.focus({ preventScroll: true });
    setDecided(result);
    setRefusal(undefined);
    player.decide({ approvalId, result, ...(feedback && { feedback }) }).catch((error) => {
      setDecided(undefined);
      setRefusal(messageOf(error));
    });
  }

  const verdict = decided ? (isOpen ? "Sending…" : VERDICTS[decided]) : !isOpen && "It no longer waits.";
  return (
    <fieldset className="approval" aria-label={`Approval of ${names}`} ref={row}>
      <p>
        <b>{names}</b> at {workstation}
      </p>
      <div className="row decision">
        {verdict || (
          <>
            <input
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
          </>
        )}
      </div>
      {payloads && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, which the keyboard must be able to do
        <pre className="scrolls" tabIndex={0}>
          {payloads}
        </pre>
      )}
      {refusal && (
        <p className="refusal" role="alert">
          {refusal}
        </p>
      )}
    </fieldset>
  );
}

/** The requests that wait for a person. While a pointer is here each row keeps its place, even once it is decided. */
export function Approvals({ player }: ViewProps): ReactNode {
  const open = useRequests(player);
  const { isAtEnd } = useValue(player.source$);
  const [held, setHeld] = useState<readonly Request[]>();
  const [shown, setShown] = useState(PAGE_ROWS);
  const [wasUsed, setUsed] = useState(false);
  const list = useRef<HTMLDivElement>(null);
  const openIds = new Set(open.map(({ approvalId }) => approvalId));
  const rows = [...new Map([...(held ?? []), ...open].map((request) => [request.approvalId, request])).values()];
  if (held && held.length < rows.length) setHeld(rows);
  if (rows.length > 0 && !wasUsed) setUsed(true);
  // Once shown it stays, so that the focus has somewhere to be after the last decision.
  if (!wasUsed) return null;
  if (!isAtEnd) return <p className="card muted">Requests for approval are decided in the present. Go back to now.</p>;

  function clear(): void {
    list.current?.focus({ preventScroll: true });
    setHeld(open);
  }

  return (
    <div
      className="commands"
      onPointerEnter={() => setHeld(rows)}
      // A finger leaves after each tap, and is about to come back.
      onPointerLeave={({ pointerType }) => pointerType === "mouse" && setHeld(undefined)}
      {...SINGLE_PRESSES}
    >
      <View
        title="Approvals"
        aside={
          <span role="status">{open.length > 0 ? `${counted(open.length, "request")} waiting` : "None waits"}</span>
        }
        controls={
          <button type="button" className={rows.length > open.length ? undefined : "fe-unseen"} onClick={clear}>
            Clear
          </button>
        }
      >
        <div className="approvals" tabIndex={-1} ref={list}>
          {rows.slice(0, shown).map((request) => (
            <Approval
              key={request.approvalId}
              player={player}
              request={request}
              isOpen={openIds.has(request.approvalId)}
            />
          ))}
          {rows.length > shown && (
            <button type="button" className="fe-more" onClick={() => setShown(shown + PAGE_ROWS)}>
              Show more approvals ({numberText(rows.length - shown)} left)
            </button>
          )}
        </div>
      </View>
    </div>
  );
}
