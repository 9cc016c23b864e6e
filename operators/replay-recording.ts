import { defer, EMPTY, from, identity, type Observable, type SchedulerLike } from "rxjs";
import { type Agenda, drive } from "../schedulers";
import { at } from "../src/common";
import { EventClock, type FactoryEvent, type FactoryRecording } from "../src/events";
import type { FactoryDefinition } from "../src/model";

/** The events of one tick and one instant. In the emulator's own recordings, those of one Step. */
export interface ReplayStep {
  readonly tick: number;
  /** Since the recording's first event. */
  readonly virtualElapsedMs: number;
  readonly events: readonly FactoryEvent[];
  /** The recording's, for projections of events that do not carry it. */
  readonly factory?: FactoryDefinition;
}

export interface ReplayOptions {
  /** One of its milliseconds is one recorded millisecond. Without one, all is emitted on subscription. */
  scheduler?: SchedulerLike | undefined;
}

/** Bare events will do, as `{ events }`. */
type Replayed = Partial<FactoryRecording> & Pick<FactoryRecording, "events">;

/** Groups events by tick and instant. Those of a live stream go on from the clock and the tick of the ones before. */
export function groupedSteps({ events, factory }: Replayed, clock = new EventClock(), fromTick = 0): ReplayStep[] {
  const steps: (ReplayStep & { events: FactoryEvent[] })[] = [];
  for (const event of events) {
    clock.advance(event);
    const last = steps.at(-1);
    // A hosted attempt's event carries the earlier tick of its dispatch.
    const tick = Math.max(event.context.tick ?? 0, last?.tick ?? fromTick);
    if (last?.tick === tick && last.virtualElapsedMs === clock.elapsedMs) last.events.push(event);
    else steps.push({ tick, virtualElapsedMs: clock.elapsedMs, events: [event], ...(factory && { factory }) });
  }
  return steps;
}

function agendaOf(steps: readonly ReplayStep[]): Agenda<ReplayStep> {
  let next = 0;
  return {
    startMs: 0,
    nextMs: () => steps[next]?.virtualElapsedMs ?? Infinity,
    take: () => at(steps, next++),
    isDone: () => next === steps.length,
    watch: () => EMPTY,
  };
}

/**
 * Emits a recording's events in batches, each at its recorded time. It is cold: each subscription starts from the top.
 *
 * ```text
 * recorded  a at 10:00:00.000, b and c at .003, d at .005
 * replay    x--y-(z|)    x: [a]    y: [b, c]    z: [d]
 * ```
 *
 * Hazard: a hosted run can sit idle for hours. A `PlaybackScheduler` with `maxGapMs` skips those waits.
 */
export function replayRecording(recording: Replayed, { scheduler }: ReplayOptions = {}): Observable<ReplayStep> {
  return defer(() => {
    const steps = groupedSteps(recording);
    return scheduler ? drive(agendaOf(steps), scheduler, identity) : from(steps);
  });
}
