import "./graph.css";
import { type ReactNode, useMemo, useRef, useState } from "react";
import type { FactoryDefinition } from "../..";
import { Panel } from "../panels/panel";
import { Zoom } from "../panels/zoom";
import { counted } from "../shared/format";
import { useMediaQuery, useWidth } from "../shared/hooks";
import { type Diagram, diagramsByWorkType, wholeDiagram } from "./diagram";
import { type Activity, DrawingView, type NodeSelection } from "./drawing-view";
import { canBeDrawn, type Drawing, draw } from "./layout";

interface GraphProps extends NodeSelection {
  readonly factory: FactoryDefinition;
  readonly activity: Activity;
  /** How busy each Work type is over the run. The busiest comes first, as it stands when the graph is laid out. */
  readonly traffic: ReadonlyMap<string, number>;
  /** Beside the title. */
  readonly aside: ReactNode;
}

/** A whole Factory with more nodes than this is a tangle, so it opens by Work type. */
const MAX_CLEAR_NODES = 24;
const MAX_DIAGRAMS = 40;
/** A drawing that would have to shrink further to fit scrolls instead. */
const MIN_READABLE_SCALE = 0.75;
const MAX_FITTED_SCALE = 1.25;
const ZOOM_FACTOR = 1.25;
const LANE_PADDING_PX = 20;

function Legend(): ReactNode {
  return (
    <p className="row graph-legend muted">
      {["accepted", "continue", "rejected", "failed"].map((kind) => (
        <span key={kind}>
          <svg width="22" height="8" aria-hidden="true">
            <path className={`edge ${kind}`} d="M0,4H22" />
          </svg>{" "}
          {kind === "continue" ? "continued" : kind}
        </span>
      ))}
      <span className="push">
        Rounded: a state and its Work. Boxed: a workstation. Dashed box: a logical move. Choose one to list its Work.
      </span>
    </p>
  );
}

export function FactoryGraph({ factory, traffic, aside, ...shared }: GraphProps): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const roomPx = useWidth(frame) - LANE_PADDING_PX;
  const direction = useMediaQuery("(max-width: 700px)") ? "TB" : "LR";
  const whole = useMemo(() => wholeDiagram(factory), [factory]);
  const hasSeveralTypes = (factory.workTypes?.length ?? 0) > 1;
  const [choseByType, setByType] = useState<boolean>();
  const isByType = hasSeveralTypes && (choseByType ?? whole.nodes.length > MAX_CLEAR_NODES);
  const [zoom, setZoom] = useState(1);
  const { drawings, leftOut } = useMemo(() => {
    const trafficOf = ({ title = "" }: Diagram): number => traffic.get(title) ?? 0;
    const diagrams = isByType ? diagramsByWorkType(factory).sort((a, b) => trafficOf(b) - trafficOf(a)) : [whole];
    const drawable = diagrams.filter(canBeDrawn).slice(0, MAX_DIAGRAMS);
    return { drawings: drawable.map((one) => draw(one, direction)), leftOut: diagrams.length - drawable.length };
  }, [factory, traffic, whole, isByType, direction]);
  const scaleOf = ({ width }: Drawing): number =>
    zoom * Math.max(MIN_READABLE_SCALE, Math.min(isByType ? 1 : MAX_FITTED_SCALE, roomPx / width));

  const isUsed = ({ title = "" }: Drawing): boolean => traffic.has(title);
  const view = (drawing: Drawing): ReactNode => (
    <div className="scrolls" key={drawing.title ?? ""}>
      <DrawingView drawing={drawing} scale={scaleOf(drawing)} {...shared} />
    </div>
  );
  const lane = (drawing: Drawing): ReactNode => (
    <details className="lane" key={drawing.title} open={isUsed(drawing) || traffic.size === 0}>
      <summary>
        <b>{drawing.title}</b> {!isUsed(drawing) && <span className="muted">no Work</span>}
      </summary>
      {view(drawing)}
    </details>
  );
  const controls = (
    <>
      {hasSeveralTypes && (
        <select aria-label="Layout" value={String(isByType)} onChange={(e) => setByType(e.target.value === "true")}>
          <option value="true">By Work type</option>
          <option value="false">Whole Factory</option>
        </select>
      )}
      <Zoom zoom={zoom} factor={ZOOM_FACTOR} min={0.25} max={2.5} onZoom={setZoom} />
    </>
  );

  return (
    <Panel title="Factory" aside={aside} controls={controls}>
      {leftOut > 0 && (
        <p className="notice warn">
          {isByType
            ? `Too large to draw: ${counted(leftOut, "Work type")}.`
            : "The whole Factory is too large to draw."}
        </p>
      )}
      <div className={isByType ? "lanes" : undefined} ref={frame}>
        {drawings.map(isByType ? lane : view)}
      </div>
      <Legend />
    </Panel>
  );
}
