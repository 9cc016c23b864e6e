import { compareText } from "../../common";
import type { BoardWork } from "../../kernel";
import { isFinishedType } from "../../model";
import { need, query, type RequestContext } from "../request";
import { isSessionRoute, type Routes, type Services } from "./services";
import { shownWork, workView } from "./work-view";

const DEFAULT_PAGE_SIZE = 50;
const STATE_TYPES: readonly string[] = ["INITIAL", "PROCESSING", "FAILED", "TERMINAL"];

type Order = (a: BoardWork, b: BoardWork) => number;

function flag(c: RequestContext, name: string): boolean | undefined {
  const value = query(c, name)?.toLowerCase();
  need(value === undefined || value === "true" || value === "false", name, "true or false");
  return value === undefined ? undefined : value === "true";
}

function readFilter(c: RequestContext): (work: BoardWork) => boolean {
  const name = query(c, "name")?.toLowerCase();
  const stateType = query(c, "state.type");
  need(stateType === undefined || STATE_TYPES.includes(stateType), "state.type", `one of ${STATE_TYPES.join(", ")}`);
  const equal = [
    ["state", query(c, "state.name")],
    ["stateType", stateType],
    ["workType", query(c, "workTypeName")],
    ["traceId", query(c, "traceId")],
  ] as const;
  const wantsFinished = flag(c, "terminal");
  const wantsUnfinished = flag(c, "nonTerminal");
  need(!(wantsFinished && wantsUnfinished), "terminal", "left out if nonTerminal is given");
  return (work) =>
    (work.dispatchId === undefined || isSessionRoute(c)) &&
    equal.every(([field, value]) => value === undefined || work[field] === value) &&
    (name === undefined || work.name.toLowerCase().includes(name)) &&
    !(isFinishedType(work.stateType) ? wantsUnfinished : wantsFinished);
}

function readOrder(c: RequestContext): Order {
  const sortBy = query(c, "sortBy");
  need(sortBy === undefined || sortBy === "state.type", "sortBy", "state.type");
  const types = sortBy ? STATE_TYPES.toSorted() : STATE_TYPES;
  return (a, b) => types.indexOf(a.stateType) - types.indexOf(b.stateType) || compareText(a.workId, b.workId);
}

function readPageSize(c: RequestContext): number {
  const digits = query(c, "maxResults") ?? "0";
  need(/^[+-]?\d{1,15}$/.test(digits), "maxResults", "a whole number");
  return Number(digits) > 0 ? Number(digits) : DEFAULT_PAGE_SIZE;
}

export function workListRoutes({ runtime }: Services): Routes {
  return {
    "GET S/work": (c) => {
      const [matches, order, maxResults] = [readFilter(c), readOrder(c), readPageSize(c)];
      // The root route is from releases that hid nothing.
      const showsSuperseded = flag(c, "includeSuperseded") ?? !isSessionRoute(c);
      const { snapshot } = runtime.generation.run.step;
      const works = snapshot.works().map((work) => shownWork(c, work));
      const latestByName = new Map(works.map((work) => [work.name, work]));
      const successorOf = (work: BoardWork): string | undefined => {
        const latest = latestByName.get(work.name);
        return isFinishedType(work.stateType) && latest !== work ? latest?.workId : undefined;
      };

      // A "+" that the client did not escape arrives as a space.
      const token = query(c, "nextToken")?.replaceAll(" ", "+");
      const previousId = token && Buffer.from(token, "base64").toString();
      const previous = works.find(({ workId }) => workId === previousId);
      const found = works.filter((work) => matches(work) && (showsSuperseded || successorOf(work) === undefined));
      const rest = found.filter((work) => token === undefined || (previous && order(previous, work) < 0)).sort(order);
      const last = rest.length > maxResults ? rest[maxResults - 1] : undefined;
      const nextToken = last && Buffer.from(last.workId).toString("base64");
      if (nextToken) {
        const next = new URL(c.req.url);
        next.searchParams.set("nextToken", nextToken);
        c.header("Link", `<${next.href}>; rel="next"`);
      }
      const results = rest
        .slice(0, maxResults)
        .map((work) => ({ ...workView(c, work, snapshot, runtime), supersededBy: successorOf(work) }));
      return c.json({
        results,
        paginationContext: { maxResults, nextToken },
        counts: flag(c, "counts") ? { total: found.length } : undefined,
      });
    },
  };
}
