import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { Document, isCollection, type Pair, visit } from "yaml";
import type { Finding } from "../../analysis";
import { OutputError, writeFileWhole } from "../../files";
import { actingSecrets, type FactoryDefinition, lackOfSecrets } from "../../model";
import { checkOutputPaths, type InputFiles } from "../output-paths";
import { commentedOut } from "../starter/yaml-text";
import { wrap } from "../terminal/format";
import { safeJson, safeText } from "../terminal/safe-text";
import { heading } from "./report";

const LONGEST_STEM = 100;
/** A checked scenario has its keys sorted, and these read better ahead of the rest. */
const FIRST_KEYS = ["schemaVersion", "selector", "workstation", "name", "weight", "result", "min"];

function keyRank({ key }: Pair): number {
  return Number(!FIRST_KEYS.includes(String(key)));
}

/** Users' names become letters, digits and dashes, so that no name can lead out of the folder. */
function stemOf({ code, at, cause }: Finding): string {
  const words = `${code} ${at} ${cause ?? ""}`.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  return words.join("-").slice(0, LONGEST_STEM);
}

function yamlOf(finding: Finding, secrets: readonly string[]): string {
  const document = new Document(finding.scenario, {
    aliasDuplicateObjects: false,
    sortMapEntries: (a, b) => keyRank(a) - keyRank(b),
  });
  visit(document, {
    Map(_, map) {
      map.flow = map !== document.contents && !map.items.some(({ value }) => isCollection(value));
    },
    Scalar(_, node) {
      // Only inside double quotes do the escapes of `safeJson` read back as the same text.
      if (typeof node.value === "string" && safeText(node.value) !== node.value) node.type = "QUOTE_DOUBLE";
    },
  });
  const lack = secrets.length > 0 ? wrap(lackOfSecrets(secrets)) : [];
  const story = commentedOut([heading(finding), ...wrap(finding.message), ...lack]).map(safeText);
  return `${story.join("\n")}\n${safeJson(document.toString({ lineWidth: 0, doubleQuotedAsJSON: true }))}`;
}

/** Called before the search, so that none is wasted on a folder that cannot be made. */
export async function makeFolder(folder: string): Promise<void> {
  await mkdir(folder, { recursive: true }).catch((error: unknown) => {
    throw new OutputError(folder, error);
  });
}

/** Saves each finding's scenario under a name that stays the same from one check to the next. */
export async function saveScenarios(
  findings: readonly Finding[],
  folder: string,
  inputs: InputFiles,
  factory: FactoryDefinition,
): Promise<Map<Finding, string>> {
  const files = new Map<Finding, string>();
  const uses = new Map<string, number>();
  for (const finding of findings.filter(({ scenario }) => scenario)) {
    const stem = stemOf(finding);
    const use = (uses.get(stem) ?? 0) + 1;
    uses.set(stem, use);
    const path = join(folder, `${stem}${use > 1 ? `.${use}` : ""}.yaml`);
    checkOutputPaths({ "--out": path }, inputs);
    files.set(finding, path);
  }
  for (const [finding, path] of files) await writeFileWhole(path, yamlOf(finding, actingSecrets(factory)));
  return files;
}
