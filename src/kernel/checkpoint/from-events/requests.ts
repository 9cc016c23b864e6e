import { at, known, mix, type Path, quote } from "../../../common";
import {
  authoredTags,
  type FactoryEvent,
  type FactoryEventWork,
  type Firing,
  NO_PLACE,
  SCHEDULE_TAG,
  type Token,
  traceOf,
} from "../../../events";
import {
  type BatchPlan,
  type ControllerSchedule,
  type PlannedRelation,
  type Submission,
  type SubmissionReading,
  TIME_WORK_TYPE,
  type TimeSchedule,
} from "../../../model";
import type { Source } from "../../ledger/rows";
import { MOST_WORK_ITEMS } from "../../limits";
import { admitRequest, type Provenance } from "../../rules/admit";
import { checkRequest, ORIGINS, submitScripted } from "../../rules/requests";
import { credit, plan, takeArrivalTurn, timerOrigin } from "../../rules/sources";
import { nextFiringMs, timeToken } from "../../rules/time-work";
import { sourceKey } from "../../timetable";
import type { World } from "../../world";
import { need } from "../checks";
import { elapsedMsOf, placeNamed } from "./names";

type Request = FactoryEvent<"WORK_REQUEST">;

function relationsOf(
  { directory }: World,
  { payload: { works, relations = [] } }: Request,
  lead: Token | undefined,
): PlannedRelation[] {
  const byName = new Map(works.map(({ name }, index) => [name, index]));
  const byId = new Map(works.map(({ workId }, index) => [workId, index]));
  return relations.flatMap(({ type, sourceWorkName, targetWorkName, targetWorkId: id, requiredState }) => {
    // Time Work is on no board, and `admitRequest` makes it the parent again.
    if (type === "SPAWNED_BY" || (lead?.place === NO_PLACE && id === lead.work.workId)) return [];
    const source = byName.get(sourceWorkName);
    const target = id === undefined ? byName.get(targetWorkName) : (byId.get(id) ?? directory.withId(id));
    need(source !== undefined && target !== undefined, `relate known Work, not ${quote(targetWorkName)}`);
    return { type, source, target, requiredState: type === "DEPENDS_ON" ? (requiredState ?? "complete") : undefined };
  });
}

/** Reads requests, and works out who sent each: its Work's luck depends on that, and so does the sender's next turn. */
export class RequestReader {
  #initialCount = 0;

  constructor(
    private readonly world: World,
    private readonly startEpochMs: number,
  ) {}

  /** Moves the clock. A source whose turn passed with no event brought nothing. */
  passTime(toMs: number): void {
    const { counters, timetable } = this.world;
    for (let source = timetable.next(); source && source.dueMs < toMs; source = timetable.next()) {
      counters.nowMs = Math.max(counters.nowMs, source.dueMs);
      if (source.kind === "arrival") this.#passArrival(source);
      else this.#advance(source, source.count);
    }
    counters.nowMs = Math.max(counters.nowMs, toMs);
  }

