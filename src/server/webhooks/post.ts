import { createHmac } from "node:crypto";
import { unescape as percentDecoded } from "node:querystring";
import { systemCode } from "../../files";
import type { Target } from "./target";

export interface Attempt {
  readonly status?: number;
  readonly error?: string;
  /** What the receiver asked for. */
  readonly retryAfterMs?: number | undefined;
}

function retryAfterMs({ status, headers }: Response): number | undefined {
  const value = headers.get("Retry-After");
  if (value === null || (status !== 429 && status !== 503)) return undefined;
  const ms = /^\d+$/.test(value) ? Number(value) * 1_000 : Date.parse(value) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}

export function hmac(secret: string, text: string): string {
  return createHmac("sha256", secret).update(text).digest("hex");
}

/** One attempt, signed as the hosted runtime signs. It never rejects, and its `error` holds no part of the URL. */
export async function post(target: Target, body: string, more: object, givenUp: AbortSignal): Promise<Attempt> {
  const { origin, pathname, search, username, password } = target.url;
  const timestamp = `${Math.floor(Date.now() / 1_000)}`;
  const headers = {
    ...more,
    "Content-Type": "application/json",
    "X-Factory-Webhook-Timestamp": timestamp,
    "X-Factory-Webhook-Signature": `v1=${hmac(target.secret, `${timestamp}.${body}`)}`,
    ...((username || password) && {
      Authorization: `Basic ${Buffer.from(percentDecoded(`${username}:${password}`)).toString("base64")}`,
    }),
  };
  const request = new AbortController();
  const abort = (): void => request.abort();
  const timer = setTimeout(abort, target.timeoutMs);
  givenUp.addEventListener("abort", abort);
  try {
    // A redirect would let the receiver choose a target.
    const init = { method: "POST", headers, body, redirect: "manual", signal: request.signal } as const;
    const response = await fetch(origin + pathname + search, init);
    await response.body?.cancel();
    return { status: response.status, retryAfterMs: retryAfterMs(response) };
  } catch (error) {
    return { error: request.signal.aborted ? "timeout" : (systemCode((error as Error).cause) ?? "no answer") };
  } finally {
    clearTimeout(timer);
    givenUp.removeEventListener("abort", abort);
  }
}
