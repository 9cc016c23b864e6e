import {
  asyncScheduler,
  BehaviorSubject,
  defer,
  distinctUntilChanged,
  EMPTY,
  filter,
  interval,
  map,
  merge,
  type Observable,
  type OperatorFunction,
  Subject,
  share,
  switchMap,
  tap,
} from "rxjs";
import { getOwn } from "../common";
import type { BlockedWork, Snapshot } from "../kernel";
import type { FactoryInput, NamesOf, Scenario, Typed } from "../model";
import type { Step } from "../run";
import { controlsOf } from "./controls";
import { historyOf } from "./history/reader";
import { Playhead } from "./playhead";
import { Projection } from "./projection";
import { Emulation } from "./sources/emulation";
import { Recording } from "./sources/recording";
import { Server } from "./sources/server";
import { isOpen, type Settings, type Source } from "./sources/source";
import { remembered, stateOf, statesByKey } from "./states";
import type {
  IsEqual,
  Player,
  PlayerInputs,
  PlayerOptions,
  PlayerPace,
  PlayerSource,
  PlayerState,
  PlayerStatus,
  Reasons,
  RecordingInputs,
  ServerInputs,
} from "./types";

const DEFAULT_TICK_MS = 100;
const DEFAULT_KEPT_EVENTS = 400_000;

function sourceOf(options: PlayerOptions, settings: Settings, onChange: () => void): Source {
  const given = ["factory", "recording", "url"].filter(
    (key) => getOwn(options as object as Record<string, unknown>, key) !== undefined,
  );
  if (given.length > 1) throw new TypeError(`A player has one source, but was given ${given.join(" and ")}.`);
  if ("recording" in options && given[0] !== "factory" && given[0] !== "url")
    return new Recording(options.recording, settings.speed);
  if ("url" in options && given[0] !== "factory") return new Server(options, settings, onChange);
  const { factory, scenario, sink, retry, limits, policy, from } = options as PlayerInputs;
  return new Emulation({ factory, scenario, sink, retry, limits, policy, from }, settings, onChange);
}

function reasonsOf(snapshot: Snapshot, readCaveat: () => string | undefined): Reasons {
  let byWorkId: Map<string, BlockedWork> | undefined;
  return Object.freeze({
    get byWorkId() {
      byWorkId ??= new Map(snapshot.blocked().map((work) => [work.workId, work]));
      return byWorkId;
    },
    get caveat() {
      return readCaveat();
    },
  });
}

/**
 * An emulation, a recording or a server, with state observables and controls, for a UI. It writes nothing and asks
 * nothing until it gets a subscriber or a control is used, so one that React's strict mode makes and drops, or that is
 * only read while a server renders, leaves no trace. An emulation and a recording are paused at first.
 * @throws FactoryEmulatorConfigurationError or FactoryRecordingError at once, with every problem of the inputs.
 */
