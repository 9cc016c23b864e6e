import { at, getOwn, type Mutable, oncePer } from "../../common";
import { type FactoryEvent, type FactoryEventWork, type Outline, type Token, worksIn } from "../../events";
import type { BoardWork } from "../../kernel";

/** For Work whose state neither the events nor their Factory tell. It is counted in no place. */
export const UNKNOWN_STATE = "unknown";

const NO_VISITS: BoardWork["visits"] = Object.freeze({});
const FEW = 8;

const worksById = oncePer((event: FactoryEvent) => new Map(worksIn(event).map((work) => [work.workId, work])));

function shownIn(event: FactoryEvent, workId: string): FactoryEventWork | undefined {
  const works = worksIn(event);
  return works.length > FEW ? worksById(event).get(workId) : works.find((work) => work.workId === workId);
}

/** What a request says of the ties of its Work, by the Work's name. */
const tiesIn = oncePer(({ payload }: FactoryEvent<"WORK_REQUEST">) => {
  const ids = new Map(payload.works?.map(({ name, workId }) => [name, workId]));
  const ties = new Map<string, { parentWorkId?: string; dependsOn?: NonNullable<BoardWork["dependsOn"]>[number][] }>();
  for (const { type, sourceWorkName, targetWorkName: name, targetWorkId, requiredState } of payload.relations ?? []) {
    const workId = targetWorkId ?? ids.get(name) ?? name;
    const own = ties.get(sourceWorkName) ?? {};
    ties.set(sourceWorkName, own);
    if (type === "PARENT_CHILD") own.parentWorkId = workId;
    if (type !== "DEPENDS_ON") continue;
    own.dependsOn ??= [];
    own.dependsOn.push({ workId, name, requiredState: requiredState ?? "complete" });
  }
  return ties;
});

/** The visits of a dispatch's outputs: its first input's and those of that one's children, and this visit. */
export function visitsAfter(
  [lead, ...others]: readonly Pick<BoardWork, "workId" | "parentWorkId" | "visits">[],
  workstation: string,
): BoardWork["visits"] {
  let visits = lead?.visits ?? NO_VISITS;
  for (const child of others.filter(({ parentWorkId }) => parentWorkId === lead?.workId)) {
    const more = Object.entries(child.visits).filter(([station, count]) => count > (getOwn(visits, station) ?? 0));
    visits = { ...visits, ...Object.fromEntries(more) };
  }
  return Object.freeze({ ...visits, [workstation]: (getOwn(visits, workstation) ?? 0) + 1 });
}

/** The dispatch whose end an event is. */
export interface Maker {
  /** Its first input, which may be a schedule's time Work. */
  readonly lead: Pick<BoardWork, "workId" | "rootWorkId"> | undefined;
  readonly visits: BoardWork["visits"];
}

/** A Work as a snapshot shows it, once `event` has put it into a place. */
export function enteredWork(
  { places }: Outline,
  token: Token,
  event: FactoryEvent,
  before: BoardWork | undefined,
  maker: Maker | undefined,
): BoardWork {
  const { workId, name } = token.work;
  const { workType, state, type } = at(places, token.place);
  const shown = shownIn(event, workId);
  const isCascade = event.type === "WORK_STATE_CHANGE" && event.payload.source === "cascading-failure";
  const work: Mutable<BoardWork> = {
    workId,
    name,
    workType: workType.name,
    state: state ?? UNKNOWN_STATE,
    stateType: type ?? "PROCESSING",
    requestId: shown?.requestId ?? before?.requestId ?? event.context.requestId ?? "",
    traceId: shown?.traceId ?? before?.traceId ?? "",
    rootWorkId: before?.rootWorkId ?? maker?.lead?.rootWorkId ?? workId,
    visits: (shown || !before ? maker?.visits : undefined) ?? before?.visits ?? NO_VISITS,
    queuedElapsedMs: isCascade && before ? before.queuedElapsedMs : token.queuedMs,
  };
  const isRelated = event.type === "WORK_REQUEST" && event.payload.relations !== undefined;
  const ties =
    before ?? (isRelated ? tiesIn(event).get(name) : { parentWorkId: maker?.lead?.workId, dependsOn: undefined });
  const { payload, tags } = shown ?? before ?? {};
  if (ties?.parentWorkId !== undefined) work.parentWorkId = ties.parentWorkId;
  if (ties?.dependsOn) work.dependsOn = ties.dependsOn;
  if (payload !== undefined) work.payload = payload;
  if (tags !== undefined) work.tags = tags;
  return Object.freeze(work);
}
