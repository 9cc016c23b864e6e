import { type ReactNode, useState } from "react";
import { numberText } from "./format";

const MAX_FOLDED_LENGTH = 600;

/** An error with its line breaks. A long one opens on request. */
export function ErrorText({ text }: { text: string }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const isLong = text.length > MAX_FOLDED_LENGTH;
  // A traceback's cause is at its end.
  const half = MAX_FOLDED_LENGTH / 2;
  return (
    <>
      <samp className="fe-error">{isLong && !isOpen ? `${text.slice(0, half)}\n…\n${text.slice(-half)}` : text}</samp>
      {isLong && (
        <button type="button" className="fe-link" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          {isOpen ? "Show less" : `Show all ${numberText(text.length)} characters`}
        </button>
      )}
    </>
  );
}
