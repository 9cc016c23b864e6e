import { parse } from "node:path";
import { compareText, isObject, type JsonObject, quote, suggestion } from "../common";
import { type FactoryDefinition, normaliseBatch } from "../model";
import { HOSTED_BATCH } from "./batches";
import { parseDocument } from "./document";
import type { Folder } from "./folder";
import { type Findings, fileProblem, InputError, type Problem, type Traced } from "./problem";
import { readText } from "./read-text";

const BATCH_FOLDER = "BATCH";
const SEED_FILE = /.\.(md|json)$/i;
const MENTIONS_BATCH = new RegExp(HOSTED_BATCH, "i");

interface SeedFile {
  readonly file: string;
  /** Absent under `BATCH`. */
  readonly workType?: string;
}

interface PlainSeed {
  readonly file: string;
  readonly workType: string;
  readonly text: string;
}

async function filesInChannels(typeFolder: Folder): Promise<string[]> {
  const files: string[] = [];
  for (const channelName of typeFolder.names) {
    const channel = await typeFolder.folder(channelName);
    for (const name of channel?.names ?? []) {
      // macOS leaves a binary `._` twin beside each file that it copies to another system.
      const file = SEED_FILE.test(name) && !name.startsWith("._") ? await channel?.file(name) : undefined;
      if (file !== undefined) files.push(file);
    }
  }
  return files;
}

async function findSeeds(folder: Folder, factory: FactoryDefinition, findings: Findings): Promise<SeedFile[]> {
  const inputs = await folder.folder(folder.fixed("inputs"));
  if (!inputs) return [];
  const typeNames = (factory.workTypes ?? []).map(({ name }) => name);
  const typeOfFolder = new Map(typeNames.map((name) => [inputs.declared(name), name]));
  const seeds: SeedFile[] = [];
  for (const name of inputs.names) {
    const typeFolder = await inputs.folder(name);
    if (!typeFolder) continue;
    const files = await filesInChannels(typeFolder);
    const workType = typeOfFolder.get(name);
    if (workType !== undefined || name === BATCH_FOLDER) {
      for (const file of files) seeds.push({ file, workType });
    } else if (files.length > 0) {
      const hint = suggestion(name, [...typeNames, BATCH_FOLDER]);
      const message = `Its seeds are skipped: the Factory has no work type ${quote(name)}.${hint}`;
      findings.warn([fileProblem(typeFolder.path, "skipped_seed", message)]);
    }
  }
  return seeds.sort((a, b) => compareText(a.file, b.file));
}

/** Any JSON seed that mentions a batch must parse: a broken batch is not to pass for the payload of one Work. */
async function batchIn(file: string, text: string): Promise<Traced<JsonObject> | undefined> {
  if (!/\.json$/i.test(file) || !MENTIONS_BATCH.test(text)) return undefined;
  const { value, locate } = await parseDocument(file, text, "json");
  const batch = isObject(value) ? normaliseBatch(value) : undefined;
  return batch?.type === HOSTED_BATCH ? { value: batch, locate } : undefined;
}

function withFolderType({ value, locate }: Traced<JsonObject>, workType: string): Traced {
  if (!Array.isArray(value.works)) return { value, locate };
  const problems: Problem[] = [];
  const works = value.works.map((item: unknown, index) => {
    if (!isObject(item)) return item;
    if (item.workTypeName && item.workTypeName !== workType) {
      const message = `This batch lies in the folder of ${quote(workType)}. Move it to inputs/BATCH to mix types.`;
      problems.push({ ...locate(["works", index, "workTypeName"]), code: "seed_type_mismatch", message });
    }
    return { ...item, workTypeName: workType };
  });
  if (problems.length > 0) throw new InputError(problems);
  return { value: { ...value, works }, locate };
}

function plainBatch(seeds: readonly PlainSeed[]): Traced {
  const taken = new Set<string>();
  const works = seeds.map(({ file, workType, text }) => {
    const stem = parse(file).name.normalize("NFC");
    let name = stem;
    for (let copy = 2; taken.has(name); copy++) name = `${stem}-${copy}`;
    taken.add(name);
    return { name, workTypeName: workType, payload: text };
  });
  return {
    value: { type: HOSTED_BATCH, works },
    locate: ([, index]) => ({ file: seeds[Number(index)]?.file, path: [] }),
  };
}

/** The batches in a Factory's `inputs` folder: all plain seeds as one, then each batch file. */
export async function readSeeds(folder: Folder, factory: FactoryDefinition, findings: Findings): Promise<Traced[]> {
  const plainSeeds: PlainSeed[] = [];
  const batches: Traced[] = [];
  for (const { file, workType } of (await findings.attempt(() => findSeeds(folder, factory, findings))) ?? []) {
    await findings.attempt(async () => {
      const text = await readText(file);
      const batch = await batchIn(file, text);
      if (batch) batches.push(workType === undefined ? batch : withFolderType(batch, workType));
      else if (workType !== undefined) plainSeeds.push({ file, workType, text });
      else findings.warn([fileProblem(file, "skipped_seed", `It is skipped: it is not a JSON ${HOSTED_BATCH}.`)]);
    });
  }
  return plainSeeds.length > 0 ? [plainBatch(plainSeeds), ...batches] : batches;
}
