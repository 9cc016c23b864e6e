import { at } from "../../common";
import type { Token } from "../../events";
import { type Model, ruleIndexOf, type Station } from "../../model";
import type { RestingBoard } from "../blockage";
import type { RunState } from "../ledger/rows";
import { watchesChildren } from "./child-prospects";
import { FutureWork } from "./future-work";
import { PartnerProspects } from "./partner-prospects";
import { type IntakeTest, type Outlook, Prospects } from "./prospects";
import { intakesOf } from "./reach";

/** Whether the scenario may have an outcome for a dispatch with this Work. */
function ruleTest({ net, script }: Model, board: RestingBoard): IntakeTest {
  let lacking: ReadonlySet<number> | undefined;
  return (token, { station }) => {
    if (station.kind === "logical" || station.schedule?.kind === "controller") return true;
    const rules = at(script.stationRules, station.index);
    if (station.inputs.length > 1) return rules.length > 0;
    // A schedule that is not due is the first obstacle, and so hides the lack of a rule.
    if (station.schedule) return rules.some(({ fits }) => fits?.(token) ?? true);
    const { fallback, runningOut } = ruleIndexOf(rules);
    if ((fallback && runningOut.size === 0) || intakesOf(net, token.place).length > 1) return true;
    // A cursor never runs back, so these reasons last for as long as the Work's binding stays the same.
    lacking ??= new Set(
      board
        .blockages()
        .flatMap((one) => (one.reason === "no-rule" || one.reason === "rule-exhausted" ? one.token.work.slot : [])),
    );
    return !lacking.has(token.work.slot);
  };
}

/** Most Work at the end of a long run is finished, and bears on no other. */
function withoutSettled({ net }: Model, state: RunState): RunState {
  const mayMove = net.places.map(({ isFinished, index }) => !isFinished || intakesOf(net, index).length > 0);
  const isWatched = watchesChildren(net);
  const targets = new Set<number>();
  for (const { work, place } of state.works)
    if (mayMove[place]) for (const { id } of work.dependsOn ?? []) targets.add(id);
  const works = state.works.filter(
    ({ work, place }) => mayMove[place] || (isWatched && work.parent) || targets.has(work.slot),
  );
  return { ...state, works };
}

/** The slots and stations at which a parent waits behind an older one that will stay, with children that never complete. */
function heldUpForGood({ model, state }: Outlook, prospects: Prospects, board: RestingBoard): Set<string> {
  if (!watchesChildren(model.net)) return new Set();
  const tokens = new Map(state.works.map((token) => [token.work.slot, token]));
  const staysAhead = ({ work }: Token, station: Station): boolean => {
    const older = tokens.get(work.slot);
    return older !== undefined && !work.dependsOn && prospects.holdsUpForGood(older, station);
  };
  return new Set(
    board
      .blockages()
      .flatMap(({ token, obstacles }) =>
        obstacles.flatMap(({ station, ahead }) =>
          ahead && staysAhead(ahead, station) ? `${token.work.slot} ${station.index}` : [],
        ),
      ),
  );
}

/** All that may move if the run goes on, and whatever cannot be proved not to. A host does no more than decide approvals. */
export function movableWork(model: Model, state: RunState, board: RestingBoard, hasHost: boolean): ReadonlySet<Token> {
  const outlook = { model, state: withoutSettled(model, state), future: FutureWork.at(model, state), hasHost };
  const mayHaveRule = ruleTest(model, board);
  const hopeful = new Prospects(outlook, mayHaveRule);
  const hasTies = model.net.stations.some(({ constraints }) => constraints.some(({ kind }) => kind === "equal"));
  const heldUp = heldUpForGood(outlook, hopeful, board);
  if (!hasTies && heldUp.size === 0) return hopeful.movable;
  // Where a partner may come from, and who stays ahead, is known only once all else is, so those take a second look.
  const partners = new PartnerProspects(outlook, hopeful);
  const mayEnter: IntakeTest = (token, intake) =>
    mayHaveRule(token, intake) &&
    !heldUp.has(`${token.work.slot} ${intake.station.index}`) &&
    partners.mayFind(token, intake);
  return new Prospects(outlook, mayEnter).movable;
}

/** The ids of the unfinished, unparked Work that can never move. Where nothing more can happen, that is all of it. */
export function strandedOn(model: Model, status: string, board: RestingBoard): Set<string> {
  if (status === "finished") return new Set();
  const state = board.state();
  const held = new Set(state.dispatches.flatMap(({ inputs }) => inputs.map(({ work }) => work.slot)));
  const unfinished = state.works.filter(({ work, place }) => {
    const { id, isFinished } = at(model.net.places, place);
    return !isFinished && (held.has(work.slot) ? status === "stuck" : !model.script.parked.has(id));
  });
  // A run that is stuck on its backlog still has its schedules, and their Work.
  const goesOn = state.facts.sources.length > 0 || state.dispatches.some(({ dueMs }) => dueMs !== undefined);
  const isInDoubt = unfinished.length > 0 && (status !== "stuck" || goesOn);
  const movable = isInDoubt ? movableWork(model, state, board, status !== "stuck") : undefined;
  return new Set(unfinished.filter((token) => !movable?.has(token)).map(({ work }) => work.workId));
}
