import { compareText, getOrAdd, quote } from "../../common";
import type { DispatchRow } from "../dispatch-log";
import type { DispatchSum, Used } from "../dispatch-sums";
import { HttpError } from "../http-error";
import { query, type RequestContext } from "../request";
import type { Runtime } from "../runtime";
import { dispatchRows } from "./dispatches";
import { isOurSession, type Routes, type Services, sessionIdOf } from "./services";

type Rows = readonly DispatchRow[];
type Sums = readonly DispatchSum[];
type KeyOf = (one: Pick<DispatchRow, "workstation" | "worker">) => string | undefined;

/** In order of their keys. A row without a key is in none. */
function groups<Row>(rows: readonly Row[], keyOf: (row: Row) => string | undefined): [string, Row[]][] {
  const byKey = new Map<string, Row[]>();
  for (const row of rows) {
    const key = keyOf(row);
    if (key !== undefined) getOrAdd(byKey, key, () => []).push(row);
  }
  return [...byKey].sort(([a], [b]) => compareText(a, b));
}

/** Null if no row says, since what is not known is never written as 0. */
function total(sums: Sums, field: Used): number | null {
  const values = sums.flatMap(({ usage }) => usage?.[field] ?? []);
  return values.length > 0 ? values.reduce((sum, value) => sum + value) : null;
}

const countOf = (sums: Sums): number => sums.reduce((sum, { count }) => sum + count, 0);
const asSum = (row: DispatchRow): DispatchSum => ({ ...row, usage: row.end?.usage, count: 1 });
const isPriced = ({ usage }: DispatchSum): boolean => usage?.costUsd !== undefined;
const pairOf = ({ worker }: DispatchSum): string => `${worker.modelProvider ?? ""}/${worker.model ?? ""}`;
const DECIMAL = new Intl.NumberFormat("en", { useGrouping: false, maximumFractionDigits: 9 });

function latencyOf(rows: Rows): object {
  const sorted = rows.map(({ end }) => end?.durationMillis ?? 0).sort((a, b) => a - b);
  const rank = (share: number): number | null => sorted[Math.ceil(share * sorted.length) - 1] ?? null;
  return { unit: "milliseconds", samples: sorted.length, p50: rank(0.5), p95: rank(0.95) };
}

function aggregateOf(sums: Sums, rows: Rows): object {
  const failures = groups(sums, ({ reason }) => reason);
  return {
    input_tokens: total(sums, "inputTokens") ?? 0,
    output_tokens: total(sums, "outputTokens") ?? 0,
    completed_dispatches: countOf(sums),
    failures_by_reason: Object.fromEntries(failures.map(([reason, members]) => [reason, countOf(members)])),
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

function costOf(sums: Sums): object {
  const [input, output, cost] = [total(sums, "inputTokens"), total(sums, "outputTokens"), total(sums, "costUsd")];
  const unpriced = sums.filter((sum) => !isPriced(sum));
  const unpricedPairs = groups(unpriced, pairOf);
  const pairCount = groups(sums, pairOf).length;
  const ifUsed = countOf(unpriced) === 0 ? "PRICED" : cost === null ? "UNPRICED" : "PARTIAL";
  return {
    currency: "USD",
    status: countOf(sums) === 0 ? "NO_USAGE" : ifUsed,
    known_cost: cost === null ? null : DECIMAL.format(cost),
    priced_subtotal: cost === null ? undefined : DECIMAL.format(cost),
    token_totals: {
      total_tokens: input === null && output === null ? null : (input ?? 0) + (output ?? 0),
      input_tokens: input,
      output_tokens: output,
      cached_input_tokens: null,
      reasoning_output_tokens: null,
    },
    unpriced_dispatch_count: countOf(unpriced),
    unpriced_pairs: unpricedPairs.map(([, members]) => ({
      provider: members[0]?.worker.modelProvider ?? null,
      model: members[0]?.worker.model ?? null,
      dispatch_count: countOf(members),
    })),
    coverage: {
      encountered_rows: countOf(sums),
      priced_rows: countOf(sums) - countOf(unpriced),
      unpriced_rows: countOf(unpriced),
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

/** The dispatches that have ended, without the logical moves: the history's as rows, and the run's as sums. */
function read(c: RequestContext, runtime: Runtime): { scope: object; sessionId: string; rows: Rows; sums: Sums } {
  const asked = query(c, "session_id");
  if (asked && !isOurSession(runtime, asked)) throw new HttpError(404, `There is no session ${quote(asked)}.`);
  const sessionId = sessionIdOf(runtime);
  const scope = asked ? { kind: "FACTORY_SESSION", factory_session_id: sessionId } : { kind: "ALL_FACTORY_SESSIONS" };
  const { since, all } = runtime.generation.sums;
  const lacking = `the rows and latencies${since > 0 ? `, and those before event ${since} out of the totals` : ""}`;
  const rows = dispatchRows(c, runtime, lacking).filter(({ end }) => end?.completionId !== undefined);
  return { scope, sessionId, rows, sums: all };
}

export function metricsRoutes({ runtime }: Services): Routes {
  return {
    "GET /metrics": (c) => {
      const { scope, sessionId, rows, sums } = read(c, runtime);
      const by = (keyOf: KeyOf): object[] => {
        const held = new Map(groups(rows, keyOf));
        return groups(sums, keyOf).map(([key, members]) => ({
          key,
          aggregate: aggregateOf(members, held.get(key) ?? []),
        }));
      };
      return c.json({
        scope,
        cost: { availability: sums.some(isPriced) ? "AVAILABLE" : "UNAVAILABLE" },
        totals: aggregateOf(sums, rows),
        workstations: by(({ workstation }) => workstation),
        worker_types: by(({ worker }) => worker.type),
        providers: by(({ worker }) => worker.modelProvider),
        usage_rows: rows.filter(({ end }) => end?.usage).map((row) => usageRowOf(row, sessionId)),
      });
    },
    "GET /metrics/costs": (c) => {
      const { scope, sessionId, rows, sums } = read(c, runtime);
      const used = sums.filter(({ usage }) => usage);
      const lines = rows.filter(({ end }) => end?.usage);
      return c.json({
        scope,
        ...costOf(used),
        line_items: lines.map((row) => lineItemOf(row, sessionId)),
        work_items: groups(lines, ({ workIds }) => workIds[0]).map(([key, members]) => ({
          key,
          ...costOf(members.map(asSum)),
        })),
        worker_sessions: [],
        provider_models: groups(used, pairOf).map(([key, members]) => ({
          key,
          provider: members[0]?.worker.modelProvider ?? "",
          model: members[0]?.worker.model ?? "",
          ...costOf(members),
        })),
        factory_sessions: used.length > 0 ? [{ key: sessionId, ...costOf(used) }] : [],
      });
    },
  };
}
