import "../shared/base.css";
import "./check.css";
import { type ReactNode, useState } from "react";
import { counted } from "../../react";
import { mountPage, pageData } from "../shared/page";
import type { CheckPage, ShownFinding } from "./data";
import { FindingView, Severity } from "./finding-view";

const TONES = { proved: "good", refuted: "bad", open: "warn" };

function tally(findings: readonly ShownFinding[]): string {
  const standing = findings.filter(({ reason }) => reason === undefined);
  const errors = standing.filter(({ severity }) => severity === "error").length;
  const waived = findings.length > standing.length ? `, ${findings.length - standing.length} waived` : "";
  return `${counted(errors, "error")}, ${counted(standing.length - errors, "warning")}${waived}`;
}

function Check({ name, proof, verdict, findings, idle }: CheckPage): ReactNode {
  const [chosen, choose] = useState(0);
  return (
    <main className="page">
      <header className="check-header">
        <div className="row">
          <h1>Check of {name}</h1>
          <span className={`badge ${TONES[proof.verdict]}`}>{proof.verdict}</span>
          <span className="muted">{tally(findings)}</span>
        </div>
        <p>{verdict}</p>
        {proof.assumptions.length > 0 && (
          <details className="muted">
            <summary>{counted(proof.assumptions.length, "assumption")}</summary>
            <ul>
              {proof.assumptions.map((assumption) => (
                <li key={assumption}>{assumption}</li>
              ))}
            </ul>
          </details>
        )}
      </header>
      {findings.length > 0 && (
        <nav className="check-findings" aria-label="Findings">
          {findings.map((finding, index) => (
            <button
              key={JSON.stringify([finding.code, finding.at, finding.cause])}
              type="button"
              aria-current={index === chosen}
              onClick={() => choose(index)}
            >
              <span>
                <Severity finding={finding} /> <b>{finding.code}</b>
              </span>
              <span>
                {finding.at} {finding.cause !== undefined && <span className="muted">({finding.cause})</span>}
              </span>
            </button>
          ))}
        </nav>
      )}
      <FindingView key={chosen} finding={findings[chosen]} idle={idle} />
    </main>
  );
}

mountPage(<Check {...pageData<CheckPage>()} />);
