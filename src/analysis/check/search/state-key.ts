import { at, getOrAdd } from "../../../common";
import type { Token } from "../../../events";
import type { RunState } from "../../../kernel";
import {
  type Constraint,
  countOf,
  type Model,
  type Place,
  type Station,
  scheduledName,
  type WorkType,
} from "../../../model";
import { breakersOf } from "../breakers";
import type { Flow } from "../flow";
import { allEmitted, emitsOwnNames, hasFixedIds, holdsUpYounger, joinsStrangers } from "./contact";
import { itemsIn, relationsIn, requestsOf } from "./given-work";
import { type Outlook, outlookFrom, tripsLikeFailure } from "./outlook";
import type { Setup } from "./setups";
import type { Reductions, State } from "./state";

const RENAMED = [".Name", ".TraceID", ".RequestID", ".WorkID", ".ParentID"];

function textsIn(value: unknown): Set<string> {
  const texts = new Set<string>();
  JSON.stringify(value, (_, part: unknown) => {
    if (typeof part === "string") texts.add(part).add(`trace-${part}`);
    return part;
  });
  return texts;
}

/** Whether a relation in one of the batches may name a Work. `{lead}` in a name from outside its batch may be any text. */
function targetTest(batches: readonly unknown[]): (token: Token) => boolean {
  const targets = batches.flatMap((batch) => {
    const own = new Set(itemsIn(batch).flatMap(({ name, workId }) => [name, workId]));
    return relationsIn(batch)
      .map(({ targetWorkName, targetWorkId }) => targetWorkName ?? targetWorkId)
      .filter((target) => !own.has(target));
  });
  const exact = new Set(targets);
  const patterns = [...exact].map((target) => String(target).split("{lead}")).filter((parts) => parts.length > 1);
  const fits = (text: string): boolean =>
    exact.has(text) || patterns.some((parts) => text.startsWith(at(parts, 0)) && text.endsWith(parts.at(-1) ?? ""));
  return ({ work }) => fits(work.name) || fits(work.workId);
}

/** How many of `values` are less. */
function rankIn(values: readonly number[], value: number): number {
  let rank = 0;
  for (const other of values) if (other < value) rank++;
  return rank;
}

/** Gives states one key if they have the same futures, but for ids, names and the clock. */
export class StateKeys {
  private readonly outlooks: (Outlook | undefined)[] = [];
  private readonly forgetsFailures: readonly boolean[];
  private readonly comparisons: readonly Extract<Constraint, { kind: "equal" }>[];
  private readonly ruleTests: readonly ((token: Token) => boolean)[];
  /** The types of parents whose children a guard counts, and of those that take turns by age. */
  private readonly parentTypes: ReadonlySet<WorkType>;
  private readonly agedTypes: ReadonlySet<WorkType>;
  private readonly hasJoins: boolean;
  private readonly joinsStrangers: boolean;
  private readonly hasFixedIds: boolean;
  /** The names and traces that later Work may bring again, so that they cannot be renamed; undefined for all. */
  private readonly fixedTexts: ReadonlySet<string> | undefined;
  /** Whether later Work may depend on this one, even once it has finished. */
  private readonly isTarget: (token: Token) => boolean;

  /** `model` has the setup's rules, and `searched` those that the search runs under. */
  constructor(
    setup: Setup,
    model: Model,
    searched: Model,
    private readonly flow: Flow,
    private readonly reductions: Reductions,
  ) {
    const { stations } = flow.net;
    const counted = new Set(breakersOf(flow.net).flatMap((breaker) => breaker.counted));
    this.forgetsFailures = stations.map(
      (one) => reductions.retries && !counted.has(one) && tripsLikeFailure(one, flow),
    );
    const equalities = stations.flatMap(({ constraints }) => constraints.filter((one) => one.kind === "equal"));
    this.comparisons = [...new Map(equalities.map((one) => [one.field, one])).values()];
    this.ruleTests = searched.script.stationRules.flat().flatMap(({ fits }) => fits ?? []);
    const parentsAt = (some: readonly Station[]): Set<WorkType> =>
      new Set(
        some.flatMap(({ constraints, inputs }) =>
          constraints.flatMap((one) =>
            one.kind === "filter" && one.reads === "children" ? at(inputs, one.slot).workType : [],
          ),
        ),
      );
    this.parentTypes = parentsAt(stations);
    this.agedTypes = parentsAt(stations.filter(holdsUpYounger));
    const hasOwnNames = emitsOwnNames(model);
    const later = [...allEmitted(model), ...setup.queues.flat(2)];
    this.isTarget = targetTest(later);
    this.hasJoins =
      this.parentTypes.size > 0 ||
      stations.some(({ inputs, cleanUps }) => inputs.length > 1 || cleanUps.size > 0) ||
      later.some((one) => relationsIn(one).length > 0);
    this.joinsStrangers = stations.some((station) => joinsStrangers(station, [".Name"]));
    this.hasFixedIds = allEmitted(model).some(hasFixedIds);
    const scheduled = stations.flatMap(({ name, schedule }) => (schedule ? scheduledName(name, schedule) : []));
    const given = setup.workIs === "made up" ? [] : setup.queues.length > 0 ? requestsOf(setup) : [];
    this.fixedTexts = hasOwnNames ? textsIn([scheduled, given]) : undefined;
  }

