import type { SweepResult } from "../../entries/analysis";

export interface ReportTable {
  readonly title: string;
  /** Each has a cell for each point. */
  readonly columns: readonly {
    readonly heading: string;
    readonly isNumber: boolean;
    readonly cells: readonly string[];
  }[];
}

/** What the command puts into the page. The words and tables are those that it prints. */
export interface SweepReport {
  readonly title: string;
  readonly headline: string;
  readonly conclusions: readonly string[];
  readonly warnings: readonly string[];
  readonly tables: readonly ReportTable[];
  readonly result: SweepResult;
}
