import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { FactoryEmulatorConfigurationError } from "../../common/configuration-error";
import { InputError } from "../files/problem";
import { systemCause, systemCode } from "../files/system-error";
import { createApp } from "./app";
import { openRequestLimit } from "./guards";
import { HttpError } from "./http-error";
import { readInputs } from "./inputs";
import { checkOptions, DEFAULT_HOST, DEFAULT_SERVER_LIMITS, hostnameOf, type ServeOptions } from "./options";
import { Runtime } from "./runtime";
import { FileStore } from "./state/file-store";
import { Journal } from "./state/journal";
import { StateRefusal } from "./state/store";
import { Streams } from "./streams";
import { Webhook } from "./webhook";

export interface EmulatorServer {
  /** Such as `http://127.0.0.1:7437`. */
  readonly url: string;
  readonly port: number;
  /** Ends the streams, stores the run and frees the port. */
  close(): Promise<void>;
  /** Resolves once the server has closed. Rejects if it closed itself, because its state could not be written. */
  readonly closed: Promise<void>;
}

/** For answers that are under way when the server closes. */
const CLOSING_GRACE_MS = 1_000;
const LISTEN_CAUSES = new Map([
  ["EADDRINUSE", "another program has that port. Choose another, or 0 for a free one"],
  ["EADDRNOTAVAIL", "this machine has no such address"],
  ["ENOTFOUND", "there is no such host"],
]);

async function listen(server: Server, { port = 0, host = DEFAULT_HOST }: ServeOptions): Promise<AddressInfo> {
  try {
    await once(server.listen(port, host.replace(/^\[(.*)\]$/, "$1")), "listening");
    return server.address() as AddressInfo;
  } catch (error) {
    const cause = LISTEN_CAUSES.get(systemCode(error) ?? "") ?? systemCause(error);
    const message = `Cannot listen on ${hostnameOf(host)}:${port}: ${cause}.`;
    throw new FactoryEmulatorConfigurationError([{ code: "cannot_listen", path: ["port"], message }]);
  }
}

async function stopListening(server: Server): Promise<void> {
  const sweep = setInterval(() => server.closeIdleConnections(), 10);
  const deadline = setTimeout(() => server.closeAllConnections(), CLOSING_GRACE_MS);
  await once(server.close(), "close");
  clearInterval(sweep);
  clearTimeout(deadline);
}

function urlOf({ address, port }: AddressInfo): string {
  const reachable = address === "0.0.0.0" ? DEFAULT_HOST : address === "::" ? "::1" : address;
  return `http://${hostnameOf(reachable)}:${port}`;
}

function serveRuntime(server: Server, address: AddressInfo, runtime: Runtime, options: ServeOptions): EmulatorServer {
  const streams = new Streams(runtime);
  const webhook = options.webhook && new Webhook(options.webhook, runtime);
  const holdOpen = openRequestLimit(runtime.limits.maxOpenRequests);
  const app = createApp(options, { runtime, streams, webhook, holdOpen });
  const errorHandler = (): Response =>
    Response.json(new HttpError(400, "The request's Host header or address is malformed."), { status: 400 });
  // The program that embeds the server keeps its own Request and Response.
  server.on("request", getRequestListener(app.fetch, { overrideGlobalObjects: false, errorHandler }));

  let close: () => void = () => {};
  const shutDown = new Promise<void>((resolve) => {
    close = resolve;
  }).then(async () => {
    await runtime.stop();
    streams.endAll();
    await Promise.all([stopListening(server), webhook?.close()]);
    await runtime.close();
  });
  runtime.failure$.subscribe(() => close());
  const closed = shutDown.then(() => runtime.stored());
  closed.catch(() => {});
  return {
    url: urlOf(address),
    port: address.port,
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
export async function serve(options: ServeOptions): Promise<EmulatorServer> {
  checkOptions(options);
  const { state, speed = 1 } = options;
  const limits = { ...DEFAULT_SERVER_LIMITS, ...options.serverLimits };
  const store = typeof state === "string" ? new FileStore(state) : state;
  const runtime = new Runtime(readInputs(options), limits, store && new Journal(store, limits));
  // Keep-alive probes find a client that has vanished from a quiet stream.
  const server = createServer({ keepAlive: true, keepAliveInitialDelay: 30_000 });
  let address: AddressInfo;
  try {
    await runtime.open();
    address = await listen(server, options);
  } catch (error) {
    await runtime.close();
    if (!(error instanceof StateRefusal)) throw error;
    const { code, message, line } = error;
    throw new InputError([{ file: typeof state === "string" ? state : "state", line, path: [], code, message }]);
  }
  const served = serveRuntime(server, address, runtime, options);
  await runtime.start(speed).catch(() => served.closed);
  return served;
}
