import { readdir, realpath, stat } from "node:fs/promises";
import { isAbsolute, join, relative, sep } from "node:path";
import { addTo, compareText, quote } from "../common";
import { fileProblem, InputError } from "./problem";
import { reading } from "./read-text";
import { systemCode } from "./system-error";

async function kindOf(path: string): Promise<"file" | "folder" | undefined> {
  const stats = await reading(path, () =>
    stat(path).catch((error: unknown) => {
      if (systemCode(error) === "ENOENT") return undefined;
      throw error;
    }),
  );
  if (stats?.isDirectory()) return "folder";
  return stats?.isFile() ? "file" : undefined;
}

/**
 * A folder of a Factory. Names are looked up in its listing and never joined into a path, so that a declared name
 * such as `../x` finds nothing.
 */
export class Folder {
  readonly #byComposedName = new Map<string, string[]>();

  private constructor(
    readonly path: string,
    readonly names: readonly string[],
    private readonly boundary: string,
  ) {
    for (const name of names) addTo(this.#byComposedName, name.normalize("NFC"), name);
  }

  /** `boundary` is the real path of the Factory's folder; by default, of this one. */
  static open(path: string, boundary?: string): Promise<Folder> {
    return reading(path, async () => {
      const names = (await readdir(path)).sort(compareText);
      return new Folder(path, names, boundary ?? (await realpath(path)));
    });
  }

  /** The entries that are one of our fixed names, in any letter case. */
  matching(...fixedNames: string[]): string[] {
    const wanted = new Set(fixedNames.map((name) => name.toLowerCase()));
    return this.names.filter((name) => wanted.has(name.toLowerCase()));
  }

  /** The entry with a fixed name, in any letter case. */
  fixed(name: string): string | undefined {
    return this.#onlyOne(name, this.matching(name));
  }

  /** The entry with a user's name. macOS stores accents decomposed, while editors compose them. */
  declared(name: string): string | undefined {
    return this.#onlyOne(name, this.#byComposedName.get(name.normalize("NFC")) ?? []);
  }

  async folder(entry: string | undefined): Promise<Folder | undefined> {
    const path = await this.#pathOf(entry, "folder");
    return path === undefined ? undefined : Folder.open(path, this.boundary);
  }

  file(entry: string | undefined): Promise<string | undefined> {
    return this.#pathOf(entry, "file");
  }

  #onlyOne(name: string, entries: readonly string[]): string | undefined {
    if (entries.includes(name)) return name;
    if (entries.length <= 1) return entries[0];
    const message = `${entries.map(quote).join(" and ")} could each be ${quote(name)}. Keep one of them.`;
    throw new InputError([fileProblem(this.path, "ambiguous_name", message)]);
  }

  async #pathOf(entry: string | undefined, kind: "file" | "folder"): Promise<string | undefined> {
    if (entry === undefined) return undefined;
    const path = join(this.path, entry);
    if ((await kindOf(path)) !== kind) return undefined;
    const way = relative(this.boundary, await reading(path, () => realpath(path)));
    if (way.split(sep)[0] !== ".." && !isAbsolute(way)) return path;
    const message = "It is a link that leads out of the Factory's folder. Copy what it points at into the folder.";
    throw new InputError([fileProblem(path, "outside_factory", message)]);
  }
}
