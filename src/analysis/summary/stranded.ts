import { at } from "../../common";
import type { Token } from "../../events";
import { type BlockedReason, LedgerSnapshot, type Snapshot } from "../../kernel";
import type { Model } from "../../model";
import { FutureWork } from "./future-work";
import { PartnerProspects } from "./partner-prospects";
import { type Intake, type IntakeTest, Prospects } from "./prospects";

/** A cursor never runs back, so these last for as long as the Work's binding stays the same. */
const LASTING_REASONS = new Set<BlockedReason>(["no-rule", "rule-exhausted"]);

/** Whether the scenario may have an outcome for a dispatch with this Work. */
function ruleTest({ net, script }: Model, snapshot: Snapshot): IntakeTest {
  const lacking = new Set(
    snapshot.blocked().flatMap(({ workId, reason }) => (LASTING_REASONS.has(reason) ? workId : [])),
  );
  const takers = net.places.map(() => 0);
  for (const { index } of net.stations.flatMap(({ inputs }) => inputs)) takers[index] = at(takers, index) + 1;
  return (token, { station }) => {
    if (station.kind === "logical" || station.schedule?.kind === "controller") return true;
    const rules = at(script.stationRules, station.index);
    if (station.inputs.length > 1) return rules.length > 0;
    // A schedule that is not due is the first obstacle, and so hides the lack of a rule.
    if (station.schedule) return rules.some(({ fits }) => fits?.(token) ?? true);
    return !lacking.has(token.work.workId) || at(takers, token.place) > 1;
  };
}

/**
 * The ids of the Work that could never move, however long the run went on with no command from a host. Finished Work
 * is among them. Whatever cannot be proved is left out.
 */
export function immovableWork(model: Model, snapshot: Snapshot): ReadonlySet<string> {
  const state = LedgerSnapshot.stateOf(snapshot);
  const outlook = { model, state, future: new FutureWork(model, state) };
  const mayHaveRule = ruleTest(model, snapshot);
  const hopeful = new Prospects(outlook, mayHaveRule);
  // Where a partner may come from is known only once all else is, so joins on a field take a second look.
  const partners = new PartnerProspects(outlook, hopeful);
  const mayEnter = (token: Token, intake: Intake): boolean =>
    mayHaveRule(token, intake) && partners.mayFind(token, intake);
  const hasTies = model.net.stations.some(({ constraints }) => constraints.some(({ kind }) => kind === "equal"));
  const { movable } = hasTies ? new Prospects(outlook, mayEnter) : hopeful;
  return new Set(state.works.filter((token) => !movable.has(token)).map(({ work }) => work.workId));
}
