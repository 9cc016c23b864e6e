import { type FactoryEvent, worksIn } from "../../events";
import type { BoardWork } from "../../kernel";
import { isFinishedType, placeId } from "../../model";
import type { Generation } from "../generation";
import type { Inputs } from "../inputs";
import type { Receipt } from "../work-index";

export interface InvocationResult {
  readonly status: "COMPLETED" | "FAILED" | "TIMED_OUT" | "CANCELED";
  readonly primaryResult?: readonly unknown[] | undefined;
  readonly errorCode?: `INVOCATION_${"BLOCKED" | "PRIMARY_RESULT_UNRESOLVED" | "TIMED_OUT" | "CANCELED"}`;
  readonly message?: string;
}

type Landing = Pick<BoardWork, "workId" | "name" | "workType" | "state" | "stateType" | "payload">;

function asParts(value: unknown): unknown[] | undefined {
  if (value === undefined) return undefined;
  return [typeof value === "string" ? { type: "text", text: value } : { type: "JSON", json: value }];
}

/** Follows the trace of one invocation until its result is known, or can no longer come. */
export class Invocation {
  readonly #workId: string;
  /** All Work of the trace. */
  readonly #workIds = new Set<string>();
  /** The latest output of a dispatch that each Work came from. */
  readonly #outputs = new Map<string, string>();
  #result: InvocationResult | undefined;

  constructor(
    private readonly receipt: Receipt,
    private readonly generation: Generation,
    private readonly inputs: Inputs,
  ) {
    this.#workId = receipt.works[0]?.workId ?? "";
    this.#workIds.add(this.#workId);
  }

  /** For a repeated request, whose trace is already under way. */
  catchUp(): void {
    for (const { workId, traceId } of this.generation.run.step.snapshot.works()) {
      if (traceId === this.receipt.traceId) this.#workIds.add(workId);
    }
  }

  /** The result may be taken onwards by a workstation at once, so it is looked for in the events. */
  see(event: FactoryEvent): void {
    for (const { workId, name, workTypeName, traceId, state, payload } of worksIn(event)) {
      if (traceId !== this.receipt.traceId && !this.#workIds.has(workId)) continue;
      this.#workIds.add(workId);
      if (event.type === "DISPATCH_RESPONSE" && event.payload.output) this.#outputs.set(workId, event.payload.output);
      if (state)
        this.#land({ workId, name, workType: workTypeName, state: state.name, stateType: state.type, payload });
    }
  }

  /** Undefined while the result may yet come. */
  verdict(): InvocationResult | undefined {
    const { run } = this.generation;
    const { snapshot, status } = run.step;
    const works = [...this.#workIds].flatMap((workId) => snapshot.work(workId) ?? []);
    for (const work of works) this.#land(work);
    if (this.#result) return this.#result;
    const submitted = snapshot.work(this.#workId);
    const deciding = this.#explicitReturn ? works : submitted ? [submitted] : [];
    if (deciding.every((work) => this.#isAtRest(work))) {
      return {
        status: "FAILED",
        errorCode: "INVOCATION_PRIMARY_RESULT_UNRESOLVED",
        message: "The invocation's Work ended without the result.",
      };
    }
    if (run.hasEnded) return { status: "CANCELED", errorCode: "INVOCATION_CANCELED", message: "The run has ended." };
    if (status !== "idle" || snapshot.dispatches().length > 0) return undefined;
    const blocked = snapshot.blocked().find(({ workId }) => this.#workIds.has(workId));
    return {
      status: "FAILED",
      errorCode: "INVOCATION_BLOCKED",
      message: `The invocation's Work is stuck. ${blocked?.detail ?? ""}`.trim(),
    };
  }

  get #explicitReturn(): { workTypeName?: string; terminalState?: string; workName?: string } | undefined {
    const { invocationReturn } = this.inputs.model.net.factory;
    return invocationReturn?.policy === "EXPLICIT" ? invocationReturn : undefined;
  }

  #land({ workId, name, workType, state, stateType, payload }: Landing): void {
    const wanted = this.#explicitReturn;
    const isResult = wanted
      ? workType === wanted.workTypeName && state === wanted.terminalState && name === (wanted.workName ?? name)
      : workId === this.#workId && stateType === "TERMINAL";
    if (!isResult) return;
    const primaryResult = asParts(this.#outputs.get(workId) ?? payload) ?? this.generation.index.content.get(workId);
    this.#result ??= { status: "COMPLETED", primaryResult };
  }

  #isAtRest({ workType, state, stateType }: BoardWork): boolean {
    const place = placeId(workType, state);
    const { stations } = this.inputs.model.net;
    return isFinishedType(stateType) && !stations.some(({ inputs }) => inputs.some(({ id }) => id === place));
  }
}
