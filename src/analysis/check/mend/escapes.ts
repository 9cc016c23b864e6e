import { type FactoryGuard, isObserved, type Place, type Station } from "../../../model";
import { type Flow, observedBy } from "../flow";
import { type Candidate, together } from "./edits";
import { failingMove, routeTo, TIES, tiedJoin } from "./parts";

function nameOf(waiting: Place, lost: Place): string {
  return `fail-${waiting.workType.name}-on-${lost.workType.name}-${lost.state}`;
}

/** A parent fails with a child. */
function parentEscape(waiting: Place, lost: Place, { definition }: Station, { net }: Flow): Candidate {
  const spawnedBy = definition.inputs?.find(isObserved)?.guards?.[0]?.spawnedBy;
  const guard = { type: "ANY_CHILD_FAILED", parentInput: waiting.workType.name, ...(spawnedBy && { spawnedBy }) };
  return failingMove(
    nameOf(waiting, lost),
    waiting,
    { beside: routeTo(lost, guard), when: `once a child is in ${lost.id}, under ANY_CHILD_FAILED` },
    net,
  );
}

/**
 * Everything that waits at the join fails with the lost Work. Each input has a move of its own and the lost Work stays
 * where it is, so no move waits for a third partner, which may be lost too.
 */
function partnerEscapes(waiting: Place, lost: Place, join: Station, tie: string | undefined, flow: Flow): Candidate {
  const isOfLost = flow.downstream(lost.workType.places.values(), ({ inputs }) => inputs.length === 1).places;
  const others = join.inputs.filter(
    (place) => place.workType !== waiting.workType && !isOfLost.has(place) && !place.isFinished,
  );
  const fields = join.definition.guards?.filter(({ type }) => type === "MATCHES_FIELDS");
  const guards = tie === undefined && fields?.length ? fields : undefined;
  const when = `once ${tie || guards ? "its" : "any"} ${lost.workType.name} is in ${lost.id}${tie ? `, under ${tie}` : ""}`;
  return together(
    ...[...new Set([waiting, ...others])].map((place) => {
      const guard: FactoryGuard | undefined =
        tie === undefined ? undefined : { type: tie, matchInput: place.workType.name };
      return failingMove(nameOf(place, lost), place, { guards, beside: routeTo(lost, guard), when }, flow.net);
    }),
  );
}

/** Ways out for Work in `waiting`, which `join` will never take since the Work that it awaits has ended in `lost`. */
export function* escapes(waiting: Place, lost: Place, join: Station, flow: Flow): Generator<Candidate> {
  if (observedBy(join, flow.net).length > 0) {
    if (lost.type === "FAILED") yield parentEscape(waiting, lost, join, flow);
    return;
  }
  const { inputs = [], guards = [] } = join.definition;
  if (guards.some(({ type }) => type === "MATCHES_FIELDS")) yield partnerEscapes(waiting, lost, join, undefined, flow);
  const used = TIES.filter((tie) => inputs.some((input) => input.guards?.[0]?.type === tie));
  // A move without a tie would let one lost Work fail all that come after it, so none is offered.
  for (const tie of used.length > 0 ? used : TIES) {
    const moves = partnerEscapes(waiting, lost, join, tie, flow);
    // A free join may give a Work's partner to another, and no move by its name would then find the one that is left.
    const tied = tiedJoin(join, tie, flow.net);
    if (tied) yield together(tied, moves);
    if (used.length > 0) yield moves;
  }
}
