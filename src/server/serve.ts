import { getRequestListener } from "@hono/node-server";
import { InputError } from "../files";
import type { Typed } from "../model";
import { createApp } from "./app";
import { openRequestLimit } from "./guards";
import { HttpError } from "./http-error";
import { readInputs } from "./inputs";
import { Listener } from "./listener";
import { tellOfLostSecrets } from "./lost-secrets";
import { checkOptions, DEFAULT_SERVER_LIMITS, type ServeOptions } from "./options";
import { Runtime } from "./runtime";
import { FileStore } from "./state/file-store";
import { Journal } from "./state/journal";
import { StateRefusal } from "./state/store";
import { Streams } from "./streams";
import { Webhooks } from "./webhooks/webhooks";

export interface EmulatorServer {
  /** Such as `http://127.0.0.1:7437`. */
  readonly url: string;
  readonly port: number;
  /** Whether the clock stands, and the speed that it has otherwise. */
  readonly pace: { readonly paused: boolean; readonly speed: number };
  /** Ends the streams, stores the run and frees the port. */
  close(): Promise<void>;
  /** Resolves once the server has closed. Rejects if it closed itself, because its state could not be written. */
  readonly closed: Promise<void>;
}

function serveRuntime(listener: Listener, runtime: Runtime, options: ServeOptions): EmulatorServer {
  const streams = new Streams(runtime);
  const webhooks = new Webhooks(options, runtime);
  tellOfLostSecrets(runtime, options.onNotice ?? console.warn);
  const holdOpen = openRequestLimit(runtime.limits.maxOpenRequests);
  const app = createApp(options, { runtime, streams, webhooks, holdOpen, close: () => close() });
  const errorHandler = (): Response =>
    Response.json(new HttpError(400, "The request's Host header or address is malformed."), { status: 400 });
  // The program that embeds the server keeps its own Request and Response.
  listener.server.on("request", getRequestListener(app.fetch, { overrideGlobalObjects: false, errorHandler }));

  let close: () => void = () => {};
  const shutDown = new Promise<void>((resolve) => {
    close = resolve;
  }).then(async () => {
    await runtime.stop();
    streams.endAll();
    await Promise.all([listener.close(), webhooks.close()]);
    await runtime.close();
  });
  runtime.failure$.subscribe(() => close());
  const closed = shutDown.then(() => runtime.stored());
  closed.catch(() => {});
  return {
    url: listener.url,
    port: listener.port,
    get pace() {
      return { paused: runtime.isPaused, speed: runtime.chosenSpeed };
    },
    closed,
    close() {
      close();
      return shutDown;
    },
  };
}

/**
 * Serves a run over the hosted runtime's HTTP API, and resolves once it takes requests.
 * @throws FactoryEmulatorConfigurationError for bad inputs or options, or a port that cannot be had.
 * @throws InputError for a state that is damaged, in use, or of other inputs. It is left as it is.
 */
export function serve<Factory extends object, const Given>(
  options: Typed<ServeOptions, Factory, Given>,
): Promise<EmulatorServer>;
export async function serve(options: ServeOptions): Promise<EmulatorServer> {
  checkOptions(options);
  const { state, speed } = options;
  const limits = { ...DEFAULT_SERVER_LIMITS, ...options.serverLimits };
  const store = typeof state === "string" ? new FileStore(state) : state;
  const runtime = new Runtime(readInputs(options), limits, store && new Journal(store, limits));
  const listener = new Listener();
  try {
    await runtime.open(speed);
    await listener.listen(options);
  } catch (error) {
    await runtime.close();
    if (!(error instanceof StateRefusal)) throw error;
    const { code, message, line } = error;
    throw new InputError([{ file: typeof state === "string" ? state : "state", line, path: [], code, message }]);
  }
  const served = serveRuntime(listener, runtime, options);
  await runtime.start().catch(() => served.closed);
  return served;
}
