import { useEffectEvent, useLayoutEffect } from "react";

/** Whether the focused element has its own use for a key. */
function isTaken({ key, target }: KeyboardEvent): boolean {
  if (!(target instanceof Element) || key === "Escape") return false;
  if (target.matches("input:not([type=range]), textarea, select")) return true;
  if (key === " ") return target.matches("button, summary");
  return key.startsWith("Arrow") && target.matches("input, .scrolls");
}

/** Shortcuts for the whole page, by `KeyboardEvent.key`. */
export function useKeys(actions: Readonly<Record<string, () => void>>): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    // Some keyboards type brackets with AltGr, which reads as Ctrl and Alt.
    const isBrowsers = event.metaKey || ((event.ctrlKey || event.altKey) && !event.getModifierState("AltGraph"));
    const action = isBrowsers || isTaken(event) ? undefined : actions[event.key];
    if (!action) return;
    if (event.key !== "Escape") event.preventDefault();
    action();
  });
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent): void => onKey(event);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);
}
