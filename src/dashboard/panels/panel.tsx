import { Component, type ReactNode } from "react";

interface PanelProps {
  readonly title: string;
  /** Beside the title. */
  readonly aside?: ReactNode;
  readonly controls?: ReactNode;
  readonly children: ReactNode;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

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

export function Panel({ title, aside, controls, children }: PanelProps): ReactNode {
  return (
    <section className="card" aria-label={title} tabIndex={-1}>
      <div className="row">
        <h2>{title}</h2>
        {aside && <div className="row muted">{aside}</div>}
        {controls && <div className="row push">{controls}</div>}
      </div>
      {children}
    </section>
  );
}
