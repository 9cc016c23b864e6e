import { NEVER, type Observable, type Subscription, toArray } from "rxjs";
import type { EmulateOptions } from "../run";
import type { Step } from "./step";

/** A run with fewer events leaves little compiled code to keep. */
const LEAST_EVENTS = 10_000;

const place = (state: string): { workType: string; state: string }[] => [{ workType: "task", state }];

let specimen: Subscription | undefined;

/**
 * V8 holds hidden classes weakly. Once the last run has been collected, it drops the kernel's compiled code with them,
 * and the next run pays to compile it again. So the first large run leaves a specimen behind: a run of one Work that
 * stays idle for good, and holds an object of each kind. It has no timer, and nothing of any user's.
 */
export function keepCompiledCode(events: number, emulate: (options: EmulateOptions) => Observable<Step>): void {
  if (specimen || events < LEAST_EVENTS) return;
  specimen = emulate({
    factory: {
      name: "specimen",
      workTypes: [
        {
          name: "task",
          states: [
            { name: "new", type: "INITIAL" },
            { name: "done", type: "TERMINAL" },
          ],
        },
      ],
      workers: [{ name: "crew" }],
      workstations: [{ name: "do", worker: "crew", inputs: place("new"), outputs: place("done") }],
    },
    scenario: { initialSubmissions: [{ name: "one", workType: "task" }] },
    commands$: NEVER,
  })
    .pipe(toArray())
    .subscribe();
}
