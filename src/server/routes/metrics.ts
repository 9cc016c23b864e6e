import { compareText, getOrAdd, quote } from "../../common";
import type { DispatchRow } from "../dispatch-log";
import { HttpError } from "../http-error";
import { query, type RequestContext } from "../request";
import type { Runtime } from "../runtime";
import { dispatchRows } from "./dispatches";
import { isOurSession, type Routes, type Services, sessionIdOf } from "./services";

type Rows = readonly DispatchRow[];
type Used = "inputTokens" | "outputTokens" | "costUsd";

/** In order of their keys. A row without a key is in none. */
function groups(rows: Rows, keyOf: (row: DispatchRow) => string | undefined): [string, Rows][] {
  const byKey = new Map<string, DispatchRow[]>();
  for (const row of rows) {
    const key = keyOf(row);
    if (key !== undefined) getOrAdd(byKey, key, () => []).push(row);
  }
  return [...byKey].sort(([a], [b]) => compareText(a, b));
}

/** Null if no row says, since what is not known is never written as 0. */
function total(rows: Rows, field: Used): number | null {
  const values = rows.flatMap(({ end }) => end?.usage?.[field] ?? []);
  return values.length > 0 ? values.reduce((sum, value) => sum + value) : null;
}

const isPriced = ({ end }: DispatchRow): boolean => end?.usage?.costUsd !== undefined;
const pairOf = ({ worker }: DispatchRow): string => `${worker.modelProvider ?? ""}/${worker.model ?? ""}`;
const DECIMAL = new Intl.NumberFormat("en", { useGrouping: false, maximumFractionDigits: 9 });

function latencyOf(rows: Rows): object {
  const sorted = rows.map(({ end }) => end?.durationMillis ?? 0).sort((a, b) => a - b);
  const rank = (share: number): number | null => sorted[Math.ceil(share * sorted.length) - 1] ?? null;
  return { unit: "milliseconds", samples: sorted.length, p50: rank(0.5), p95: rank(0.95) };
}

function aggregateOf(rows: Rows): object {
  const failures = groups(rows, ({ end }) => end?.failureDetail?.reason);
  return {
    input_tokens: total(rows, "inputTokens") ?? 0,
    output_tokens: total(rows, "outputTokens") ?? 0,
    completed_dispatches: rows.length,
    failures_by_reason: Object.fromEntries(failures.map(([reason, { length }]) => [reason, length])),
    dispatch_latency: latencyOf(rows),
    provider_latency: latencyOf(rows.filter(({ worker }) => worker.modelProvider !== undefined)),
  };
}

function usageRowOf({ id, workIds, worker, end }: DispatchRow, sessionId: string): object {
  return {
    factory_session_id: sessionId,
    work_id: workIds[0],
    dispatch_id: id,
    provider: worker.modelProvider,
    model: worker.model,
    input_tokens: end?.usage?.inputTokens,
    output_tokens: end?.usage?.outputTokens,
  };
}

function costOf(rows: Rows): object {
  const [input, output, cost] = [total(rows, "inputTokens"), total(rows, "outputTokens"), total(rows, "costUsd")];
  const unpriced = rows.filter((row) => !isPriced(row));
  const unpricedPairs = groups(unpriced, pairOf);
  const pairCount = groups(rows, pairOf).length;
  const ifUsed = unpriced.length === 0 ? "PRICED" : cost === null ? "UNPRICED" : "PARTIAL";
  return {
    currency: "USD",
    status: rows.length === 0 ? "NO_USAGE" : ifUsed,
    known_cost: cost === null ? null : DECIMAL.format(cost),
    priced_subtotal: cost === null ? undefined : DECIMAL.format(cost),
    token_totals: {
      total_tokens: input === null && output === null ? null : (input ?? 0) + (output ?? 0),
      input_tokens: input,
      output_tokens: output,
      cached_input_tokens: null,
      reasoning_output_tokens: null,
    },
    unpriced_dispatch_count: unpriced.length,
    unpriced_pairs: unpricedPairs.map(([, members]) => ({
      provider: members[0]?.worker.modelProvider ?? null,
      model: members[0]?.worker.model ?? null,
      dispatch_count: members.length,
    })),
    coverage: {
      encountered_rows: rows.length,
      priced_rows: rows.length - unpriced.length,
      unpriced_rows: unpriced.length,
      encountered_provider_models: pairCount,
      priced_provider_models: pairCount - unpricedPairs.length,
      unpriced_provider_models: unpricedPairs.length,
    },
  };
}

function lineItemOf(row: DispatchRow, sessionId: string): object {
  const cost = row.end?.usage?.costUsd;
  const price =
    cost === undefined
      ? { status: "UNPRICED", reason: "The scenario gives no cost, and no price for this model." }
      : { status: "PRICED", price_source: "OPERATOR_SUPPLIED", priced_amount: DECIMAL.format(cost) };
  return { ...usageRowOf(row, sessionId), ...price };
}

/** The dispatches that have ended, without the logical moves, and those of them that say what they used. */
function read(c: RequestContext, runtime: Runtime): { scope: object; sessionId: string; rows: Rows; used: Rows } {
  const asked = query(c, "session_id");
  if (asked && !isOurSession(runtime, asked)) throw new HttpError(404, `There is no session ${quote(asked)}.`);
  const sessionId = sessionIdOf(runtime);
  const scope = asked ? { kind: "FACTORY_SESSION", factory_session_id: sessionId } : { kind: "ALL_FACTORY_SESSIONS" };
  const rows = dispatchRows(c, runtime).filter(({ end }) => end?.completionId !== undefined);
  return { scope, sessionId, rows, used: rows.filter(({ end }) => end?.usage) };
}

export function metricsRoutes({ runtime }: Services): Routes {
  return {
    "GET /metrics": (c) => {
      const { scope, sessionId, rows, used } = read(c, runtime);
      const by = (keyOf: (row: DispatchRow) => string | undefined): object[] =>
        groups(rows, keyOf).map(([key, members]) => ({ key, aggregate: aggregateOf(members) }));
      return c.json({
        scope,
        cost: { availability: used.some(isPriced) ? "AVAILABLE" : "UNAVAILABLE" },
        totals: aggregateOf(rows),
        workstations: by(({ workstation }) => workstation),
        worker_types: by(({ worker }) => worker.type),
        providers: by(({ worker }) => worker.modelProvider),
        usage_rows: used.map((row) => usageRowOf(row, sessionId)),
      });
    },
    "GET /metrics/costs": (c) => {
      const { scope, sessionId, used } = read(c, runtime);
      const by = (keyOf: (row: DispatchRow) => string | undefined): object[] =>
        groups(used, keyOf).map(([key, members]) => ({ key, ...costOf(members) }));
      return c.json({
        scope,
        ...costOf(used),
        line_items: used.map((row) => lineItemOf(row, sessionId)),
        work_items: by(({ workIds }) => workIds[0]),
        worker_sessions: [],
        provider_models: groups(used, pairOf).map(([key, members]) => ({
          key,
          provider: members[0]?.worker.modelProvider ?? "",
          model: members[0]?.worker.model ?? "",
          ...costOf(members),
        })),
        factory_sessions: by(() => sessionId),
      });
    },
  };
}