  /** One that no dispatch sent. */
  read(request: Request): void {
    const { world } = this;
    const { works = [] } = request.payload;
    if (works.length === 0) return;
    if (works[0]?.workTypeName === TIME_WORK_TYPE) {
      for (const work of works) this.#fire(work);
      return;
    }
    if (this.#readInitial(request) || this.#readTimed(request) || this.#readArrival(request)) return;
    world.counters.submittedWork += this.admit(request, {
      origin: mix(ORIGINS.host, world.counters.hostSubmissions++),
    }).length;
  }

  /** `scripted` is the scenario's own plan of it, which has the labels that events leave out. */
  admit(request: Request, provenance: Provenance, scripted?: BatchPlan): Token[] {
    const { world } = this;
    const { ids } = world.model;
    const { requestId } = request.context;
    const isCounted = requestId === ids.of("request", world.counters.requests);
    const items = request.payload.works.map((work, index) => ({
      name: work.name,
      place: placeNamed(world, work.workTypeName, work.state?.name),
      payload: work.payload,
      content: work.content,
      tags: authoredTags(work),
      workId: isCounted && work.workId === ids.of("work", world.counters.slots + index) ? undefined : work.workId,
      traceId: traceOf(work),
      parentLabel: scripted?.items[index]?.parentLabel,
    }));
    const batch = { isHosted: true, requestId: isCounted ? undefined : requestId, traceId: undefined, items };
    return admitRequest(
      world,
      { ...batch, relations: relationsOf(world, request, provenance.emitter?.lead) },
      provenance,
    );
  }

  /** Keeps why the board did not take a batch of the scenario's, if that can still be told. */
  noteRefusal(reading: SubmissionReading<Submission>, path: Path): void {
    if (checkRequest(this.world, reading).issues) submitScripted(this.world, reading, 0, path);
  }

  firingOf(workId: string): Firing | undefined {
    const { firings } = this.world.facts;
    return [...firings.keys()].map((key) => known(firings.get(key))).find(({ token }) => token.work.workId === workId);
  }

  #readInitial(request: Request): boolean {
    const scripted = request.context.tick === 0 && this.world.model.initialBatches[this.#initialCount];
    if (!scripted) return false;
    const origin = mix(ORIGINS.initial, this.#initialCount++);
    this.world.counters.submittedWork += this.admit(request, { origin }, scripted).length;
    return true;
  }

  /** At one instant, arrivals come before the host's commands. */
  #readArrival(request: Request): boolean {
    const { world } = this;
    const { works } = request.payload;
    for (let source = this.#dueNow("arrival"); source; source = this.#dueNow("arrival")) {
      const stream = at(world.model.script.arrivals, source.index);
      const scripted = checkRequest(world, { submission: stream.submission(source.count + 1) }).plan;
      if (scripted?.items.length === works.length && works.every(({ name }, n) => name === scripted.items[n]?.name)) {
        this.admit(request, { origin: takeArrivalTurn(this.world, source) }, scripted);
        credit(world, works.length, stream.count <= MOST_WORK_ITEMS);
        return true;
      }
      this.#passArrival(source);
    }
    return false;
  }

  #readTimed(request: Request): boolean {
    const { world } = this;
    const source = this.#dueNow("timer");
    const timer = source?.timer;
    if (!timer || request.payload.works[0]?.tags?.[SCHEDULE_TAG] !== world.station(source.index).name) return false;
    const count = source.count + 1;
    const [token] = this.admit(request, {
      origin: timerOrigin(known(world.board.workAt(timer.controller)).token, source),
      timer: sourceKey("timer", source.index, timer.controller),
    });
    credit(world, 1);
    this.#advance({ ...source, timer: { ...timer, open: timer.open ?? token?.work.slot } }, count);
    return true;
  }

  #fire({ name, workId, tags = {} }: FactoryEventWork): void {
    const { world } = this;
    const station = world.model.net.stations.find(
      (one) => one.schedule?.kind === "time" && one.name === tags[SCHEDULE_TAG],
    )?.index;
    if (station === undefined) return;
    const dueMs = elapsedMsOf(this.startEpochMs, tags["agent_factory.time.due_at"]);
    const expiresMs = elapsedMsOf(this.startEpochMs, tags["agent_factory.time.expires_at"]);
    for (let due = this.#dueNow("arrival"); due; due = this.#dueNow("arrival")) this.#passArrival(due);
    world.gates.addFiring({ station, token: timeToken(world, name, workId), dueMs, expiresMs }, world.counters.nowMs);
    credit(world, 1);
    const source = world.timetable.get(sourceKey("schedule", station));
    if (source) this.#advance(source, source.count + 1);
  }

  /** The first in turn. A schedule is passed over, as another dialect may not have fired it. */
  #dueNow(kind: "arrival" | "timer"): Source | undefined {
    const { timetable, counters } = this.world;
    const passed: Source[] = [];
    let source = timetable.next();
    for (; source && source.dueMs <= counters.nowMs && source.kind !== kind; source = timetable.next()) {
      passed.push(source);
      timetable.stop(source);
    }
    for (const other of passed) timetable.set(other);
    return source && source.dueMs <= counters.nowMs ? source : undefined;
  }

  #passArrival(source: Source): void {
    const { submission, path } = at(this.world.model.script.arrivals, source.index);
    this.noteRefusal({ submission: submission(source.count + 1) }, path);
    takeArrivalTurn(this.world, source);
  }

  /** Plans the next turn of a schedule or a timer. */
  #advance(source: Source, count: number): void {
    const { world } = this;
    const { schedule } = world.station(source.index);
    const dueMs = source.timer
      ? source.dueMs + known((schedule as ControllerSchedule).interval).ms
      : nextFiringMs(world, schedule as TimeSchedule, world.counters.nowMs);
    plan(world, { ...source, count, dueMs });
  }
}
