import type { Issue } from "../common";
import { checkQuotaPrices, checkScenario, type FactoryDefinition, type ScenarioV2, scenarioWarnings } from "../model";
import { type Findings, type Problem, type Traced, traceIssues } from "./problem";
import { NO_FILE, type Settings } from "./settings";
import { explainRespelling } from "./spellings";

interface Verdict {
  readonly scenario: ScenarioV2 | undefined;
  /** Each issue, with the part that it lies in; its path starts there. */
  readonly faults: readonly { source: Traced; issue: Issue }[];
}

const NO_SETTINGS: Settings = { ...NO_FILE, isUnread: true };

function check(factory: FactoryDefinition | undefined, settings: Settings, batches: readonly Traced[]): Verdict {
  const initialSubmissions = batches.length > 0 ? batches.map(({ value }) => value) : undefined;
  const { scenario, issues } = checkScenario({ ...settings.value, initialSubmissions }, factory);
  const faults = (scenario && factory ? checkQuotaPrices(scenario, factory) : issues).map((issue) => {
    const [field, index, ...inBatch] = issue.path;
    const batch = field === "initialSubmissions" && typeof index === "number" ? batches[index] : undefined;
    return batch ? { source: batch, issue: { ...issue, path: inBatch } } : { source: settings, issue };
  });
  return { scenario: scenario as ScenarioV2 | undefined, faults };
}

/** Leaves out what may only follow from a refused file: a setting that it would supply, or Work that it would hold. */
function news({ faults }: Verdict, settings: Settings, lacksWork: boolean): Problem[] {
  return faults.flatMap(({ source, issue }) => {
    const { code, path, message } = explainRespelling(issue, source.value);
    const origin = source.locate(path);
    const mayFollow =
      source === settings
        ? settings.isUnread && origin.file === undefined
        : lacksWork && String(path.at(-1)).startsWith("targetWork");
    return mayFollow ? [] : [{ ...origin, code, message }];
  });
}

/**
 * The settings and the Work as one checked scenario; undefined once the problems are noted, each at its source.
 * Without a Factory, only their shapes are checked.
 */
export function checkTogether(
  factory: FactoryDefinition | undefined,
  settings: Settings,
  batches: readonly Traced[],
  findings: Findings,
): ScenarioV2 | undefined {
  const whole = check(factory, settings, batches);
  findings.refuse(news(whole, settings, findings.problems.length > 0));
  if (whole.scenario && factory) findings.warn(traceIssues(scenarioWarnings(whole.scenario, factory), settings.locate));
  if (whole.faults.length === 0) return whole.scenario;

  // Names are checked only once all shapes are right, so one malformed file would hide the problems of the others.
  const faulty = new Set(whole.faults.map(({ source }) => source));
  const otherSettings = faulty.has(settings) ? NO_SETTINGS : settings;
  const otherBatches = batches.filter((batch) => !faulty.has(batch));
  findings.refuse(news(check(factory, otherSettings, otherBatches), otherSettings, true));
  return undefined;
}
