import { known, nearestName, parseDuration, spanText, valueAt } from "../../../common";
import type { Net, Place, Station } from "../../../model";
import type { Finding } from "../finding";
import type { Flow } from "../flow";
import { append, type Candidate, together } from "./edits";
import { escapes } from "./escapes";
import { failedState, failingMove, TIES, tiedJoin } from "./parts";

const MOST_VISITS = 5;

function placeNamed({ places }: Net, id: string | undefined): Place | undefined {
  return places.find((place) => place.id === id);
}

function stationNamed({ stations }: Net, name: string | undefined): Station | undefined {
  return stations.find((station) => station.name === name);
}

/** Without days, which the hosted runtime does not read. */
function inHours(ms: number): string {
  const hours = Math.floor(ms / 3_600_000);
  const restMs = Math.round(ms - hours * 3_600_000);
  return hours === 0 ? spanText(restMs) : `${hours}h${restMs > 0 ? spanText(restMs) : ""}`;
}

function* refusalMends({ at, cause, path = [] }: Finding, { factory, pools }: Net): Generator<Candidate> {
  const written = valueAt(factory, path);
  if (cause === "undeclared-pool") {
    const name = String(written);
    const nearest = nearestName(
      name,
      pools.map((pool) => pool.name),
    );
    if (nearest) yield { summary: `Have ${at} claim ${nearest}.`, edits: [{ path, value: nearest }] };
    const capacity = valueAt(factory, [...path.slice(0, -1), "capacity"]);
    yield {
      summary: `Declare ${name}, with a capacity of ${capacity}.`,
      edits: [append(["resources"], { name, capacity })],
    };
  }
  if (!cause?.startsWith("cron.")) return;
  const ms = known(parseDuration(String(written)));
  const value = inHours(ms);
  if (value !== written) yield { summary: `Write it as ${value}.`, edits: [{ path, value }] };
  if (cause === "cron.every" && ms >= 1_000 && ms % 1_000 === 0) {
    const edit = { path, renamed: "schedule", value: `@every ${value}` };
    yield { summary: `Write it as the schedule ${edit.value}, which has no such bound.`, edits: [edit] };
  }
}

function* breakers(place: Place, { concerns, cause }: Finding, flow: Flow): Generator<Candidate> {
  const takers = flow.consumersOf(place).filter(({ kind }) => kind !== "logical");
  for (const workstation of new Set([concerns?.workstation, ...takers.map(({ name }) => name), cause])) {
    if (workstation === undefined || !stationNamed(flow.net, workstation)) continue;
    const guards = [{ type: "VISIT_COUNT", workstation, maxVisits: MOST_VISITS }];
    const when = `after ${MOST_VISITS} visits to ${workstation}`;
    yield failingMove(`${workstation}-loop-breaker`, place, { guards, when }, flow.net);
  }
}

function* strandingMends(place: Place, { concerns, cause }: Finding, flow: Flow): Generator<Candidate> {
  const lost = placeNamed(flow.net, concerns?.lostIn ?? cause);
  const named = stationNamed(flow.net, concerns?.workstation);
  const joins = named
    ? [named]
    : flow.consumersOf(place).filter(({ definition }) => (definition.inputs?.length ?? 0) > 1);
  if (lost) for (const join of joins) yield* escapes(place, lost, join, flow);
  // Work fails with what it depends on only if it has a place to fail in.
  if (!place.workType.failed) yield failedState(place.workType, flow.net);
}

/**
 * What might mend a finding, the likeliest first. There is none where only the author can say what was meant, as for
 * Work that rests in a state which nothing takes it from.
 */
export function* candidatesFor(finding: Finding, flow: Flow): Generator<Candidate> {
  const { net } = flow;
  const { code, at, cause } = finding;
  const [place, station] = [placeNamed(net, at), stationNamed(net, at)];
  if (code === "hosted-refusal") yield* refusalMends(finding, net);
  else if (code === "stranded-work" && place) yield* strandingMends(place, finding, flow);
  else if (code === "unbounded-loop" && place) yield* breakers(place, finding, flow);
  else if (code === "cross-matched-join" && station) yield* TIES.flatMap((tie) => tiedJoin(station, tie, net) ?? []);
  else if (code === "unroutable" && station) {
    yield together(
      ...[...new Set(station.inputs.map(({ workType }) => workType))].map((type) => failedState(type, net)),
    );
  } else if (code === "impossible-claim" && station) {
    for (const { pool, units } of station.claims.filter((claim) => claim.pool.name === cause)) {
      const edits = [{ path: ["resources", pool.index, "capacity"], value: units }];
      yield { summary: `Raise the capacity of ${pool.name} to ${units}.`, edits };
    }
  }
}
