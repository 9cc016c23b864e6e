"use client";

export {
  FactoryGraph,
  type FactoryGraphProps,
  PlayerControls,
  PoolChart,
  QueueChart,
  Timeline,
  type ViewProps,
  WorkList,
  type WorkListProps,
} from "../react";
