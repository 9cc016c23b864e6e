import { relative, sep } from "node:path";
import type { Finding, Review } from "../../analysis";
import { FactoryDraft } from "../../files";
import type { FactoryDefinition } from "../../model";
import { counted, wrap } from "../terminal/format";
import { safeText } from "../terminal/safe-text";
import { heading } from "./report";

type Fixed = Pick<Finding, "code" | "at" | "cause" | "mend">;

interface Fixing {
  readonly fixed: readonly Fixed[];
  readonly files: readonly string[];
  /** Of the mended Factory. */
  readonly last: Review;
  /** Only of a dry run. */
  readonly diff: string | undefined;
}

async function applyOne(review: Review, draft: FactoryDraft): Promise<[Fixed, FactoryDefinition] | undefined> {
  for (const [{ code, at, cause }, { summary, patch, factory }] of review.mends()) {
    const patched = await draft.apply(patch, factory);
    if (patched) return [{ code, at, cause, mend: summary }, patched];
  }
  return undefined;
}

/**
 * Applies one patch at a time, since each was verified alone, and checks again until there is none. That last check is
 * the first of a second `--fix`, which therefore changes nothing. The files are written once, at the end.
 */
export async function fixFiles(
  path: string,
  first: Review,
  reviewOf: (factory: FactoryDefinition) => Review,
  isDryRun: boolean,
): Promise<Fixing> {
  const draft = await FactoryDraft.open(path, first.provenance);
  const fixed: Fixed[] = [];
  let last = first;
  for (let step = await applyOne(last, draft); step; step = await applyOne(last, draft)) {
    fixed.push(step[0]);
    last = reviewOf(step[1]);
  }
  if (!isDryRun) await draft.save();
  return {
    fixed,
    files: draft.files,
    last,
    diff: isDryRun ? await draft.diff((file) => relative(".", file).replaceAll(sep, "/")) : undefined,
  };
}

export function fixNotice({ fixed, files, last }: Fixing, isDryRun: boolean): string {
  const done = `${isDryRun ? "--fix would make" : "Made"} ${counted(fixed.length, "mend")} in ${files.join(", ")}:`;
  const unwritten = [...last.mends()].map(
    ([finding]) => `The mend of ${heading(finding)} must be made by hand: it lies in YAML that an alias shares.`,
  );
  return [
    safeText(fixed.length > 0 ? done : "There is no verified mend to make, and nothing was changed."),
    ...fixed.flatMap((one) => wrap(`${heading(one)}: ${one.mend}`, "    ", "  - ")),
    ...unwritten.flatMap((text) => wrap(text)),
    "",
  ].join("\n");
}

/** Tabs and line ends stay, so that `git apply` takes it. */
export function safeDiff(diff: string): string {
  return diff.replace(/(?:[^\t\r\n]|\r(?!\n))+/g, safeText);
}
