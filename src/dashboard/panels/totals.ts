import type { Summary } from "../../entries/analysis";
import type { Metrics } from "../../entries/operators";

/** What events alone can tell, and the rest of `run --json` where it is known. */
export type Totals = Metrics & Partial<Omit<Summary, "work">> & { readonly work: Partial<Summary["work"]> };
