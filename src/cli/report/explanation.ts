import type { RunReport, Summary } from "../../analysis";
import type { ReportHeader, Section } from "../../files";
import { actualText, expectedText } from "./expectations";
import { failureSection, limitSection, refusalSection } from "./notices";
import { passage } from "./passages";
import { type Waits, waitingSections } from "./waiting";

/** A RunReport is one. A recording that cannot be run again gives less. */
interface Ending extends Waits, Pick<RunReport, "failures">, Partial<Pick<RunReport, "limit">> {
  readonly summary: Waits["summary"] & Partial<Pick<Summary, "expect" | "refused">>;
}

function expectationSection({ expect = [] }: Ending["summary"], isMet: boolean): Section {
  const passages = expect
    .filter(({ met }) => met === isMet)
    .map((one) => passage("item", `${one.subject}: expected ${expectedText(one)}, and got ${actualText(one)}`));
  return { heading: isMet ? "Expectations met" : "Expectations not met", tone: isMet ? "good" : "bad", passages };
}

/** What the terminal says of a run's troubles, the worst first, for its page. */
export function explanationOf(ending: Ending): Pick<ReportHeader, "explanation" | "stranded"> {
  const { summary, limit, failures, stranded = [] } = ending;
  const sections = [
    expectationSection(summary, false),
    limitSection(limit),
    ...waitingSections(ending),
    refusalSection(summary.refused ?? []),
    failureSection(failures),
    expectationSection(summary, true),
  ].filter(({ passages }) => passages.length > 0);
  const explanation = sections.sort((a, b) => Number(b.tone === "bad") - Number(a.tone === "bad"));
  return { explanation, stranded: [...stranded] };
}
