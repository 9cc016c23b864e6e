import {
  asyncScheduler,
  BehaviorSubject,
  defer,
  distinctUntilChanged,
  EMPTY,
  interval,
  map,
  merge,
  type Observable,
  type OperatorFunction,
  startWith,
  switchMap,
  tap,
} from "rxjs";
import { abortSink } from "../../operators";
import { getOwn } from "../common";
import type { Command, CommandResult, Snapshot } from "../kernel";
import type { Step } from "../run";
import { PlayerRun } from "./player-run";
import { remembered, stateOf, statesByKey } from "./states";
import type { IsEqual, Player, PlayerInputs, PlayerOptions, PlayerPace, PlayerState, PlayerStatus } from "./types";

const DEFAULT_TICK_MS = 100;

/** A subject whose `next` waits for the one in hand, so that no subscriber hears of two changes in the wrong order. */
class Changes extends BehaviorSubject<void> {
  #rounds = 0;

  override next(): void {
    if (++this.#rounds > 1) return;
    for (; this.#rounds > 0; this.#rounds--) super.next();
  }
}

/**
 * A run with state observables and controls, for a UI. It is paused at first, and writes nothing until it gets a
 * subscriber or a control is used, so one that React's strict mode makes and drops leaves no trace.
 * @throws FactoryEmulatorConfigurationError at once, with every problem of the inputs.
 */
export function createPlayer(options: PlayerOptions): Player {
  const {
    speed,
    maxGapMs,
    tickMs = DEFAULT_TICK_MS,
    clock = asyncScheduler,
    ...firstInputs
  } = options as PlayerInputs & PlayerPace;
  if (!(tickMs > 0 && tickMs < 2 ** 31)) throw new RangeError(`tickMs must be a time above 0, but is ${tickMs}.`);
  const changes = new Changes(undefined);
  let run = new PlayerRun(firstInputs, { speed, maxGapMs, clock }, publish);
  const runs = new BehaviorSubject(run);
  let generation = 0;
  let isStarted = false;
  // Kept, not read afresh: React asks twice for a value, and must get the same one.
  let { positionMs } = run;

  function readClock(): void {
    positionMs = run.positionMs;
  }

  function publish(): void {
    readClock();
    changes.next();
  }

  function start(): void {
    isStarted = true;
    run.start();
  }

  function starting<Value>(source$: Observable<Value>): Observable<Value> {
    return defer(() => {
      start();
      return source$;
    });
  }

  function control(act: () => void): void {
    if (run.phase === "disposed") return;
    start();
    act();
    publish();
  }

  function send(command: Command): Promise<CommandResult> {
    start();
    return run.send(command);
  }

  function replace(inputs: Partial<PlayerInputs>): void {
    if (run.phase === "disposed") return;
    const old = run;
    // A checkpoint belongs to its Factory and scenario.
    const from = "factory" in inputs || "scenario" in inputs ? undefined : old.inputs.from;
    run = new PlayerRun({ ...old.inputs, from, ...inputs }, { speed: old.scheduler.speed, maxGapMs, clock }, publish);
    generation++;
    runs.next(run);
    old.stop();
    if (run.inputs.sink !== old.inputs.sink) release(old);
    if (isStarted) start();
    publish();
  }

  function release({ inputs, isSinkClosed }: PlayerRun): void {
    if (!isSinkClosed) abortSink(inputs.sink);
  }

  function readStatus(): PlayerStatus {
    const { phase, error, scheduler } = run;
    return Object.freeze({ generation, phase, isPlaying: !scheduler.paused, speed: scheduler.speed, error });
  }

  function project<Value>(operator: OperatorFunction<Step, Value>): PlayerState<Value | undefined> {
    const latest = new BehaviorSubject<Value | undefined>(undefined);
    runs.pipe(switchMap(() => run.steps$.pipe(operator, startWith(undefined)))).subscribe({
      next: (value) => latest.next(value),
      error: (error: unknown) => latest.error(error),
    });
    return stateOf(starting(latest), () => latest.getValue());
  }

  const changes$ = starting(changes);
  const ticks$ = changes.pipe(
    map(() => !run.scheduler.paused),
    distinctUntilChanged(),
    switchMap((isPlaying) => (isPlaying ? interval(tickMs, clock) : EMPTY)),
  );
  const readSnapshot = (): Snapshot => run.snapshot;
  const select = <Value>(pick: (snapshot: Snapshot) => Value, isEqual?: IsEqual<Value>): PlayerState<Value> =>
    stateOf(changes$, remembered(readSnapshot, pick, isEqual));
  const selectByKey: Player["selectByKey"] = (pick, isEqual) =>
    statesByKey(changes$, (key) => remembered(readSnapshot, (snapshot) => pick(snapshot, key), isEqual));

  return {
    snapshot$: stateOf(changes$, readSnapshot),
    status$: stateOf(
      changes$,
      remembered(readStatus, (status) => status),
    ),
    clock$: stateOf(merge(changes$, ticks$).pipe(tap(readClock)), () => positionMs),
    dispatches$: select((snapshot) => snapshot.dispatches()),
    steps$: starting(runs.pipe(switchMap(() => run.steps$))),
    work$: selectByKey((snapshot, workId: string) => snapshot.work(workId)),
    count$: selectByKey(({ counts }, place: string) => getOwn(counts, place) ?? 0),
    pool$: selectByKey(({ pools }, name: string) => getOwn(pools, name)),
    select,
    selectByKey,
    project,
    play: () => control(() => run.play()),
    pause: () => control(() => run.scheduler.pause()),
    setSpeed: (next: number) =>
      control(() => {
        run.scheduler.speed = next;
      }),
    step: () => control(() => run.step()),
    submit: (submission: Parameters<Player["submit"]>[0]) => send({ type: "submit", submission }),
    move: (request: Parameters<Player["move"]>[0]) => send({ ...request, type: "move" }),
    decide: (decision: Parameters<Player["decide"]>[0]) => send({ ...decision, type: "decide" }),
    reset: () => replace({}),
    replace,
    dispose() {
      const isFirstCall = run.phase !== "disposed";
      run.stop();
      if (isFirstCall) release(run);
      runs.complete();
      publish();
    },
  } as Partial<Record<keyof Player, unknown>> as Player;
}
