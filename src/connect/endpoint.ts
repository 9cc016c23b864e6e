import { isObject } from "../common";

/** Why a connection has ended for good. After a `reset`, a new subscription gives the new run from its start. */
export class ConnectionError extends Error {
  override readonly name = "ConnectionError";

  constructor(
    readonly code: "reset" | "needs-token" | "wrong-token" | "refused",
    message: string,
  ) {
    super(message);
  }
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

const DEFAULT_SESSION = "/factory-sessions/~default";

/** A server's address and token. Nothing is asked of it, and no page's address is read, until the first request. */
export class Endpoint {
  /** Where the session's routes are: under its own path, or at the root in older hosted releases. */
  session: string;
  readonly hasToken: boolean;
  /** Whether the session's path is our guess, and not the user's. */
  #mayBeAtRoot: boolean;
  readonly #root: string;
  readonly #headers: Readonly<Record<string, string>>;

  /** @throws TypeError for what is no address, or no token. */
  constructor(url: string | URL, token: string | undefined) {
    const [, address = "", fragment] = /^([^?#]*)[^#]*#?(.*)$/s.exec(`${url}`.trim()) ?? [];
    const isAbsolute = /^https?:\/\/[^/@]+(\/|$)/i.test(address) && URL.canParse(address);
    if (!isAbsolute && !/^\/(?!\/)/.test(address)) {
      throw new TypeError(
        "The url must be like http://127.0.0.1:7437, with no password, or a path on the page's host.",
      );
    }
    const [, root = "", session, events] = /^(.*?)(\/factory-sessions\/[^/]+)?(\/events)?\/*$/s.exec(address) ?? [];
    this.#root = root;
    this.session = session ?? (events ? "" : DEFAULT_SESSION);
    this.#mayBeAtRoot = !session && !events;
    // As in the link that `serve` prints. A `+` in it stays one.
    const bearer = (token ?? new URLSearchParams(fragment?.replaceAll("+", "%2B")).get("token") ?? "").trim();
    if (/[^!-~]/.test(bearer)) throw new TypeError("The token may hold only visible ASCII characters.");
    this.hasToken = bearer !== "";
    this.#headers = this.hasToken ? { Authorization: `Bearer ${bearer}` } : {};
  }

  /** For messages and locks. It holds no token. */
  get name(): string {
    return this.#root || "/";
  }

  /** Whether there was another place to look for the session. */
  tryRoot(): boolean {
    if (!this.#mayBeAtRoot) return false;
    this.session = this.session === "" ? DEFAULT_SESSION : "";
    return true;
  }

  keepSession(): void {
    this.#mayBeAtRoot = false;
  }

  /** @throws Refusal for any answer but a success. */
  async request(path: string, init: RequestInit & { headers: Record<string, string> }): Promise<Response> {
    const headers = { ...this.#headers, ...init.headers };
    const response = await fetch(this.#root + path, { ...init, cache: "no-store", headers });
    if (response.ok) return response;
    const body: unknown = await response.json().catch(() => undefined);
    const message = isObject(body) && typeof body.message === "string" && body.message;
    throw new Refusal(response.status, message || `The server answered ${response.status}.`);
  }

  async json<Answer>(method: string, path: string, body: object | undefined, signal: AbortSignal): Promise<Answer> {
    const headers = { Accept: "application/json", ...(body && { "Content-Type": "application/json" }) };
    return (await this.request(path, { method, headers, body: JSON.stringify(body), signal })).json();
  }

  /** The error that ends a connection, or undefined for one that is worth another try. */
  verdictOn(error: unknown): ConnectionError | undefined {
    if (error instanceof ConnectionError) return error;
    if (!(error instanceof Refusal) || error.status >= 500 || [408, 429].includes(error.status)) return undefined;
    if (error.status !== 401) return new ConnectionError("refused", `${this.name} refused: ${error.message}`);
    return this.hasToken
      ? new ConnectionError("wrong-token", "The token is wrong: it is not the one that the server was started with.")
      : new ConnectionError("needs-token", "The server needs its token, and none was given.");
  }
}
