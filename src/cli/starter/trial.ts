import { parse } from "yaml";
import { type Summary, summariseRun } from "../../analysis";
import { defaultWork, type FactoryDefinition, placeId } from "../../model";
import { wrap } from "../terminal/format";

/** One Work that needs more than this is in a loop. */
const LIMITS = { maxEvents: 50_000 };
const MOST_EXPLAINED = 5;

/** How a starter's text runs, with one made-up Work unless it has its own. */
export async function tryOut(factory: FactoryDefinition, text: string): Promise<Summary> {
  const scenario = { initialSubmissions: defaultWork(factory), ...parse(text) };
  return (await summariseRun({ factory, scenario, limits: LIMITS })).summary;
}

/** Why a run of the starter has a problem, and what to do about it. */
export function troubleLines(summary: Summary): string[] {
  if (summary.status === "limit") {
    return ["Its Work loops for ever, though. Give a workstation of the loop an outcome that leaves it."];
  }
  const details = new Map(summary.blocked.map((work) => [placeId(work.workType, work.state), work.detail]));
  return [
    "Its run gets stuck, though.",
    ...[...details].slice(0, MOST_EXPLAINED).flatMap(([place, detail]) => wrap(`In ${place}, ${detail}.`)),
    "Add the Work or the route that is missing. If Work is meant to rest there, list the place under `parked`.",
  ];
}
