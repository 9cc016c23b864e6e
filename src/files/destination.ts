import * as fs from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { Writable } from "node:stream";
import { finished } from "node:stream/promises";

/** A stream, and what it takes to keep or to drop what was written to it. */
export interface Destination {
  readonly stream: Writable;
  commit(): Promise<void>;
  discard(): void;
}

const BUFFER_BYTES = 1 << 20;
const DESCRIPTOR_PATH = /^\/(dev|proc\/[^/]+)\/fd\//;

const temporaryFiles = new Set<string>();

function removeTemporaryFiles(): void {
  for (const path of temporaryFiles) removeTemporary(path);
}

function removeTemporary(path: string): void {
  fs.rmSync(path, { force: true });
  temporaryFiles.delete(path);
  if (temporaryFiles.size === 0) process.off("exit", removeTemporaryFiles);
}

/** Where a standard stream leads to a file, Node's own drops the rest of a short write and reports success. */
export function checkedStream(stream: Writable): Writable {
  const { fd } = stream as { fd?: unknown };
  if ((fd !== 1 && fd !== 2) || !fs.fstatSync(fd).isFile()) return stream;
  return new Writable({
    write(chunk, _, done) {
      try {
        fs.writeFileSync(fd, chunk);
      } catch (error) {
        return done(error as Error);
      }
      done();
    },
  });
}

/** Someone else's stream, which stays open. */
export function borrowStream(stream: Writable): Destination {
  return { stream: checkedStream(stream), commit: async () => {}, discard: () => {} };
}

function ownStream(stream: Writable): Destination {
  return { stream, commit: () => finished(stream.end()), discard: () => void stream.destroy() };
}

/** The file that `path` leads to, which need not exist yet. The caller's `stat` has ruled out a loop. */
export function followLinks(path: string): string {
  if (!fs.lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return path;
  return followLinks(resolve(fs.realpathSync.native(dirname(path)), fs.readlinkSync(path)));
}

function replaceFile(path: string, existing: fs.Stats | undefined): Destination {
  // A rename would go through even where the file itself is read-only.
  if (existing) fs.accessSync(path, fs.constants.W_OK);
  // The global `crypto` loads on first use, so a run that writes no file starts without it.
  const temporary = join(fs.realpathSync.native(dirname(path)), `.factory-emulator-${crypto.randomUUID()}.tmp`);
  const fd = fs.openSync(temporary, "wx", existing?.mode);
  if (temporaryFiles.size === 0) process.on("exit", removeTemporaryFiles);
  temporaryFiles.add(temporary);
  const file = ownStream(fs.createWriteStream(temporary, { fd, highWaterMark: BUFFER_BYTES }));
  return {
    stream: file.stream,
    async commit() {
      await file.commit();
      // The umask has narrowed the mode. A file system without modes refuses, and loses nothing by it.
      if (existing) await fs.promises.chmod(temporary, existing.mode).catch(() => {});
      fs.renameSync(temporary, path);
      removeTemporary(temporary);
    },
    discard() {
      file.discard();
      removeTemporary(temporary);
    },
  };
}

/** Opening `/dev/stdout` anew fails on a socket, and on a redirected file would write over other output. */
function standardStream({ dev, ino }: fs.Stats): Writable | undefined {
  const isOpenAs = (fd: number): boolean => {
    const open = fs.fstatSync(fd);
    return ino !== 0 && open.ino === ino && open.dev === dev;
  };
  if (isOpenAs(1)) return process.stdout;
  return isOpenAs(2) ? process.stderr : undefined;
}

/** A regular file is replaced in one step, on `commit`. Devices and pipes are written in place. */
export function openDestination(path: string): Destination {
  const existing = fs.statSync(path, { throwIfNoEntry: false });
  if (path === "" || path.endsWith(sep) || existing?.isDirectory()) {
    throw Object.assign(new Error("Not a file."), { code: "EISDIR" });
  }
  const standard = existing && standardStream(existing);
  if (standard) return borrowStream(standard);
  if (existing && (!existing.isFile() || DESCRIPTOR_PATH.test(path))) {
    return ownStream(fs.createWriteStream(path, { flags: "a", highWaterMark: BUFFER_BYTES }));
  }
  return replaceFile(followLinks(path), existing);
}
