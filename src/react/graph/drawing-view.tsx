import { type CSSProperties, type ReactNode, useId, useState } from "react";
import type { RunningDispatch } from "../..";
import { numberText } from "../common/format";
import type { Selection } from "../common/selection";
import type { DiagramNode, RouteKind } from "./diagram";
import type { Drawing } from "./layout";

/** What the graph shows of one moment. */
export interface Activity {
  waitingIn(place: string): number;
  runningAt(workstation: string): readonly RunningDispatch[];
  nameOf(dispatch: RunningDispatch): string;
  /** From 0 to 1, if its end is known. */
  progressOf(dispatch: RunningDispatch): number | undefined;
}

export interface NodeSelection {
  isMarked(node: DiagramNode): boolean;
  readonly selected: Selection["node"];
  onSelect(node: Selection["node"]): void;
}

interface DrawingProps extends NodeSelection {
  readonly drawing: Drawing;
  readonly activity: Activity;
  readonly scale: number;
}

const ROUTE_KINDS: readonly RouteKind[] = ["input", "accepted", "continue", "rejected", "failed"];
const MAX_BARS = 8;
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 0 });

function Bars({ running, activity }: { running: readonly RunningDispatch[]; activity: Activity }): ReactNode {
  return (
    <span className="fe-node-bars">
      {running.slice(0, MAX_BARS).map((dispatch) => {
        const progress = activity.progressOf(dispatch);
        return (
          <span key={dispatch.dispatchId} className={progress === undefined ? "fe-open-ended" : undefined}>
            <span style={{ width: `${100 * (progress ?? 0)}%` }} />
          </span>
        );
      })}
    </span>
  );
}

/** What is spoken holds all that is written, in its order, so that a voice can name the node by what it sees. */
function nodeFace(node: DiagramNode, activity: Activity): { classes: string; spoken: string; content: ReactNode } {
  const name = <span className="fe-node-name">{`${node.label} `}</span>;
  if (node.kind === "place") {
    const count = activity.waitingIn(node.name);
    const countText = count < 1_000 ? `${count}` : COMPACT.format(count);
    return {
      classes: `fe-place fe-${node.stateType.toLowerCase()} ${count > 0 ? "fe-active" : ""}`,
      spoken: `${node.name}: ${countText} Work${count < 1_000 ? "" : ` (${numberText(count)})`}`,
      content: (
        <>
          {name}
          <span className="fe-node-count">{countText}</span>
        </>
      ),
    };
  }
  const running = activity.runningAt(node.name);
  const [first] = running;
  const count = `${numberText(running.length)} running`;
  const doing = running.length > 1 ? count : first ? activity.nameOf(first) : "idle";
  const notes = [...new Set(node.isLogical ? node.notes : [...node.notes, doing])];
  const unwritten = node.isLogical ? ["a logical move"] : running.length === 1 ? [count] : [];
  return {
    classes: `fe-station ${node.isLogical ? "fe-logical" : ""} ${first ? "fe-active" : ""}`,
    spoken: `${node.name}: ${[...notes, ...unwritten].join(", ")}`,
    content: (
      <>
        {name}
        {notes.map((note) => (
          <span key={note} className="fe-node-note">{`${note} `}</span>
        ))}
        {!node.isLogical && <Bars running={running} activity={activity} />}
      </>
    ),
  };
}

/** Edges are SVG and nodes are buttons on top, so that names stay text and the keyboard reaches them. */
export function DrawingView({ drawing, activity, scale, isMarked, selected, onSelect }: DrawingProps): ReactNode {
  const { width, height, nodes, edges } = drawing;
  const markerId = useId();
  const [lit, setLit] = useState<string>();
  const litEdges = new Set(edges.filter(({ from, to }) => from === lit || to === lit));
  const neighbours = new Set([lit, ...[...litEdges].flatMap(({ from, to }) => [from, to])]);
  const style: CSSProperties = { width, height, zoom: scale };
  return (
    <div className="fe-drawing" style={style}>
      <svg width={width} height={height} aria-hidden="true">
        {ROUTE_KINDS.map((kind) => (
          <marker
            key={kind}
            id={markerId + kind}
            refX="7"
            refY="4"
            markerWidth="8"
            markerHeight="8"
            markerUnits="userSpaceOnUse"
            orient="auto"
          >
            <path className={`fe-arrow fe-${kind}`} d="M0,0L8,4L0,8z" />
          </marker>
        ))}
        {edges.map((edge) => (
          <g key={edge.from + edge.to} className={lit && !litEdges.has(edge) ? "fe-dimmed" : undefined}>
            <path
              className={`fe-edge fe-${edge.kinds[0]}`}
              d={edge.path}
              markerEnd={`url(#${markerId}${edge.kinds[0]})`}
            />
            {edge.labels.length > 0 && <text {...edge.middle}>{edge.labels.join(", ")}</text>}
          </g>
        ))}
      </svg>
      {nodes.map((node) => {
        const { classes, spoken, content } = nodeFace(node, activity);
        const isSelected = node.kind === selected?.kind && node.name === selected.name;
        const isDimmed = lit && !neighbours.has(node.id);
        return (
          <button
            key={node.id}
            type="button"
            className={`fe-node ${classes} ${isMarked(node) ? "fe-marked" : ""} ${isDimmed ? "fe-dimmed" : ""}`}
            style={{ left: node.x, top: node.y, width: node.width, height: node.height }}
            title={spoken}
            aria-label={isMarked(node) ? `${spoken}, marked` : spoken}
            aria-pressed={isSelected}
            onClick={() => onSelect(isSelected ? undefined : { kind: node.kind, name: node.name })}
            onPointerEnter={({ pointerType }) => pointerType === "mouse" && setLit(node.id)}
            onFocus={({ target }) => target.matches(":focus-visible") && setLit(node.id)}
            onBlur={() => setLit(undefined)}
            onPointerLeave={() => setLit(undefined)}
          >
            {content}
          </button>
        );
      })}
    </div>
  );
}
