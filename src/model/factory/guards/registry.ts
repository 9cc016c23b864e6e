import type { FactoryRoute } from "../definition";
import { allChildrenComplete, anyChildFailed } from "./children";
import type { GuardType } from "./guard";
import { matchesFields } from "./matches-fields";
import { sameName } from "./same-name";
import { sameTraceId } from "./same-trace-id";
import { visitCount } from "./visit-count";

/** Every guard of a workstation or an input, by its `type`. */
export const GUARDS: ReadonlyMap<string, GuardType> = new Map([
  ["VISIT_COUNT", visitCount],
  ["MATCHES_FIELDS", matchesFields],
  ["SAME_NAME", sameName],
  ["SAME_TRACE_ID", sameTraceId],
  ["ALL_CHILDREN_COMPLETE", allChildrenComplete],
  ["ANY_CHILD_FAILED", anyChildFailed],
]);

/** An observed input stays in its place when the dispatch starts. */
export function isObserved({ guards = [] }: FactoryRoute): boolean {
  return guards.some(({ type }) => GUARDS.get(type)?.observes);
}
