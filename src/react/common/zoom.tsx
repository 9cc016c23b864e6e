import type { ReactNode } from "react";

interface ZoomProps {
  readonly zoom: number;
  readonly factor: number;
  readonly min: number;
  readonly max: number;
  onZoom(zoom: number): void;
}

export function Zoom({ zoom, factor, min, max, onZoom }: ZoomProps): ReactNode {
  return (
    <span className="fe-zoom">
      <button type="button" aria-label="Zoom out" disabled={zoom / factor < min} onClick={() => onZoom(zoom / factor)}>
        −
      </button>
      <button type="button" aria-label="Zoom in" disabled={zoom * factor > max} onClick={() => onZoom(zoom * factor)}>
        +
      </button>
    </span>
  );
}
