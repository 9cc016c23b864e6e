import { type Command, InvalidArgumentError } from "commander";
import { FactoryEmulatorConfigurationError, pathText } from "../../common";
import { InputError } from "../../files";
import { FactoryEmulatorExecutionPausedError } from "../../kernel";
import {
  DEFAULT_HOST,
  DEFAULT_SERVER_LIMITS,
  type EmulatorServer,
  type ServeOptions,
  type ServerLimits,
  serve,
} from "../../server";
import { EXIT, type ExitCode, STOP_SIGNALS, UsageError } from "../exit";
import { examples } from "../help";
import { addInputs, inputOptions, once, pairs, readInputs, wholeNumber } from "../inputs";
import { checkOutputPaths } from "../output-paths";
import { safeText } from "../terminal/safe-text";
import { print, printNotice } from "../terminal/streams";

const HOSTED_PORT = 7437;
const TOKEN_VARIABLE = "FACTORY_EMULATOR_TOKEN";
const SECRET_VARIABLE = "FACTORY_EMULATOR_WEBHOOK_SECRET";

/** Where the user set each of the server's options. */
const ORIGINS = new Map([
  ["port", "--port"],
  ["host", "--host"],
  ["speed", "--speed"],
  ["token", `--token or ${TOKEN_VARIABLE}`],
  ["allowHosts", "--allow-host"],
  ["allowOrigins", "--allow-origin"],
  ["allowWebhookHosts", "--allow-webhook-host"],
  ["state", "--state"],
  ["webhook.url", "--webhook"],
  ["webhook.secret", SECRET_VARIABLE],
]);

interface ServeFlags extends Pick<ServeOptions, "port" | "host" | "speed" | "token"> {
  allowHost?: string[];
  allowOrigin?: string[];
  allowWebhookHost?: string[];
  state?: string;
  webhook?: string;
  serverLimit?: Partial<ServerLimits>;
}

function decimal(text: string): number {
  if (/^(\d+\.?\d*|\.\d+)(e\d+)?$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Write a number of at least 0, such as 60 or 0.5.");
}

export function define(command: Command): void {
  const append = (item: string, items: string[] = []): string[] => [...items, item];
  addInputs(command)
    .summary("stand in for the hosted runtime, over HTTP")
    .description(
      "Serve a Factory over the hosted runtime's HTTP API, with a live dashboard. Prints its URL when ready.",
    )
    .option("--port <n>", "the port; 0 takes a free one", (text) => wholeNumber(text, 0), HOSTED_PORT)
    .option("--host <address>", `the address to listen on, ${DEFAULT_HOST} by default; others need a token`, once)
    .option(
      "--speed <x>",
      "virtual seconds for each real one; 0 starts paused (default: as --state has it, or 1)",
      decimal,
    )
    .option("--token <text>", `the bearer token that requests must carry; or set ${TOKEN_VARIABLE}`, once)
    .option("--state <file>", "keep the run in this file, and go on from it", once)
    .option("--webhook <url>", `post each event there, signed with the secret in ${SECRET_VARIABLE}`, once)
    .option("--allow-webhook-host <host>", "call the Factory's own webhooks at this host; repeatable", append)
    .option("--allow-host <name>", "also answer requests for this host name; repeatable", append)
    .option("--allow-origin <origin>", "let the pages of this site call the server; repeatable", append)
    .option(
      "--server-limit <name=n>",
      `change a limit of the server; repeatable. One of ${Object.keys(DEFAULT_SERVER_LIMITS).join(", ")}`,
      pairs("--server-limit maxRequestsPerMinute=600", (value) => wholeNumber(value, 1)),
    )
    .addHelpText(
      "after",
      examples([
        ["Watch a scenario, a virtual minute each second", "serve ./factory --scenario week.yaml --speed 60"],
        ["In CI: a free port, and a clock that moves only when asked", "serve ./factory --port 0 --speed 0"],
        [
          "For your own dashboard, across restarts",
          "serve ./factory --allow-origin http://localhost:5173 --state run.jsonl",
        ],
      ]),
    );
}

/** The token is shown only to a person at a terminal, as anything else may be a log. */
export function pageHint(url: string, token: string | undefined, isTerminal: boolean): string {
  if (token === undefined) return "";
  return ` The dashboard: ${url}/#token=${isTerminal ? encodeURIComponent(token) : "<your token, URL-encoded>"}`;
}

async function start(options: ServeOptions): Promise<EmulatorServer> {
  try {
    return await serve(options);
  } catch (error) {
    if (error instanceof FactoryEmulatorExecutionPausedError) throw new UsageError(error.message);
    if (!(error instanceof FactoryEmulatorConfigurationError)) throw error;
    throw new InputError(
      error.diagnostics.map(({ code, path, message }) => {
        if (path[0] === "serverLimits") return { code, message, file: "--server-limit", path: path.slice(1) };
        const file = ORIGINS.get(pathText(path));
        return file ? { code, message, file, path: [] } : { code, message, path };
      }),
    );
  }
}

export async function execute(command: Command): Promise<ExitCode> {
  const options = inputOptions(command);
  const { port, host, speed, state, webhook, ...flags } = command.opts<ServeFlags>();
  if (state === "-") throw new UsageError("--state needs a file, which it reads as well as writes.");
  const { factory, scenario, workSource, bases } = await readInputs(options);
  checkOutputPaths({ "--state": state }, { ...options, bases });
  const token = flags.token ?? (process.env[TOKEN_VARIABLE] || undefined);
  const server = await start({
    factory,
    // Its clients bring the Work.
    scenario: workSource === "made-up" ? { ...scenario, initialSubmissions: undefined } : scenario,
    limits: options.limits,
    port,
    host,
    speed,
    token,
    state,
    allowHosts: flags.allowHost,
    allowOrigins: flags.allowOrigin,
    webhook: webhook === undefined ? undefined : { url: webhook, secret: process.env[SECRET_VARIABLE] ?? "" },
    allowWebhookHosts: flags.allowWebhookHost,
    env: process.env,
    onNotice: (line) => printNotice(`warning: ${safeText(line)}`),
    serverLimits: flags.serverLimit,
  });

  for (const signal of STOP_SIGNALS) process.once(signal, () => void server.close());
  await print(`${server.url}\n`).catch(async (error) => {
    await server.close();
    throw error;
  });
  const pace = server.pace.paused ? "paused" : `at speed ${server.pace.speed}`;
  const page = pageHint(server.url, token, process.stderr.isTTY);
  printNotice(`Serving ${safeText(factory.name)}, ${pace}. Ctrl-C stops it.${page}`);
  await server.closed;
  return EXIT.ok;
}
