import { addTo } from "../../common";
import { authoredTags, type FactoryEventRelation, type FactoryEventWork, traceOf } from "../../events";
import type { FactoryEmulatorSubmissionBatch, HostedBatch, HostedRelation, Net } from "../../model";
import type { ObservedSubmission, WorkRequest } from "./observe";
import { statedState } from "./spawn";

export interface TimedBatch {
  readonly atMs: number;
  readonly batch: HostedBatch | FactoryEmulatorSubmissionBatch;
}

const LONGEST_PLAIN_NAME = 256;

const worksOf = ({ payload }: WorkRequest): readonly FactoryEventWork[] => payload.works ?? [];

function detailsOf(work: FactoryEventWork, net: Net | undefined): { state?: string; tags?: Record<string, string> } {
  const tags = Object.entries(authoredTags(work) ?? {}).filter(([key]) => !key.startsWith("agent_factory."));
  return { ...statedState(work, net), ...(tags.length > 0 && { tags: Object.fromEntries(tags) }) };
}

/** Turns one recording's requests into batches that keep what a run can tell apart: names, tags, traces and relations. */
export class SubmissionFitter {
  /** Dependencies on Work that the run itself made, which no scenario can name beforehand. */
  lostRelations = 0;
  readonly #net: Net | undefined;
  readonly #prefix: string;
  readonly #requestOf = new Map<string, WorkRequest>();
  readonly #byTrace = new Map<string, FactoryEventWork[]>();
  readonly #traces = new Map<string, string>();
  /** The ids given to Work on which a later batch depends. */
  readonly #targets = new Map<string | undefined, string>();

  /** `prefix` keeps this recording's ids apart from the others'. */
  constructor(submissions: readonly ObservedSubmission[], prefix: string, net: Net | undefined) {
    this.#net = net;
    this.#prefix = prefix;
    for (const { request } of submissions) {
      for (const { targetWorkId = "" } of request.payload.relations ?? []) {
        if (this.#requestOf.has(targetWorkId)) this.#alias(this.#targets, targetWorkId, "target");
      }
      for (const work of worksOf(request)) {
        this.#requestOf.set(work.workId, request);
        addTo(this.#byTrace, traceOf(work), work);
      }
    }
  }

  /** The plain form where that says it all, and else the hosted one. */
  batchOf(request: WorkRequest): TimedBatch["batch"] {
    const works = worksOf(request);
    const names = new Set(works.map(({ name }) => name));
    const relations = (request.payload.relations ?? []).flatMap((given) => this.#relationOf(given, request, names));
    const isPlain = (work: FactoryEventWork): boolean =>
      this.#byTrace.get(traceOf(work))?.length === 1 &&
      !this.#targets.has(work.workId) &&
      work.name.length <= LONGEST_PLAIN_NAME;
    const related = relations.length > 0 && { relations };
    if (works.every(isPlain) && relations.every(({ targetWorkId }) => targetWorkId === undefined)) {
      const items = works.map((work) => ({
        name: work.name,
        workType: work.workTypeName,
        ...detailsOf(work, this.#net),
      }));
      return { works: items, ...related };
    }
    const traces = new Set(works.map(traceOf));
    const hasOwnTrace = traces.size === 1 && [...traces].every((id) => this.#byTrace.get(id)?.length === works.length);
    const items = works.map((work) => ({
      name: work.name,
      workTypeName: work.workTypeName,
      ...(this.#targets.has(work.workId) && { workId: this.#targets.get(work.workId) }),
      ...(!hasOwnTrace && { traceId: this.#alias(this.#traces, traceOf(work), "trace") }),
      ...detailsOf(work, this.#net),
    }));
    return { type: "FACTORY_REQUEST_BATCH", works: items, ...related };
  }

  #relationOf(
    { type, sourceWorkName, targetWorkName, targetWorkId, requiredState }: FactoryEventRelation,
    request: WorkRequest,
    names: ReadonlySet<string>,
  ): (HostedRelation & { targetWorkName: string })[] {
    if (type === "SPAWNED_BY") return [];
    const ends = { type, sourceWorkName, targetWorkName };
    const state = type === "DEPENDS_ON" && requiredState && { requiredState };
    const isWithin = targetWorkId ? this.#requestOf.get(targetWorkId) === request : names.has(targetWorkName);
    if (isWithin) return [{ ...ends, ...state }];
    const earlier = this.#targets.get(targetWorkId);
    if (earlier && type === "DEPENDS_ON") return [{ ...ends, targetWorkId: earlier, ...state }];
    this.lostRelations += 1;
    return [];
  }

  #alias(aliases: Map<string | undefined, string>, id: string, kind: string): string {
    const alias = aliases.get(id) ?? `${this.#prefix}${kind}-${aliases.size + 1}`;
    aliases.set(id, alias);
    return alias;
  }
}
