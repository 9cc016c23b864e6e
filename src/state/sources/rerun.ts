import { VirtualTimeScheduler } from "rxjs";
import { FactoryEmulatorConfigurationError } from "../../common";
import type { FactoryEvent } from "../../events";
import type { Snapshot } from "../../kernel";
import { type EmulateOptions, emulate } from "../../run";
import type { Tape } from "../history/tape";

function gist({ id, type, context, payload }: FactoryEvent): string {
  const { transitionId, outcome } = payload as Record<string, unknown>;
  return `${id} ${type} ${context.eventTime} ${context.workIds} ${transitionId} ${outcome}`;
}

/**
 * Events do not say why Work waits, but the kernel does. This runs a recording's scenario again, as far as it is
 * asked, and gives the kernel's snapshot after a Step for as long as the events are the recorded ones.
 */
export function rerun(tape: Tape, inputs: EmulateOptions): (index: number) => Snapshot | undefined {
  const scheduler = new VirtualTimeScheduler();
  const snapshots: Snapshot[] = [];
  try {
    const subscription = emulate({ ...inputs, scheduler }).subscribe({
      next({ events, snapshot }) {
        if (events.length === 0) return;
        if (tape.step(snapshots.length)?.events.map(gist).join() === events.map(gist).join()) snapshots.push(snapshot);
        else subscription.unsubscribe();
      },
      // It was recorded under a raised limit. The Steps up to here are still explained.
      error: () => {},
    });
  } catch (error) {
    if (!(error instanceof FactoryEmulatorConfigurationError)) throw error;
  }
  return (index) => {
    scheduler.maxFrames = tape.step(index)?.virtualElapsedMs ?? 0;
    scheduler.flush();
    return snapshots[index];
  };
}