export function createPlayer<Factory extends FactoryInput = object, const Given = Scenario>(
  options: PlayerPace & (Typed<PlayerInputs, Factory, Given> | RecordingInputs | ServerInputs),
): Player<NamesOf<Factory>>;
export function createPlayer(options: PlayerOptions): Player {
  const {
    speed,
    maxGapMs,
    tickMs = DEFAULT_TICK_MS,
    clock = asyncScheduler,
    keepEvents = DEFAULT_KEPT_EVENTS,
  } = options;
  if (!(tickMs > 0 && tickMs < 2 ** 31)) throw new RangeError(`tickMs must be a time above 0, but is ${tickMs}.`);
  if (!(keepEvents > 0)) throw new RangeError(`keepEvents must be above 0, but is ${keepEvents}.`);
  const settings = { speed, maxGapMs, clock, keepEvents };
  const source = sourceOf(options, settings, publish);
  const playhead = new Playhead(source, settings, publish);
  const history = historyOf(source);
  const changes = new BehaviorSubject<void>(undefined);
  const steps = new Subject<{ generation: number; step: Step }>();
  const projections: Projection<unknown>[] = [];
  let isDisposed = false;
  // Kept, not read afresh: React asks twice for a value, and must get the same one.
  let positionMs = playhead.atMs;
  let { endMs } = source;
  /** The last Step that `steps$` gave. */
  let told = { generation: 0, index: -1 };
  let rounds = 0;
  let batches = 0;

  function readClock(): void {
    if (isDisposed) return;
    positionMs = playhead.atMs;
    for (const projection of projections) {
      projection.moveTo({ index: playhead.index, atMs: positionMs });
      if (playhead.isAtEnd && !isOpen(source.phase)) projection.finish();
    }
  }

  function tellSteps(): void {
    const { generation } = source;
    if (told.generation !== generation) told = { generation, index: source.branchedAt ?? -1 };
    if (!steps.observed) told.index = Math.max(told.index, playhead.index);
    while (told.index < playhead.index && source.generation === generation && !isDisposed) {
      const step = source.stepAt(++told.index);
      if (step) steps.next({ generation, step });
    }
  }

  /** A change that a subscriber makes waits for the one in hand, so that nobody hears of two in the wrong order. */
  function publish(): void {
    playhead.keepUp();
    if (!isDisposed) endMs = source.endMs;
    readClock();
    if (batches > 0 || ++rounds > 1) return;
    try {
      for (; rounds > 0; rounds--) {
        tellSteps();
        changes.next();
      }
    } finally {
      rounds = 0;
    }
  }

  function batch<Result>(act: () => Result): Result {
    batches++;
    try {
      return act();
    } finally {
      batches--;
      publish();
    }
  }

  function starting<Value>(source$: Observable<Value>): Observable<Value> {
    return defer(() => {
      if (!isDisposed) source.start();
      return source$;
    });
  }

  function readStatus(): PlayerStatus {
    const { generation, speed, error } = source;
    const { isAtEnd, isPlaying, index } = playhead;
    const pastPhase = source.kind === "emulation" && source.stepAt(index)?.status === "idle" ? "idle" : "running";
    const phase = isDisposed ? "disposed" : isAtEnd || source.phase === "error" ? source.phase : pastPhase;
    return Object.freeze({
      generation,
      phase,
      isPlaying: isPlaying && !isDisposed,
      speed,
      error: phase === source.phase ? error : undefined,
    });
  }

  function readSource(): PlayerSource {
    const { isAtEnd } = playhead;
    return Object.freeze({
      kind: source.kind,
      phase: isDisposed ? "disposed" : source.phase,
      isAtEnd,
      ...source.describe(isAtEnd),
    });
  }

  function project<Value>(operator: OperatorFunction<Step, Value>): PlayerState<Value | undefined> {
    const projection = new Projection(operator, source, publish);
    projections.push(projection as Projection<unknown>);
    projection.moveTo({ index: playhead.index, atMs: positionMs });
    readClock();
    return stateOf(projection.followsClock ? moments$ : changes$, () => {
      if (projection.failure) throw projection.failure.error;
      return projection.value;
    });
  }

  const changes$ = starting(changes);
  const ticks$ = changes.pipe(
    map(() => playhead.isPlaying && !isDisposed),
    distinctUntilChanged(),
    switchMap((isPlaying) => (isPlaying ? interval(tickMs, clock) : EMPTY)),
    tap(readClock),
    share(),
  );
  const moments$ = merge(changes$.pipe(tap(readClock)), ticks$);
  const readSnapshot = (): Snapshot => source.snapshotAt(playhead.index);
  const readReasons = remembered(
    readSnapshot,
    (snapshot) => {
      const { index } = playhead;
      return reasonsOf(snapshot, () => source.caveatAt(index));
    },
    Object.is,
  );
  const select = <Value>(pick: (snapshot: Snapshot) => Value, isEqual?: IsEqual<Value>): PlayerState<Value> =>
    stateOf(changes$, remembered(readSnapshot, pick, isEqual));
  const selectByKey: Player["selectByKey"] = (pick, isEqual) =>
    statesByKey(changes$, (key) => remembered(readSnapshot, (snapshot) => pick(snapshot, key), isEqual));
  const isSameJson = (before: unknown, after: unknown): boolean => JSON.stringify(before) === JSON.stringify(after);

  return {
    snapshot$: stateOf(changes$, readSnapshot),
    status$: stateOf(
      changes$,
      remembered(readStatus, (status) => status),
    ),
    clock$: stateOf(moments$, () => positionMs),
    dispatches$: select((snapshot) => snapshot.dispatches()),
    factory$: stateOf(changes$, () => source.tape.factoryAt(playhead.index)),
    source$: stateOf(
      changes$,
      remembered(readSource, (value) => value, isSameJson),
    ),
    history$: stateOf(merge(history.slices$, changes$), () => history.read(endMs)),
    reasons$: stateOf(changes$, readReasons),
    // It falls silent on a reset, even for a subscriber whose turn at a Step had yet to come.
    steps$: starting(steps).pipe(
      filter(({ generation }) => generation === source.generation),
      map(({ step }) => step),
    ),
    work$: selectByKey((snapshot, workId: string) => snapshot.work(workId)),
    count$: selectByKey(({ counts }, place: string) => getOwn(counts, place) ?? 0),
    pool$: selectByKey(({ pools }, name: string) => getOwn(pools, name)),
    select,
    selectByKey,
    project,
    ...controlsOf({ source, playhead, isDisposed: () => isDisposed, batch, publish }),
    dispose() {
      if (isDisposed) return;
      readClock();
      if (playhead.isAtEnd) for (const projection of projections) projection.finish();
      isDisposed = true;
      playhead.pause();
      source.dispose();
      for (const projection of projections) projection.stop();
      steps.complete();
      publish();
    },
  };
}
