import { readFile, stat } from "node:fs/promises";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { known, type PatchOperation } from "../../common";
import type { FactoryDefinition, Provenance } from "../../model";
import { type Format, formatOf } from "../document";
import { readFactory } from "../factory-file";
import { frontMatterEnd } from "../front-matter";
import { Output, OutputError } from "../output";
import { Findings, fileProblem, InputError } from "../problem";
import { reading } from "../read-text";
import { withoutSecrets } from "./mask";
import { NotEditable, patchText } from "./patch-text";

/** A file as it was saved, in three parts. Only `text` is edited. */
interface Saved {
  readonly bytes: Buffer;
  readonly format: Format;
  /** The byte-order mark, if any. */
  readonly mark: string;
  readonly text: string;
  /** What follows front matter. */
  readonly rest: string;
}

async function readSaved(file: string, isRoot: boolean): Promise<Saved> {
  const bytes = await reading(file, () => readFile(file));
  const whole = new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", { ignoreBOM: true }).decode(bytes);
  const mark = whole.startsWith("\ufeff") ? "\ufeff" : "";
  const body = whole.slice(mark.length);
  const end = isRoot ? body.length : frontMatterEnd(body);
  return {
    bytes,
    format: isRoot ? formatOf(file, body) : "yaml",
    mark,
    text: body.slice(0, end),
    rest: body.slice(end),
  };
}

function encoded({ bytes, mark, rest }: Saved, text: string): Buffer {
  const encoding = getBOMEncoding(bytes);
  const saved = Buffer.from(mark + text + rest, encoding?.startsWith("utf-16") ? "utf16le" : "utf8");
  return encoding === "utf-16be" ? saved.swap16() : saved;
}

/** A Factory's files with patches applied in memory. Nothing is written before `save`. */
export class FactoryDraft {
  readonly #saved = new Map<string, Saved>();
  #texts = new Map<string, string>();

  private constructor(private readonly root: string) {}

  /** @throws InputError if what was loaded from `path` is nothing that can be edited. */
  static async open(path: string, { file, documents }: Provenance): Promise<FactoryDraft> {
    if (file !== undefined && documents.size > 0 && (await stat(file)).isFile()) return new FactoryDraft(file);
    const message =
      "A recording or a pipe cannot be mended. Give the Factory's own files, or save what `flatten` prints.";
    throw new InputError([fileProblem(path, "not_editable", message)]);
  }

  get files(): string[] {
    return [...this.#texts.keys()];
  }

  /**
   * Applies a patch, provided that the files then read as `expected`, and returns that Factory with its new places.
   * They do not if an edit lands in a YAML anchor that is used elsewhere, or behind an alias.
   */
  async apply(patch: readonly PatchOperation[], expected: FactoryDefinition): Promise<FactoryDefinition | undefined> {
    const texts = new Map(this.#texts);
    for (const operation of patch) {
      const { file = this.root } = operation;
      const saved = this.#saved.get(file) ?? (await readSaved(file, file === this.root));
      this.#saved.set(file, saved);
      try {
        texts.set(file, patchText(texts.get(file) ?? saved.text, saved.format, operation));
      } catch (error) {
        if (error instanceof NotEditable) return undefined;
        throw error;
      }
    }
    const wholes = [...texts].map(([file, text]) => [file, text + known(this.#saved.get(file)).rest] as const);
    const drafts = new Map(wholes.map(([file, text]) => [file, text.replace(/\r\n?/g, "\n")]));
    const source = await readFactory(this.root, new Findings(), drafts);
    if (JSON.stringify(source?.factory) !== JSON.stringify(expected)) return undefined;
    this.#texts = texts;
    return source?.factory;
  }

  /** A unified diff, in which secrets are `[redacted]`. `label` names a file in its headers. */
  async diff(label: (file: string) => string): Promise<string> {
    let diff = "";
    for (const [file, text] of this.#texts) {
      const { mark, text: old, rest, format } = known(this.#saved.get(file));
      const shown = async (one: string): Promise<string> => mark + (await withoutSecrets(file, one, format)) + rest;
      const options = { context: 3, headerOptions: FILE_HEADERS_ONLY };
      diff += createTwoFilesPatch(
        `a/${label(file)}`,
        `b/${label(file)}`,
        await shown(old),
        await shown(text),
        undefined,
        undefined,
        options,
      );
    }
    return diff;
  }

  /** Every file is written in full beside its place before the first is replaced. */
  async save(): Promise<void> {
    const outputs: Output[] = [];
    try {
      for (const [file, text] of this.#texts) {
        const saved = known(this.#saved.get(file));
        const now = await reading(file, () => readFile(file));
        if (!now.equals(saved.bytes)) throw new OutputError(file, "it was changed during the check");
        const output = new Output(file);
        outputs.push(output);
        await output.write(encoded(saved, text));
        await output.flushed();
      }
      for (const output of outputs) await output.close();
    } finally {
      for (const output of outputs) output.abort();
    }
  }
}
