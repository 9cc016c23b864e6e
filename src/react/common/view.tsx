import type { ReactNode } from "react";
import type { Player } from "../../entries/state";
import styles from "../views.css?raw";

export interface ViewProps {
  readonly player: Player;
}

interface FrameProps {
  readonly title: string;
  readonly isTitleHidden?: boolean;
  /** Beside the title. */
  readonly aside?: ReactNode;
  readonly controls?: ReactNode;
  readonly children: ReactNode;
}

/** The frame of each view. It brings the styles, which React puts into the page once however many views there are. */
export function View({ title, isTitleHidden, aside, controls, children }: FrameProps): ReactNode {
  return (
    <section className="fe-view fe-card" aria-label={title} tabIndex={-1}>
      {styles && (
        <style href="factory-emulator" precedence="factory-emulator">
          {styles}
        </style>
      )}
      {!isTitleHidden && (
        <div className="fe-row">
          <h2>{title}</h2>
          {aside && <div className="fe-row fe-muted">{aside}</div>}
          {controls && <div className="fe-row fe-push">{controls}</div>}
        </div>
      )}
      {children}
    </section>
  );
}
