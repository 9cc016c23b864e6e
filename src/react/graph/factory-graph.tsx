import { type ReactNode, useMemo, useRef, useState } from "react";
import type { FactoryDefinition } from "../..";
import { counted } from "../common/format";
import { useCalmValue, useValue, useWidth } from "../common/hooks";
import { select, useSelection } from "../common/selection";
import { View, type ViewProps } from "../common/view";
import { Zoom } from "../common/zoom";
import { Now, useActivity, usedTypesOf } from "./activity";
import { type DiagramNode, diagramsByWorkType, wholeDiagram } from "./diagram";
import { DrawingView } from "./drawing-view";
import { canBeDrawn, type Drawing, draw } from "./layout";
import type { Direction } from "./routes";

export interface FactoryGraphProps extends ViewProps {
  /** Places (`type:state`) and workstations to ring, such as those of a finding. */
  readonly marked?: { readonly places?: readonly string[]; readonly workstations?: readonly string[] } | undefined;
  /** Called when a node is chosen, which also narrows a `WorkList` of the same player. */
  onSelect?(node: { readonly kind: "place" | "station"; readonly name: string }): void;
}

/** A whole Factory with more nodes than this is a tangle, so it opens by Work type. */
const MAX_CLEAR_NODES = 24;
const MAX_DIAGRAMS = 40;
/** A drawing that would have to shrink further to fit scrolls instead. */
const MIN_READABLE_SCALE = 0.75;
const MAX_FITTED_SCALE = 1.25;
const NARROW_PX = 620;
const ZOOM_FACTOR = 1.25;
const LANE_PADDING_PX = 20;

function Legend(): ReactNode {
  return (
    <p className="fe-row fe-graph-legend fe-muted">
      {["accepted", "continue", "rejected", "failed"].map((kind) => (
        <span key={kind}>
          <svg width="22" height="8" aria-hidden="true">
            <path className={`fe-edge fe-${kind}`} d="M0,4H22" />
          </svg>{" "}
          {kind === "continue" ? "continued" : kind}
        </span>
      ))}
      <span className="fe-push">Rounded: a state and its Work. Boxed: a workstation. Dashed box: a logical move.</span>
    </p>
  );
}

function drawingsOf(
  factory: FactoryDefinition,
  choseByType: boolean | undefined,
  direction: Direction,
): { isByType: boolean; drawings: Drawing[]; leftOut: number } {
  const whole = wholeDiagram(factory);
  const isByType = (factory.workTypes?.length ?? 0) > 1 && (choseByType ?? whole.nodes.length > MAX_CLEAR_NODES);
  const diagrams = isByType ? diagramsByWorkType(factory) : [whole];
  const drawable = diagrams.filter(canBeDrawn).slice(0, MAX_DIAGRAMS);
  return {
    isByType,
    drawings: drawable.map((one) => draw(one, direction)),
    leftOut: diagrams.length - drawable.length,
  };
}

/** The Factory at the player's position: the Work in each state, and the dispatches at each workstation. */
export function FactoryGraph({ player, marked, onSelect }: FactoryGraphProps): ReactNode {
  const factory = useValue(player.factory$);
  const usedTypes = usedTypesOf(useCalmValue(player.history$));
  const { phase } = useValue(player.status$);
  const { node: selected } = useSelection(player);
  const activity = useActivity(player);
  const frame = useRef<HTMLDivElement>(null);
  const widthPx = useWidth(frame);
  const direction = widthPx > 0 && widthPx < NARROW_PX ? "TB" : "LR";
  const [choseByType, setByType] = useState<boolean>();
  const [zoom, setZoom] = useState(1);
  const laidOut = useMemo(
    () => factory && drawingsOf(factory, choseByType, direction),
    [factory, choseByType, direction],
  );
  const { isByType = false, drawings = [], leftOut = 0 } = laidOut ?? {};

  const fitOf = ({ width }: Drawing): number => (widthPx > 0 ? (widthPx - LANE_PADDING_PX) / width : 1);
  const isMarked = ({ kind, name }: DiagramNode): boolean =>
    (kind === "place" ? marked?.places : marked?.workstations)?.includes(name) ?? false;
  const isUsed = ({ title = "" }: Drawing): boolean => usedTypes.has(title);
  const isOpen = (drawing: Drawing): boolean => isUsed(drawing) || usedTypes.size === 0 || drawing.nodes.some(isMarked);
  const view = (drawing: Drawing): ReactNode => (
    <div className="fe-scrolls" key={drawing.title ?? ""}>
      <DrawingView
        drawing={drawing}
        scale={zoom * Math.max(MIN_READABLE_SCALE, Math.min(isByType ? 1 : MAX_FITTED_SCALE, fitOf(drawing)))}
        activity={activity}
        isMarked={isMarked}
        selected={selected}
        onSelect={(node) => {
          select(player, { node });
          if (node) onSelect?.(node);
        }}
      />
    </div>
  );
  const lane = (drawing: Drawing): ReactNode => (
    <details className="fe-lane" key={drawing.title} open={isOpen(drawing)}>
      <summary>
        <b>{drawing.title}</b> {!isUsed(drawing) && <span className="fe-muted">no Work</span>}
      </summary>
      {view(drawing)}
    </details>
  );
  const controls = factory && (
    <>
      {(factory.workTypes?.length ?? 0) > 1 && (
        <select aria-label="Layout" value={String(isByType)} onChange={(e) => setByType(e.target.value === "true")}>
          <option value="true">By Work type</option>
          <option value="false">Whole Factory</option>
        </select>
      )}
      <Zoom zoom={zoom} factor={ZOOM_FACTOR} min={0.25} max={2.5} onZoom={setZoom} />
    </>
  );
  const tooLarge = isByType ? counted(leftOut, "Work type") : "the whole Factory";

  return (
    <View title="Factory" aside={<Now player={player} />} controls={controls}>
      {leftOut > 0 && <p className="fe-notice fe-warn">Too large to draw: {tooLarge}.</p>}
      <div className={isByType ? "fe-lanes" : undefined} ref={frame}>
        {isByType ? drawings.toSorted((a, b) => Number(isOpen(b)) - Number(isOpen(a))).map(lane) : drawings.map(view)}
      </div>
      {factory ? (
        <Legend />
      ) : (
        <p className="fe-empty">
          {phase === "starting" ? "No Factory has arrived yet." : "These events hold no Factory, so there is no graph."}
        </p>
      )}
    </View>
  );
}
