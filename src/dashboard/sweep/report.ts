import type { SweepResult } from "../../entries/analysis";

export interface ReportTable {
  readonly title: string;
  /** Each has a cell for each row. */
  readonly columns: readonly {
    readonly heading: string;
    readonly isNumber: boolean;
    readonly cells: readonly string[];
  }[];
}

/** For each point, the share of its runs that had got there by each `x`. */
export interface Distribution {
  readonly x: readonly number[];
  readonly shares: readonly (readonly number[])[];
}

/** What a command that makes many runs puts into the page. The words and tables are those that it prints. */
export interface PlanPageData {
  readonly title: string;
  readonly headline: string;
  readonly conclusions: readonly string[];
  readonly warnings: readonly string[];
  readonly tables: readonly ReportTable[];
  readonly assumptions: SweepResult["assumptions"];
  readonly pointNames: readonly string[];
  readonly distributions: {
    readonly time?: Distribution;
    readonly cost?: Distribution;
    readonly deadlineMs?: number;
    readonly budget?: number;
  };
  readonly sweep?: Pick<SweepResult, "points" | "advice">;
}
