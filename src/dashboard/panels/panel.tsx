import { Component, type ReactNode } from "react";
import { flushSync } from "react-dom";
import type { Player } from "../../entries/state";
import { messageOf, select } from "../../react";

/** A recording may hold anything. What one part cannot show must not blank the others. */
export class Contained extends Component<{ name: string; children: ReactNode }, { failure?: string }> {
  override state: { failure?: string } = {};

  static getDerivedStateFromError(error: unknown): { failure: string } {
    return { failure: messageOf(error) };
  }

  override render(): ReactNode {
    if (this.state.failure === undefined) return this.props.children;
    return (
      <p className="notice bad" role="alert">
        The {this.props.name} cannot be shown: {this.state.failure}
      </p>
    );
  }
}

/** Scrolls to a panel, and takes the keyboard there. */
export function revealPanel(title: string): void {
  const panel = document.querySelector<HTMLElement>(`section[aria-label="${title}"]`);
  panel?.focus({ preventScroll: true });
  panel?.scrollIntoView();
}

/** Opens a Work's history, and goes there. */
export function followWork(player: Player, workId: string): void {
  flushSync(() => select(player, { workId }));
  revealPanel("History");
}
