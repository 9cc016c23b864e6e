import type { ScenarioRule, ScenarioV2 } from "../../../model";
import type { Flow } from "../flow";
import type { TracedRun } from "./run";

/** Equal for two runs in which the same things happen at the same times. */
function course({ trace, status, snapshot }: TracedRun): string {
  const turns = trace.turns.map(({ deed, inputs, durationMs }) => [deed, inputs.map(({ name }) => name), durationMs]);
  return JSON.stringify([status, snapshot.virtualElapsedMs, trace.items.size, turns]);
}

/** Plainer forms of a rule, the plainest first. Undefined is no rule at all. */
function* plainerForms(rule: ScenarioRule): Generator<ScenarioRule | undefined> {
  const { selector, outcomes = [], cursor, ...rest } = rule;
  yield undefined;
  if (outcomes.length > 1) yield { ...rule, outcomes: outcomes.slice(0, -1) };
  if (cursor) yield { ...rest, selector, outcomes };
  if (selector?.input) yield { ...rule, selector: { workstation: selector.workstation } };
}

/** Takes out of the search's own rules whatever the run does not need. The author's rules stay as they are. */
export function tidy(run: TracedRun, flow: Flow, rerun: (scenario: ScenarioV2) => TracedRun | undefined): ScenarioV2 {
  const wanted = course(run);
  const authored = new Set(flow.model.scenario.rules?.map(({ selector }) => JSON.stringify(selector)));
  const { rules: given = [], ...settings } = run.scenario;
  const written = (list: readonly ScenarioRule[]): ScenarioV2 =>
    list.length > 0 ? { ...settings, rules: list } : settings;
  let rules = given;

  function simplify(index: number, rule: ScenarioRule): boolean {
    for (const form of plainerForms(rule)) {
      const plainer = [...rules.slice(0, index), ...(form ? [form] : []), ...rules.slice(index + 1)];
      const scenario = written(plainer);
      const again = flow.model.accepts(scenario) && rerun(scenario);
      if (!again || course(again) !== wanted) continue;
      rules = plainer;
      return true;
    }
    return false;
  }

  // From the last, since a guessed rule that is not needed would keep a twisted one from losing its name.
  for (const [index, { selector }] of [...given.entries()].reverse()) {
    const count = rules.length;
    let isOpen = !authored.has(JSON.stringify(selector));
    while (isOpen) isOpen = simplify(index, rules[index] as ScenarioRule) && rules.length === count;
  }
  return written(rules);
}
