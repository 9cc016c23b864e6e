import type { ServeOptions } from "../options";
import type { Runtime } from "../runtime";
import { factoryTargets, operatorTarget } from "./target";
import { Webhook } from "./webhook";

/** The operator's webhook, and those of whichever Factory is in force. */
export class Webhooks {
  readonly own: Webhook | undefined;
  readonly #ofFactory = new Map<string | undefined, Webhook>();
  readonly #notify: (line: string) => void;
  #declared: string | undefined;

  constructor(
    private readonly options: ServeOptions,
    private readonly runtime: Runtime,
  ) {
    this.#notify = options.onNotice ?? console.warn;
    this.own = options.webhook && new Webhook(operatorTarget(options.webhook), runtime, this.#notify);
    this.#follow();
    runtime.factory$.subscribe(() => this.#follow());
  }

  async close(): Promise<void> {
    await Promise.all([this.own, ...this.#ofFactory.values()].map((webhook) => webhook?.close(true)));
  }

  #follow(): void {
    const { webhooks = [] }: { name: string; webhooks?: unknown } = this.runtime.generation.model.net.factory;
    const declared = JSON.stringify(webhooks);
    if (declared === this.#declared) return;
    this.#declared = declared;
    const targets = new Map(factoryTargets(webhooks, this.options, this.#notify).map((one) => [one.name, one]));
    for (const [name, webhook] of this.#ofFactory) {
      if (targets.has(name)) continue;
      this.#ofFactory.delete(name);
      void webhook.close(false);
    }
    this.runtime.deliveries.keepOnly(targets);
    for (const [name, target] of targets) {
      const webhook = this.#ofFactory.get(name) ?? new Webhook(target, this.runtime, this.#notify);
      webhook.target = target;
      this.#ofFactory.set(name, webhook);
    }
  }
}
