import { quote, suggestion } from "../../common";
import type { ScenarioV2 } from "../../model";
import { FINDING_CODES, type Finding, grade } from "./finding";

type Waiver = NonNullable<ScenarioV2["waive"]>[number];

export interface WaivedFinding extends Finding {
  /** The waiver's. */
  readonly reason: string;
}

/** Without a `cause`, a waiver covers every cause at its place. */
function covers(waiver: Waiver, { code, at, cause }: Finding): boolean {
  return waiver.code === code && waiver.at === at && (waiver.cause === undefined || waiver.cause === cause);
}

function nearMiss({ code, at, cause }: Waiver, findings: readonly Finding[]): string {
  if (!FINDING_CODES.some((known) => known === code))
    return ` No finding has that code.${suggestion(code, FINDING_CODES)}`;
  const alike = findings.filter((finding) => finding.code === code);
  const here = alike.filter((finding) => finding.at === at);
  if (here.length > 0) return suggestion(cause, new Set(here.flatMap((finding) => finding.cause ?? [])));
  return alike.length > 0 ? suggestion(at, new Set(alike.map((finding) => finding.at))) : "";
}

function unused(waiver: Waiver, findings: readonly Finding[]): Finding {
  const { code, at, cause } = waiver;
  const subject = `${code} at ${quote(at)}${cause === undefined ? "" : ` with the cause ${quote(cause)}`}`;
  return grade({
    code: "unused-waiver",
    at,
    cause,
    message: `The waiver of ${subject} matches no finding.${nearMiss(waiver, findings)}`,
    mend: "Remove it if the fault is mended. Otherwise it would hide that fault's return.",
  });
}

/** Sets the waived findings apart, and adds a warning for each waiver that covers none. */
export function applyWaivers(
  all: readonly Finding[],
  waivers: readonly Waiver[] = [],
): { findings: Finding[]; waived: WaivedFinding[] } {
  const findings: Finding[] = [];
  const waived: WaivedFinding[] = [];
  for (const finding of all) {
    const waiver = waivers.find((candidate) => covers(candidate, finding));
    if (waiver) waived.push({ ...finding, reason: waiver.reason });
    else findings.push(finding);
  }
  const idle = waivers.filter((waiver) => !all.some((finding) => covers(waiver, finding)));
  return { findings: [...findings, ...idle.map((waiver) => unused(waiver, findings))], waived };
}
