import type { BlockedWork, RunningDispatch, RunStatus } from "../..";

/** What `GET /emulator/status` answers. */
export interface ServerStatus {
  readonly generation: string;
  readonly virtualElapsedMs: number;
  readonly speed: number;
  readonly paused: boolean;
  readonly status: RunStatus;
  readonly blocked: readonly BlockedWork[];
  /** `blocked` may hold only the first of them. */
  readonly blockedCount: number;
  readonly approvals: readonly RunningDispatch[];
}

/** The server answered, and said no. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** The token is in the fragment, which a browser sends to nobody. A `+` in it stays one. */
function authorization(): Record<string, string> {
  const token = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("token");
  return token ? { Authorization: `Bearer ${token}` } : {};
}

/** Asks the server that the page came from. With a `body`, it is a POST. */
export async function request(path: string, body?: object, signal?: AbortSignal): Promise<Response> {
  const response = await fetch(path, {
    cache: "no-store",
    signal,
    headers: { ...authorization(), ...(body && { "Content-Type": "application/json" }) },
    ...(body && { method: "POST", body: JSON.stringify(body) }),
  });
  if (response.ok) return response;
  const { message = `The server answered ${response.status}.` } = await response.json().catch(() => ({}));
  throw new Refusal(response.status, message);
}

export async function requestJson<Answer>(path: string, body?: object): Promise<Answer> {
  return (await request(path, body)).json();
}
