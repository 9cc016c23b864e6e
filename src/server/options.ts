import { BlockList, isIP } from "node:net";
import { FactoryEmulatorConfigurationError, type Issue, type Path, quote, suggestion } from "../common";
import { MIB } from "../files";
import type { Limits } from "../kernel";
import type { FactoryInput, Scenario } from "../model";
import type { StateStore } from "./state/store";

export interface WebhookOptions {
  url: string;
  /** The key of each delivery's HMAC-SHA256. */
  secret: string;
  /** Default 10,000. */
  timeoutMs?: number | undefined;
  /** The wait before each retry. Default: 250, 1,000, 4,000 and 16,000. */
  retryDelaysMs?: readonly number[] | undefined;
}

export const DEFAULT_SERVER_LIMITS = {
  maxBodyBytes: 8 * MIB,
  maxCheckpointBytes: 256 * MIB,
  maxHistoryEvents: 250_000,
  maxHistoryBytes: 128 * MIB,
  maxRequestsPerMinute: 60_000,
  /** Event streams and invocations. */
  maxOpenRequests: 1_000,
};

export type ServerLimits = Readonly<typeof DEFAULT_SERVER_LIMITS>;

export interface ServeOptions {
  factory: FactoryInput;
  /** Default: every dispatch is accepted after 1 minute. No Work is made up. */
  scenario?: Scenario | undefined;
  /** On the run, as for `emulate`. */
  limits?: Limits | undefined;
  /** Default 0, which takes a free one. */
  port?: number | undefined;
  /** Default `127.0.0.1`. One that is not loopback needs a `token`. */
  host?: string | undefined;
  /** Virtual milliseconds per real one. 0 starts paused. Default: as `state` has it, or else 1. */
  speed?: number | undefined;
  /** Every request but that for the page must then bear it. */
  token?: string | undefined;
  /** Names that a request's `Host` may have, besides loopback's and the server's own address. */
  allowHosts?: readonly string[] | undefined;
  /** Other sites whose pages may call the server, such as `http://localhost:5173`. */
  allowOrigins?: readonly string[] | undefined;
  /** A file's path, or a store, in which the run outlives the process. */
  state?: string | StateStore | undefined;
  webhook?: WebhookOptions | undefined;
  /** The hosts, on any port, at which the Factory's own webhooks may be called. Default: none. */
  allowWebhookHosts?: readonly string[] | undefined;
  /** The variables that hold the secrets of the Factory's webhooks, such as `process.env`. Default: none. */
  env?: Readonly<Record<string, string | undefined>> | undefined;
  /** Takes each line on a webhook that is off or failing. Default: `console.warn`. */
  onNotice?: ((line: string) => void) | undefined;
  serverLimits?: Partial<ServerLimits> | undefined;
}

export const DEFAULT_HOST = "127.0.0.1";
const MAX_SPEED = 1e9;
export const SPEED_RULE = "Must be a number from 0 to 1,000,000,000.";

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet("127.0.0.0", 8);
LOOPBACK.addAddress("::1", "ipv6");

export function isSpeed(speed: unknown): speed is number {
  return typeof speed === "number" && speed >= 0 && speed <= MAX_SPEED;
}

export function isLoopback(host: string): boolean {
  const address = host.replace(/^\[(.*)\]$/, "$1");
  const family = isIP(address);
  return family === 0 ? host === "localhost" : LOOPBACK.check(address, family === 4 ? "ipv4" : "ipv6");
}

export function parseUrl(text: string): URL | undefined {
  return URL.canParse(text) ? new URL(text) : undefined;
}

/** A name or an address, with or without a port, as the host name of a URL. */
export function hostnameOf(host: string): string | undefined {
  const url = parseUrl(`http://${isIP(host) === 6 ? `[${host}]` : host}`);
  return url && url.href === `${url.origin}/` && !url.hostname.includes("*") ? url.hostname : undefined;
}

function webUrl(text: string): URL | undefined {
  const url = parseUrl(text);
  return url && /^https?:$/.test(url.protocol) && !url.username && !url.password ? url : undefined;
}

export function originOf(text: string): string | undefined {
  const url = webUrl(text);
  return url && url.href === `${url.origin}/` && !url.hostname.includes("*") ? url.origin : undefined;
}

function isWhole(value: unknown, least: number, most = Number.MAX_SAFE_INTEGER): boolean {
  return typeof value === "number" && Number.isInteger(value) && value >= least && value <= most;
}

/** Throws with every problem of the options that `emulate` does not check. Secrets are never quoted. */
export function checkOptions(options: ServeOptions): void {
  const { port = 0, host = DEFAULT_HOST, speed = 1, token, state, webhook, serverLimits = {} } = options;
  const issues: Issue[] = [];
  const expect = (isMet: unknown, path: Path, message: string): void => {
    if (!isMet) issues.push({ code: "invalid_option", path, message });
  };
  expect(isWhole(port, 0, 65_535), ["port"], "Must be a whole number from 0 to 65535.");
  expect(hostnameOf(host), ["host"], `${quote(host)} is not an address or a host's name.`);
  expect(
    isLoopback(host) || token !== undefined,
    ["token"],
    `${quote(host)} is not a loopback address, so others could reach the server. Give it a token.`,
  );
  expect(isSpeed(speed), ["speed"], SPEED_RULE);
  expect(token === undefined || /^[!-~]+$/.test(token), ["token"], "Must be visible ASCII characters, without spaces.");
  for (const name of options.allowHosts ?? []) {
    expect(hostnameOf(name), ["allowHosts"], `${quote(name)} is not a host's name, such as emulator.internal.`);
  }
  for (const name of options.allowWebhookHosts ?? []) {
    const isBare = hostnameOf(name) && (isIP(name) || !/:\d+$/.test(name));
    expect(
      isBare,
      ["allowWebhookHosts"],
      `${quote(name)} is not a host's name without a port, such as hooks.internal.`,
    );
  }
  for (const origin of options.allowOrigins ?? []) {
    expect(originOf(origin), ["allowOrigins"], `${quote(origin)} is not an origin, such as http://localhost:5173.`);
  }
  expect(state !== "", ["state"], "Must be a file's path.");
  if (webhook) {
    const { url, secret, timeoutMs = 1, retryDelaysMs = [] } = webhook;
    expect(webUrl(url), ["webhook", "url"], "Must be an http or https URL, without a user or a password.");
    expect(typeof secret === "string" && secret, ["webhook", "secret"], "Deliveries are signed, so give a secret.");
    expect(isWhole(timeoutMs, 1, 3_600_000), ["webhook", "timeoutMs"], "Must be whole milliseconds, up to an hour.");
    const areDelays = retryDelaysMs.every((delayMs) => isWhole(delayMs, 0, 3_600_000));
    expect(areDelays, ["webhook", "retryDelaysMs"], "Each must be whole milliseconds, up to an hour.");
  }
  const names = Object.keys(DEFAULT_SERVER_LIMITS);
  for (const [name, value] of Object.entries(serverLimits)) {
    expect(names.includes(name), ["serverLimits", name], `Unknown limit.${suggestion(name, names)}`);
    expect(isWhole(value, 1), ["serverLimits", name], "Must be a whole number of at least 1.");
  }
  if (issues.length > 0) throw new FactoryEmulatorConfigurationError(issues);
}
