import { distinctUntilChanged, map, startWith } from "rxjs";
import { quote } from "../common";
import type { Runtime } from "./runtime";

export function lossText(names: readonly string[]): string {
  const list = [...new Set(names)].map((name) => quote(name)).join(", ");
  return `Sensitive arguments are never stored, so this Work went on from a restart or a restore with the server's value, if any, for ${list}. Invoke it again under a new requestId to use your own.`;
}

/** Tells the operator at the start, and after each restore, of Work that no longer runs as it was invoked. */
export function tellOfLostSecrets(runtime: Runtime, notify: (line: string) => void): void {
  const generations$ = runtime.factory$.pipe(
    startWith(undefined),
    map(() => runtime.generation),
    distinctUntilChanged(),
  );
  generations$.subscribe(({ lostSecrets }) => {
    const [first, ...others] = lostSecrets.keys();
    if (first === undefined) return;
    const more = others.length > 0 ? ` and ${others.length} more` : "";
    notify(`The trace ${quote(first)}${more}: ${lossText([...lostSecrets.values()].flat())}`);
  });
}
