import { defaultWork } from "../model";
import { batchesIn, repeatedRequests } from "./batches";
import { readDocument } from "./document";
import type { FactorySource } from "./factory-file";
import { type Findings, part, type Traced } from "./problem";
import { readSeeds } from "./seeds";
import type { Settings } from "./settings";
import { SCENARIO_TEXT } from "./text-fields";

export type WorkSource = "given" | "seeds" | "made-up" | "none";

interface StartingWork {
  /** In order of admission. */
  readonly batches: readonly Traced[];
  readonly workSource: WorkSource;
}

const NO_WORK: StartingWork = { batches: [], workSource: "none" };

export async function readWorkFiles(files: readonly string[], findings: Findings): Promise<Traced[]> {
  const documents: Traced[] = [];
  for (const file of files)
    await findings.attempt(async () => documents.push(await readDocument(file, { fields: SCENARIO_TEXT })));
  return documents.flatMap(batchesIn);
}

function givenWork({ value, locate, isUnread }: Settings, workFiles: Traced[] | undefined): Traced[] | undefined {
  const { initialSubmissions, arrivals } = value;
  if (initialSubmissions !== undefined) {
    return [...batchesIn(part(locate, ["initialSubmissions"], initialSubmissions)), ...(workFiles ?? [])];
  }
  const hasArrivals = Array.isArray(arrivals) && arrivals.length > 0;
  return workFiles ?? (hasArrivals || isUnread ? [] : undefined);
}

async function assumedWork(source: FactorySource | undefined, findings: Findings): Promise<StartingWork> {
  if (!source) return NO_WORK;
  const { factory, folder } = source;
  const seeds = folder ? await readSeeds(folder, factory, findings) : [];
  if (seeds.length > 0) return { batches: seeds, workSource: "seeds" };
  const work = defaultWork(factory);
  if (!work) return NO_WORK;
  return { batches: batchesIn({ value: work, locate: () => ({ path: [] }) }), workSource: "made-up" };
}

/** The Work that a run starts with: what it was given, else the Factory's seeds, else one made-up Work. */
export async function chooseWork(
  source: FactorySource | undefined,
  settings: Settings,
  workFiles: Traced[] | undefined,
  findings: Findings,
): Promise<StartingWork> {
  const given = givenWork(settings, workFiles);
  const work: StartingWork = given ? { batches: given, workSource: "given" } : await assumedWork(source, findings);
  findings.warn(repeatedRequests(work.batches));
  return work;
}
