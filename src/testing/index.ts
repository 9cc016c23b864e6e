export { type Bridge, type BridgeOptions, installBridge } from "./bridge";
export type { BridgeProbe } from "./bridge-run";
export { createEventBus, type EventBus, type EventBusOptions } from "./bus";
export { type LabelOptions, labels, timeline } from "./labels";
export { toMarbles } from "./marbles";
export { type SinkCheck, type SinkConformanceOptions, type SinkUnderTest, sinkConformance } from "./sink-conformance";
