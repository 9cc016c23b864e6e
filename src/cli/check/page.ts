import { type CheckResult, type Finding, summariseRun } from "../../analysis";
import type { FactoryEvent } from "../../events";
import { pageHtml } from "../../files";
import { actingSecrets, type FactoryDefinition, redactFactory, redactScenario, type ScenarioV2 } from "../../model";
import { verdictSentence } from "./verdict-sentence";

/** Only a run that loops for ever gets so far. */
const LIMITS = { maxEvents: 2_000 };

/** The page gets events, and not inputs to run, since those would need the secrets. */
async function recorded(factory: FactoryDefinition, scenario: ScenarioV2) {
  const events: FactoryEvent[] = [];
  const sink = (batch: readonly FactoryEvent[]): void => void events.push(...batch);
  const { summary, stranded } = await summariseRun({ factory, scenario, sink, limits: LIMITS });
  const { status, blocked, unroutable, virtualElapsedMs } = summary;
  const repeatable = actingSecrets(factory).length === 0 ? redactScenario(scenario, factory) : undefined;
  const emulator = { scenario: repeatable, status, blocked, unroutable };
  return {
    recording: { factory: redactFactory(factory), events, emulator },
    stranded: [...stranded],
    endMs: virtualElapsedMs,
  };
}

/** The `CheckPage` that src/dashboard/check shows. `args` has the sensitive ones, which a finding's scenario lacks. */
export async function checkHtml(
  factory: FactoryDefinition,
  args: ScenarioV2["args"],
  result: CheckResult,
): Promise<string> {
  async function shown({ scenario, ...finding }: Finding): Promise<object> {
    return {
      ...finding,
      run: scenario && (await recorded(factory, { ...scenario, args: { ...args, ...scenario.args } })),
    };
  }
  const { name } = factory;
  const { proof } = result;
  const findings = await Promise.all([...result.findings, ...result.waived].map(shown));
  const idle = (await recorded(factory, { args, initialSubmissions: [] })).recording;
  return pageHtml({
    bundle: "check",
    title: `Check of ${name}`,
    data: { name, proof, verdict: verdictSentence(proof), findings, idle },
  });
}
