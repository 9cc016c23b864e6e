import { createHash } from "node:crypto";
import { once } from "node:events";
import { constants } from "node:fs";
import { open } from "node:fs/promises";
import { createServer } from "node:net";
import { systemCode } from "../../files";
import { StateRefusal } from "./store";

export type Unlock = () => Promise<void>;

/** Of macOS and the BSDs; Node has no name for it. */
const O_EXLOCK = 0x20;
/** Names that need no file, and go with their process. */
const NAME_PREFIXES: Partial<Record<NodeJS.Platform, string>> = { linux: "\0", android: "\0", win32: "\\\\.\\pipe\\" };

async function holdName(name: string): Promise<Unlock> {
  const server = createServer((socket) => socket.destroy()).unref();
  await once(server.listen({ path: name, exclusive: true }), "listening");
  return async () => void (await once(server.close(), "close"));
}

async function holdFile(path: string): Promise<Unlock> {
  const handle = await open(path, constants.O_CREAT | constants.O_RDWR | constants.O_NONBLOCK | O_EXLOCK);
  return () => handle.close();
}

/**
 * Takes a file for this process alone. The system holds the lock, so it goes the moment that the process dies, where
 * a lock file would stay until it looked stale.
 */
export async function lock(realPath: string): Promise<Unlock> {
  const prefix = NAME_PREFIXES[process.platform];
  const name = `factory-emulator-${createHash("sha256").update(realPath).digest("hex")}`;
  try {
    return await (prefix === undefined ? holdFile(`${realPath}.lock`) : holdName(prefix + name));
  } catch (error) {
    if (systemCode(error) !== "EADDRINUSE" && systemCode(error) !== "EAGAIN") throw error;
    throw new StateRefusal("state_in_use", "Another server is using this file. Stop it, or choose another file.");
  }
}
