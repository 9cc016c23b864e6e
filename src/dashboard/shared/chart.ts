export { type Axis, Chart, type ChartSeries } from "../../react";
