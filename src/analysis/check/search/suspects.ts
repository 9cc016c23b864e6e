import { addTo, at } from "../../../common";
import { breakersOf } from "../breakers";
import { isRequeue } from "../exits";
import { joinsStrangers } from "./contact";
import type { Fates } from "./fates";
import type { Edge } from "./state-graph";
import type { StateSpace, Step } from "./state-space";
import type { Suspicion } from "./witness";

/** What one step gives reason to suspect. Steps with one `kind` are alike, so that one of them stands for all. */
export interface Hint {
  readonly suspicion: Suspicion;
  readonly kind: string;
}

/** Other ways to the same trouble that are tried, if the shortest cannot be timed or shows nothing. */
const MOST_OF_A_KIND = 8;

/** Gives the hints of a step. Stranded Work shows in none, but only in where steps lead. */
export function hintReader(space: StateSpace): (step: Step) => Hint[] {
  const { flow } = space;
  // A move with one input is sure to go first, and to count the right Work, unless a join is in the way.
  const hasJoins = flow.net.stations.some(({ inputs }) => inputs.length > 1);
  const doubtful = breakersOf(flow.net).filter(({ station }) => hasJoins || station.kind !== "logical");
  const before = flow.upstream(doubtful.map(({ place }) => place));
  const after = flow.downstream(doubtful.map(({ place }) => place)).stations;
  const looping = new Set(
    [...after].flatMap((station) =>
      flow
        .exitsOf(station)
        .flatMap((exit) =>
          !isRequeue(exit) && exit.routes.some(({ place }) => before.has(place)) ? `${station.index} ${exit.name}` : [],
        ),
    ),
  );
  // Given Work may share a name with a stranger.
  const keepsApart = space.setup.workIs === "made up" && !space.setup.sources.length ? [".Name", ".TraceID"] : [];
  return ({ move, changes, hasUnroutable }) => {
    const hints: Hint[] = [];
    const exit = looping.size > 0 && move.type === "end" ? `${move.dispatch.station} ${move.outcome.exit}` : "";
    if (looping.has(exit)) hints.push({ suspicion: "outrun", kind: exit });
    for (const change of changes) {
      if (change.type !== "started" && change.type !== "ended") continue;
      const { station, inputs } = change.dispatch;
      if (change.type === "ended" && hasUnroutable && change.outputs.length === 0)
        hints.push({ suspicion: "unroutable", kind: `${station}` });
      const isMixed = inputs.some(({ work, place }) => place >= 0 && work.rootSlot !== at(inputs, 0).work.rootSlot);
      if (change.type === "started" && isMixed && joinsStrangers(space.station(station), keepsApart))
        hints.push({ suspicion: "crossed", kind: `${station}` });
    }
    return hints;
  };
}

export interface Suspect extends Hint {
  /** Equal for suspects that will most likely give the same findings. */
  readonly likeness: string;
  /** The edges that lead to it, those of the shortest runs first. None stands for the start. */
  readonly edges: readonly (Edge | undefined)[];
}

/** What to run, the shortest first. */
export function suspectsOf(hinted: readonly (Hint & { edge: Edge })[], fates: Fates): Suspect[] {
  const losses = [...fates.losses()].map(({ edge, trouble }) => {
    const kind = `${edge?.label} ${trouble.board}`;
    const likeness = edge?.label.startsWith("end") ? `${edge.label} ${trouble.stranded}` : kind;
    return { suspicion: "stranded" as const, kind, likeness, edge };
  });
  const all = [...hinted.map((hint) => ({ ...hint, likeness: hint.kind })), ...losses];
  const measured = all.map((one) => ({ ...one, length: fates.lengthThrough(one.edge) }));
  const byKind = new Map<string, typeof measured>();
  for (const one of measured.sort((a, b) => a.length - b.length)) addTo(byKind, `${one.suspicion} ${one.kind}`, one);
  return [...byKind.values()].map((alike) => ({
    ...at(alike, 0),
    edges: alike.slice(0, MOST_OF_A_KIND).map(({ edge }) => edge),
  }));
}
