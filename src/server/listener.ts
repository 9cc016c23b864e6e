import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { FactoryEmulatorConfigurationError } from "../common";
import { systemCause, systemCode } from "../files";
import { DEFAULT_HOST, hostnameOf, type ServeOptions } from "./options";

/** For answers that are under way when the server closes. */
const CLOSING_GRACE_MS = 1_000;
const CAUSES = new Map([
  ["EADDRINUSE", "another program has that port. Choose another, or 0 for a free one"],
  ["EADDRNOTAVAIL", "this machine has no such address"],
  ["ENOTFOUND", "there is no such host"],
]);

/** The port, and the connections to it. */
export class Listener {
  /** Keep-alive probes find a client that has vanished from a quiet stream. */
  readonly server = createServer({ keepAlive: true, keepAliveInitialDelay: 30_000 });
  #unanswered = 0;

  get port(): number {
    return (this.server.address() as AddressInfo).port;
  }

  get url(): string {
    const { address } = this.server.address() as AddressInfo;
    const reachable = address === "0.0.0.0" ? DEFAULT_HOST : address === "::" ? "::1" : address;
    return `http://${hostnameOf(reachable)}:${this.port}`;
  }

  async listen({ port = 0, host = DEFAULT_HOST }: ServeOptions): Promise<void> {
    this.server.on("request", (_, response) => {
      this.#unanswered++;
      response.once("close", () => {
        this.#unanswered--;
        this.#hangUpIfDone();
      });
    });
    try {
      await once(this.server.listen(port, host.replace(/^\[(.*)\]$/, "$1")), "listening");
    } catch (error) {
      const code = systemCode(error) ?? "";
      const message = `Cannot listen on ${hostnameOf(host)}:${port}: ${CAUSES.get(code) ?? systemCause(error)}.`;
      const path = [code === "EADDRINUSE" || code === "EACCES" ? "port" : "host"];
      throw new FactoryEmulatorConfigurationError([{ code: "cannot_listen", path, message }]);
    }
  }

  async close(): Promise<void> {
    const closed = once(this.server, "close");
    // Before Node 20.10 this returns nothing.
    this.server.close();
    const deadline = setTimeout(() => this.server.closeAllConnections(), CLOSING_GRACE_MS);
    this.#hangUpIfDone();
    await closed;
    clearTimeout(deadline);
  }

  /** Node itself would wait for a connection that a client has opened ahead of need. */
  #hangUpIfDone(): void {
    if (!this.server.listening && this.#unanswered === 0) this.server.closeAllConnections();
  }
}
