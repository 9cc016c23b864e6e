import { createHash } from "node:crypto";
import { constants, existsSync, realpathSync, statSync } from "node:fs";
import { access, type FileHandle, open, readFile, rename, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { known } from "../../common";
import { followLinks, OutputError, systemCode } from "../../files";
import { lock, type Unlock } from "./lock";
import { damage, notState, StateRefusal, type StateStore } from "./store";

const NEWLINE = 0x0a;
const OWNER_ONLY = 0o600;
const LINE = /^\ufeff?\{"sum":"([0-9a-f]{16})","record":(.*)\}\r?$/s;
const LINE_START = /^\ufeff?\{"sum":"/;

/** Each sum covers the one before it, so that a line that is missing, repeated or out of place shows too. */
function sumOf(previousSum: string, record: string): string {
  return createHash("sha256").update(previousSum).update(record).digest("hex").slice(0, 16);
}

/** Makes a rename durable. Windows cannot open a folder, and needs no such thing. */
async function syncFolder(folder: string): Promise<void> {
  if (process.platform === "win32") return;
  const handle = await open(folder);
  await handle.sync().finally(() => handle.close());
}

/** Records as the lines of a file, each with a checksum. The first write must be a `replace`. */
export class FileStore implements StateStore {
  #realPath = "";
  #unlock: Unlock | undefined;
  #handle: FileHandle | undefined;
  #sum = "";

  constructor(private readonly path: string) {}

  open(): Promise<readonly string[]> {
    return this.#writing(async () => {
      const stats = statSync(this.path, { throwIfNoEntry: false });
      if (stats && !stats.isFile()) throw notState();
      const target = followLinks(this.path);
      this.#realPath = stats
        ? realpathSync.native(target)
        : join(realpathSync.native(dirname(target)), basename(target));
      this.#unlock = await lock(this.#realPath);
      if (!existsSync(this.#realPath)) return [];
      await access(this.#realPath, constants.W_OK);
      return this.#read(await readFile(this.#realPath));
    });
  }

  append(record: string): Promise<void> {
    return this.#writing(async () => {
      const handle = known(this.#handle);
      await handle.appendFile(this.#line(record));
      await handle.datasync();
    });
  }

  replace(records: readonly string[]): Promise<void> {
    return this.#writing(async () => {
      // The lock makes one name enough, so a kill leaves at most one such file behind.
      const temporary = join(dirname(this.#realPath), `.${basename(this.#realPath)}.factory-emulator.tmp`);
      await rm(temporary, { force: true });
      await this.#handle?.close();
      this.#handle = await open(temporary, "ax", OWNER_ONLY);
      this.#sum = "";
      try {
        for (const record of records) await this.#handle.appendFile(this.#line(record));
        await this.#handle.datasync();
        await rename(temporary, this.#realPath);
      } finally {
        await rm(temporary, { force: true });
      }
      await syncFolder(dirname(this.#realPath));
    });
  }

  async close(): Promise<void> {
    await this.#handle?.close();
    await this.#unlock?.();
  }

  #line(record: string): string {
    this.#sum = sumOf(this.#sum, record);
    return `{"sum":"${this.#sum}","record":${record}}\n`;
  }

  #check(line: string): { sum: string; record: string } | undefined {
    const [, sum, record] = LINE.exec(line) ?? [];
    return record !== undefined && sum === sumOf(this.#sum, record) ? { sum: known(sum), record } : undefined;
  }

  #read(bytes: Buffer): string[] {
    if (bytes.length > 0 && !LINE_START.test(bytes.toString("utf8", 0, 16))) throw notState();
    const records: string[] = [];
    for (let start = 0; start < bytes.length; ) {
      const newline = bytes.indexOf(NEWLINE, start);
      const line = bytes.toString("utf8", start, newline < 0 ? bytes.length : newline);
      const checked = this.#check(line);
      if (!checked) {
        // A write that was cut short has no newline, and is never the first. A whole record with more after it is not one.
        if (newline < 0 && records.length > 0 && !this.#check(line.slice(0, -1))) break;
        throw damage("this line does not match its checksum", records.length + 1);
      }
      records.push(checked.record);
      this.#sum = checked.sum;
      start = newline < 0 ? bytes.length : newline + 1;
    }
    return records;
  }

  async #writing<T>(task: () => Promise<T>): Promise<T> {
    try {
      return await task();
    } catch (error) {
      throw systemCode(error) === undefined || error instanceof StateRefusal
        ? error
        : new OutputError(this.path, error);
    }
  }
}
