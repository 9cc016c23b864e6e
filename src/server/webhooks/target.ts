import { camelCase, isObject, type JsonObject, parseSpan, quote } from "../../common";
import type { FactoryEvent } from "../../events";
import { hostnameOf, parseUrl, type ServeOptions, type WebhookOptions } from "../options";

/** Where events go, which ones, and how patiently. */
export interface Target {
  /** The Factory's name for it. The operator's own has none. */
  readonly name?: string;
  readonly url: URL;
  readonly secret: string;
  readonly timeoutMs: number;
  /** Also caps a receiver's `Retry-After`. */
  readonly maxBackoffMs: number;
  /** Undefined after the last attempt. */
  backoffMs(attempt: number): number | undefined;
  takes(event: FactoryEvent): boolean;
}

const TIMEOUT_MS = 10_000;
const MAX_BACKOFF_MS = 30_000;
const RETRY_DELAYS_MS = [250, 1_000, 4_000, 16_000];
const LONGEST_WAIT_MS = 86_400_000;

export function operatorTarget(options: WebhookOptions): Target {
  const { url, secret, timeoutMs = TIMEOUT_MS, retryDelaysMs = RETRY_DELAYS_MS } = options;
  const backoffMs = (attempt: number): number | undefined => retryDelaysMs[attempt - 1];
  return { url: new URL(url), secret, timeoutMs, maxBackoffMs: MAX_BACKOFF_MS, backoffMs, takes: () => true };
}

/** Why a webhook is off. */
class Obstacle extends Error {}

function fieldsOf(json: unknown): JsonObject {
  return Object.fromEntries(Object.entries(isObject(json) ? json : {}).map(([key, value]) => [camelCase(key), value]));
}

function readPolicy(policy: JsonObject): Pick<Target, "timeoutMs" | "maxBackoffMs" | "backoffMs"> {
  const span = (field: string, defaultMs: number): number => {
    const ms = parseSpan(policy[field] ?? defaultMs);
    if (ms === undefined || ms < 1 || ms > LONGEST_WAIT_MS) {
      throw new Obstacle(`deliveryPolicy.${field} must be a duration from 1ms to 24h`);
    }
    return ms;
  };
  const number = (field: string, byDefault: number): number => {
    const value = policy[field] ?? byDefault;
    if (typeof value !== "number" || value < 1) throw new Obstacle(`deliveryPolicy.${field} must be at least 1`);
    return value;
  };
  const [maxAttempts, multiplier] = [number("maxAttempts", 5), number("backoffMultiplier", 2)];
  const [firstMs, maxBackoffMs] = [span("initialBackoff", 1_000), span("maxBackoff", MAX_BACKOFF_MS)];
  return {
    timeoutMs: span("requestTimeout", TIMEOUT_MS),
    maxBackoffMs,
    backoffMs: (attempt) =>
      attempt < maxAttempts ? Math.min(firstMs * multiplier ** (attempt - 1), maxBackoffMs) : undefined,
  };
}

function readFilter({ eventTypes, dispatchStatuses }: JsonObject): Target["takes"] {
  if (!Array.isArray(eventTypes)) throw new Obstacle("filter.eventTypes must be a list");
  const takesFailures =
    !Array.isArray(dispatchStatuses) || dispatchStatuses.length === 0 || dispatchStatuses.includes("FAILED");
  return ({ type, payload }) =>
    eventTypes.includes(type) &&
    (type === "DISPATCH_RESPONSE" ? takesFailures && payload.outcome === "FAILED" : type === "WORK_STATE_CHANGE");
}

function readTarget(name: string, hook: JsonObject, { allowWebhookHosts = [], env = {} }: ServeOptions): Target {
  const url = typeof hook.url === "string" ? parseUrl(hook.url) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) throw new Obstacle("its url must be an http or https URL");
  if (!hook.signingSecretRef) throw new Obstacle("it has no signingSecretRef");
  const settings = { ...readPolicy(fieldsOf(hook.deliveryPolicy)), takes: readFilter(fieldsOf(hook.filter)) };
  const variable = `INFINITE_YOU_SECRET_${`${hook.signingSecretRef}`.replace(/[^a-z\d]/giu, "_").toUpperCase()}`;
  const secret = env[variable];
  const isAllowed = allowWebhookHosts.some((host) => hostnameOf(host) === url.hostname);
  if (isAllowed && secret) return { name, url, secret, ...settings };
  const steps = [!isAllowed && `give --allow-webhook-host ${quote(url.hostname)}`, !secret && `set ${variable}`];
  throw new Obstacle(`to turn it on, ${steps.filter(Boolean).join(" and ")}`);
}

/** The enabled webhooks of a Factory that may be called. Each other one gets a notice. */
export function factoryTargets(webhooks: unknown, options: ServeOptions, notify: (line: string) => void): Target[] {
  const targets = new Map<string, Target>();
  for (const [index, hook] of (Array.isArray(webhooks) ? webhooks : []).map(fieldsOf).entries()) {
    if (hook.enabled !== true) continue;
    const name = `${hook.name ?? index}`;
    try {
      if (targets.has(name)) throw new Obstacle("an earlier one has its name");
      targets.set(name, readTarget(name, hook, options));
    } catch (error) {
      if (!(error instanceof Obstacle)) throw error;
      notify(`The webhook ${quote(name)} is off: ${error.message}.`);
    }
  }
  return [...targets.values()];
}