  /** The board without what can no longer matter. */
  pruned(board: RunState): readonly Token[] {
    if (!this.reductions.finishedWork) return board.works;
    const needed = new Set<number>();
    const parents = new Set<number | undefined>();
    for (const { work, place } of board.works) {
      if (this.outlookOf(place).isInert) continue;
      needed.add(work.slot);
      for (const { id } of work.dependsOn ?? []) needed.add(id);
      if (this.parentTypes.has(this.placeAt(place).workType)) parents.add(work.slot);
    }
    const isKept = (token: Token): boolean =>
      needed.has(token.work.slot) || parents.has(token.work.parent?.slot) || this.isTarget(token);
    return board.works.filter(isKept);
  }

  /** With `marked`, the Work in that slot is told from all that is like it. */
  keyOf({ board, phase, endedEntry, delivered, uses }: State, marked?: number): string {
    const { works, dispatches, facts, counters } = board;
    const holders = new Map<number, RunState["dispatches"][number]>();
    for (const dispatch of dispatches) for (const { work } of dispatch.inputs) holders.set(work.slot, dispatch);
    const numbers = new Map<unknown, number>();
    const renamed = (value: unknown): number => getOrAdd(numbers, value, () => numbers.size);
    const text = (value: string | undefined, kind: string): string | number =>
      value === undefined ||
      (kind === ".Name"
        ? (this.fixedTexts?.has(value) ?? true)
        : !RENAMED.includes(kind) || this.fixedTexts?.has(value) || this.hasFixedIds)
        ? `${JSON.stringify(value)}`
        : renamed(kind + value);

    const competing = works.filter(({ place }) => this.outlookOf(place).competes);
    const waiting = competing.filter(({ work }) => !holders.has(work.slot));
    // In an instant that is not over, more Work may come to share its time.
    const now = phase === "resting" ? [] : [counters.nowMs];
    const firstTimes = [...now, ...competing.flatMap(({ firstDoneMs }) => firstDoneMs ?? [])];
    const queuedTimes = [...now, ...waiting.map(({ queuedMs }) => queuedMs)];
    const mark = (ms: number | undefined, times: readonly number[]): string =>
      ms === undefined ? "" : ms === now[0] ? "n" : `${rankIn(times, ms)}`;
    const leads = dispatches.map(({ inputs }) => at(inputs, 0)).filter((lead) => this.competes(lead));
    const leadEntries = leads.map(({ entry }) => entry);
    // Dispatches that end together do so in the order of their leads, and any Work that waits may become one.
    const entries = [...leadEntries, ...waiting.map(({ entry }) => entry)];

    const rows = works.map((token) => {
      const { work, place, entry } = token;
      const { isInert, competes, counted } = this.outlookOf(place);
      const { workType } = this.placeAt(place);
      const holder = holders.get(work.slot);
      let own = `${place}${work.slot === marked ? "!" : ""}`;
      if (holder) own += `h${holder.station}.${holder.inputs.findIndex((input) => input.work.slot === work.slot)}`;
      for (const [station, most] of counted) own += `v${Math.min(most, countOf(token.visits, station))}`;
      for (let index = 0; !isInert && index < token.failures.length; index += 2) {
        const station = at(token.failures, index);
        const count = Math.min(at(token.failures, index + 1), at(this.flow.net.stations, station).maxRetries);
        if (!this.forgetsFailures[station]) own += `f${station}.${count}`;
      }
      for (const fits of isInert ? [] : this.ruleTests) own += fits(token) ? "y" : "x";
      if (competes) own += `d${mark(token.firstDoneMs, firstTimes)}`;
      if (competes && !holder) own += `q${mark(token.queuedMs, queuedTimes)}e${rankIn(entries, entry)}`;
      if (!isInert && this.agedTypes.has(workType)) {
        const elders = works.filter(
          (other) =>
            other.work.slot < work.slot &&
            !this.outlookOf(other.place).isInert &&
            this.placeAt(other.place).workType === workType,
        );
        own += `a${elders.length}`;
      }
      if (holder && leads.includes(at(holder.inputs, 0))) own += `l${rankIn(leadEntries, at(holder.inputs, 0).entry)}`;
      return { token, own, isInert, holder };
    });
    rows.sort((a, b) => (a.own < b.own ? -1 : a.own > b.own ? 1 : a.token.work.rootSlot - b.token.work.rootSlot));

    let key = `${phase[0]}${delivered}`;
    if (phase === "changing") key += `<${rankIn(leadEntries, endedEntry + 0.5)}${endedEntry === Infinity}`;
    for (const { token } of rows) renamed(token.work.slot);
    const families = new Map(facts.families);
    for (const { token, own, isInert, holder } of rows) {
      const { work } = token;
      key += `|${own}`;
      if (holder && this.hasJoins) key += `H${renamed(holder)}`;
      if (this.hasJoins && work.parent) key += `P${renamed(work.parent.slot)}${work.isAdmitted ? "+" : ""}`;
      if (isInert) {
        if (this.isTarget(token)) key += JSON.stringify(work.name);
        continue;
      }
      if (this.hasJoins) key += `N${text(work.name, ".Name")}T${text(work.traceId, ".TraceID")}`;
      if (this.joinsStrangers || Object.keys(uses).length > 0) key += `R${renamed(work.rootSlot)}`;
      for (const one of this.comparisons) key += `=${text(one.keyOf(token, at(one.slots, 0)), one.field)}`;
      for (const { id, requiredState } of work.dependsOn ?? [])
        key += `D${renamed(id)}${JSON.stringify(requiredState)}`;
      const family = families.get(`${work.slot}`);
      if (family && this.parentTypes.has(this.placeAt(token.place).workType)) key += `C${family.admitted}`;
      if (family?.latestNamesake !== undefined) key += `L${renamed(family.latestNamesake)}`;
      for (const [name, tally] of facts.markers)
        if (name.startsWith(`${work.slot}:`)) key += `M${name.split(":")[1]}.${tally}`;
    }
    const ofDispatches = dispatches.map((one) => {
      const lead = at(one.inputs, 0);
      const isSource = lead.place < 0;
      return `${isSource ? `s${rankIn(leadEntries, lead.entry)}` : renamed(lead.work.slot)}.${one.station}.${one.rule}.${one.marker}`;
    });
    const timers = facts.sources.flatMap(([, { index, timer }]) => {
      const schedule = this.flow.net.stations[index]?.schedule;
      const isCounted = schedule?.kind === "controller" && schedule.maxConsecutiveFailures !== undefined;
      return timer
        ? `${index}.${renamed(timer.controller)}.${timer.open === undefined ? "" : renamed(timer.open)}.${isCounted && timer.failures}`
        : [];
    });
    const cursors = Object.entries(uses).flatMap(([cursor, spent]) => {
      const [rule, ...slots] = cursor.split(" ").map(Number);
      for (const { work } of works) if (work.parent) renamed(work.parent.slot);
      return slots.every((slot) => numbers.has(slot)) ? `${rule}.${slots.map(renamed)}.${spent.join("+")}` : [];
    });
    const ids = this.hasFixedIds ? [...facts.requestIds, ...facts.namedIds].map(([id]) => JSON.stringify(id)) : [];
    const lists = [ofDispatches, timers, cursors, facts.pauses.map(([throttle]) => throttle), ids];
    return `${key}#${lists.map((list) => list.sort()).join("#")}`;
  }

  /** Whether it can matter when a dispatch with this first input ends, among others that end in one instant. */
  competes({ place }: Token): boolean {
    return place < 0 || this.outlookOf(place).competes;
  }

  private placeAt(index: number): Place {
    return at(this.flow.net.places, index);
  }

  private outlookOf(index: number): Outlook {
    this.outlooks[index] ??= outlookFrom(this.placeAt(index), this.flow, this.reductions.order);
    return this.outlooks[index];
  }
}
