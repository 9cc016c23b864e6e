import type { ReactNode } from "react";
import type { Section } from "./data";

interface ExplanationProps {
  readonly sections: readonly Section[];
  /** Undefined while the events are being read. */
  readonly onFollow: ((workId: string) => void) | undefined;
}

/** What went wrong, in the terminal's words. */
export function Explanation({ sections, onFollow }: ExplanationProps): ReactNode {
  return sections.map(({ heading = "Stopped by a limit", tone, passages }) => (
    <section key={heading} className="card explanation" data-tone={tone} aria-label={heading}>
      <h2>{heading}</h2>
      {[...passages.entries()].map(([index, { kind, text, workId }]) => (
        <p key={index} data-kind={kind}>
          {workId === undefined ? (
            text
          ) : (
            <button type="button" className="fe-link" title="Open its history" onClick={() => onFollow?.(workId)}>
              {text}
            </button>
          )}
        </p>
      ))}
    </section>
  ));
}
