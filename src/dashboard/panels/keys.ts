import { useLayoutEffect } from "react";
import type { Player } from "../../entries/state";
import { select, transportOf } from "../../react";

/** Whether the focused element has its own use for a key. */
function isTaken({ key, target, defaultPrevented }: KeyboardEvent): boolean {
  if (defaultPrevented) return true;
  if (!(target instanceof Element) || key === "Escape") return false;
  // Where a person submits and decides, a stray key must not move the clock of all the server's clients.
  if (target.matches("input:not([type=range]), textarea, select") || target.closest(".commands")) return true;
  if (key === " ") return target.matches("button, summary");
  return key.startsWith("Arrow") && target.matches(".scrolls, .fe-scrolls");
}

/** Shortcuts for the whole page. The views themselves hear only the keys that are pressed in them. */
export function useKeys(player: Player): void {
  useLayoutEffect(() => {
    const { toggle, back, forward, start, end, slower, faster } = transportOf(player);
    const actions: Readonly<Record<string, () => Promise<void>>> = {
      " ": toggle,
      k: toggle,
      ArrowLeft: back,
      ArrowRight: forward,
      "[": start,
      "]": end,
      "-": slower,
      "+": faster,
      "=": faster,
      "/": async () => document.querySelector<HTMLElement>("[type=search]")?.focus(),
      Escape: async () => select(player, { node: undefined, workId: undefined }),
    };
    function onKey(event: KeyboardEvent): void {
      // Some keyboards type brackets with AltGr, which reads as Ctrl and Alt.
      const isBrowsers = event.metaKey || ((event.ctrlKey || event.altKey) && !event.getModifierState("AltGraph"));
      const action = isBrowsers || isTaken(event) ? undefined : actions[event.key];
      if (!action) return;
      if (event.key !== "Escape") event.preventDefault();
      // The controls already show why a source cannot obey.
      if (!event.repeat || action !== toggle) action().catch(() => {});
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, [player]);
}
