import { addTo, known } from "../../common";
import type { Places } from "../factory/places";
import { type BatchPlan, planBatch } from "./batch";
import { type Directory, hostedWorkId, type KnownWork } from "./batch-item";
import { type Report, reportUnder } from "./issues";
import type { AnyScenario } from "./scenario";
import type { Submission } from "./submission";

/** The board as the initial batches will make it: their Work takes the slots from 0, in order. */
class PlannedBoard implements Directory {
  readonly plans: BatchPlan[] = [];
  readonly #byName = new Map<string, KnownWork[]>();
  readonly #byId = new Map<string, KnownWork>();
  #indexedPlans = 0;
  #nextSlot = 0;

  named(name: string): readonly KnownWork[] {
    this.#index();
    return this.#byName.get(name) ?? [];
  }

  withId(workId: string): KnownWork | undefined {
    this.#index();
    return this.#byId.get(workId);
  }

  isIdTaken(workId: string): boolean {
    return this.withId(workId) !== undefined;
  }

  /** Only on demand: most batches never look back. */
  #index(): void {
    for (; this.#indexedPlans < this.plans.length; this.#indexedPlans++) {
      const { items, requestId } = known(this.plans[this.#indexedPlans]);
      for (const { name, place, workId = requestId && hostedWorkId(requestId, name) } of items) {
        const slot = this.#nextSlot++;
        if (!place) continue;
        const work = { slot, name, workType: place.workType };
        addTo(this.#byName, name, work);
        if (workId && !this.#byId.has(workId)) this.#byId.set(workId, work);
      }
    }
  }
}

/** The requests that start a run, without those that are empty or repeat a `requestId`. */
export function planInitialBatches(
  { initialSubmissions: given }: AnyScenario,
  places: Places,
  report: Report,
): BatchPlan[] {
  if (given === undefined) return [];
  const isListOfBatches = Array.isArray(given) && given.length > 0 && "works" in given[0];
  const board = new PlannedBoard();
  const requestIds = new Set<string | undefined>();
  for (const [index, submission] of ((isListOfBatches ? given : [given]) as Submission[]).entries()) {
    const requestId = "requestId" in submission ? submission.requestId : undefined;
    if (requestId !== undefined && requestIds.has(requestId)) continue;
    requestIds.add(requestId);
    const path = isListOfBatches ? ["initialSubmissions", index] : ["initialSubmissions"];
    const plan = planBatch(submission, places, board, reportUnder(path, report));
    if (plan.items.length > 0) board.plans.push(plan);
  }
  return board.plans;
}
