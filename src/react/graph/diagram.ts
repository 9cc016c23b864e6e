import type { FactoryDefinition, FactoryWorkstation, WorkStateType } from "../..";
import { placeName } from "../common/format";

export interface PlaceNode {
  readonly kind: "place";
  readonly id: string;
  /** `type:state`. */
  readonly name: string;
  readonly label: string;
  readonly workType: string;
  readonly stateType: WorkStateType;
}

export interface StationNode {
  readonly kind: "station";
  readonly id: string;
  readonly name: string;
  readonly label: string;
  /** Takes no time, so it never shows as running. */
  readonly isLogical: boolean;
  /** Its schedule, and what it takes from or gives to places that the diagram leaves out. */
  readonly notes: readonly string[];
}

export type DiagramNode = PlaceNode | StationNode;

export type RouteKind = "input" | "accepted" | "continue" | "rejected" | "failed";

export interface DiagramEdge {
  readonly from: string;
  readonly to: string;
  /** Outcomes that lead to one place share an edge. The first gives it its look. */
  readonly kinds: readonly RouteKind[];
  /** A classifier's labels. */
  readonly labels: readonly string[];
}

export interface Diagram {
  readonly title: string | undefined;
  readonly nodes: readonly DiagramNode[];
  readonly edges: readonly DiagramEdge[];
}

interface Link {
  readonly kind: RouteKind;
  readonly place: string;
  readonly label?: string;
}

function linksOf(station: FactoryWorkstation): Link[] {
  const links = (kind: RouteKind, routes: FactoryWorkstation["inputs"] = [], label?: string): Link[] =>
    routes.map((route) => ({ kind, place: placeName(route), label }));
  return [
    ...links("input", station.inputs),
    ...links("accepted", station.outputs),
    ...(station.classificationRoutes ?? []).flatMap(({ outputs, label }) => links("accepted", outputs, label)),
    ...links("continue", station.onContinue),
    ...links("rejected", station.onRejection),
    ...links("failed", station.onFailure),
  ];
}

function edgesOf(stationId: string, links: readonly Link[]): DiagramEdge[] {
  const edges = new Map<string, DiagramEdge>();
  for (const { kind, place, label } of links) {
    const [from, to] = kind === "input" ? [`place ${place}`, stationId] : [stationId, `place ${place}`];
    const { kinds = [], labels = [] } = edges.get(from + to) ?? {};
    edges.set(from + to, { from, to, kinds: [...new Set([...kinds, kind])], labels: labels.concat(label ?? []) });
  }
  return [...edges.values()];
}

function notesOf({ cron, guards = [] }: FactoryWorkstation, elsewhere: readonly Link[]): string[] {
  const taken = elsewhere.filter(({ kind }) => kind === "input").map(({ place }) => place);
  const takenTypes = taken.map((place) => place.slice(0, place.indexOf(":") + 1));
  const made = elsewhere.filter(
    ({ kind, place }) => kind === "accepted" && !takenTypes.some((t) => place.startsWith(t)),
  );
  const schedule = cron?.every ? `every ${cron.every}` : cron?.schedule && `cron ${cron.schedule}`;
  return [
    ...(schedule ? [schedule] : []),
    ...guards.flatMap(({ workstation, maxVisits }) => (maxVisits ? `after ${maxVisits} × ${workstation}` : [])),
    ...taken.map((place) => `with ${place}`),
    ...new Set(made.map(({ place }) => `makes ${place}`)),
  ];
}

/** The places of some Work types, and every station that touches one of them. */
function diagramOf(
  factory: FactoryDefinition,
  workTypes: FactoryDefinition["workTypes"] = [],
  title?: string,
): Diagram {
  const places = workTypes.flatMap(({ name: workType, states }) =>
    states.map(({ name: state, type: stateType }): PlaceNode => {
      const name = placeName({ workType, state });
      const label = workTypes.length > 1 ? name : state;
      return { kind: "place", id: `place ${name}`, name, label, workType, stateType };
    }),
  );
  const shown = new Set(places.map(({ name }) => name));
  const nodes: DiagramNode[] = [...places];
  const edges: DiagramEdge[] = [];
  for (const station of factory.workstations ?? []) {
    const { name, type, worker } = station;
    const links = linksOf(station);
    const here = links.filter(({ place }) => shown.has(place));
    if (here.length === 0) continue;
    const notes = notesOf(
      station,
      links.filter(({ place }) => !shown.has(place)),
    );
    const id = `station ${name}`;
    nodes.push({ kind: "station", id, name, label: name, isLogical: type ? type === "LOGICAL_MOVE" : !worker, notes });
    edges.push(...edgesOf(id, here));
  }
  return { title, nodes, edges };
}

export function wholeDiagram(factory: FactoryDefinition): Diagram {
  return diagramOf(factory, factory.workTypes);
}

/** A station that handles several types shows in the diagram of each. */
export function diagramsByWorkType(factory: FactoryDefinition): Diagram[] {
  return (factory.workTypes ?? []).map((workType) => diagramOf(factory, [workType], workType.name));
}
