import {
  createFactoryEmulatorSession,
  type FactoryEmulatorSessionOptions,
  type FactoryEvent,
  type FactoryEventSink,
  type ScenarioOutcome,
  type ScenarioV2,
} from "../../src";
import { routes, workType } from "../analysis/summary-factories";

export { routes };

export const V2 = "factory-emulator-scenario/v2";
const START_MS = Date.parse("2030-01-07T00:00:00Z");

/** Types `a`, `b` and `c` have the states init, mid, late, complete and failed. `bare` has no failed state. */
export function factoryOf(workstations: object[], rest: object = {}) {
  const bare = { name: "bare", states: workType("bare", "mid").states.slice(0, -1) };
  return {
    name: "small",
    workTypes: [...["a", "b", "c"].map((name) => workType(name, "mid", "late")), bare],
    resources: [{ name: "pool", capacity: 1 }],
    workers: [{ name: "agent" }],
    workstations,
    ...rest,
  };
}

/** A worker's station, from `a:init b:init > a:complete`. `guards` go on the inputs of the same index. */
export function station(name: string, flow: string, rest: object = {}, guards: (object | undefined)[] = []) {
  const [from = [], to = []] = flow.split(">").map((side) => routes(...side.split(" ").filter(Boolean)));
  const inputs = from.map((input, index) => (guards[index] ? { ...input, guards: [guards[index]] } : input));
  return { name, worker: "agent", inputs, outputs: to, ...rest };
}

export const MOVE = { type: "LOGICAL_MOVE", worker: "" };
export const POOLED = { resources: [{ name: "pool", capacity: 1 }] };

/** A station's sequence of outcomes. Each takes 10 ms unless it says otherwise. */
export function rule(workstation: string, ...outcomes: ScenarioOutcome[]) {
  return { selector: { workstation }, outcomes: outcomes.map((outcome) => ({ duration: 10, ...outcome })) };
}

/** Hosted items from `name@type` or `name@type:state`. An item's id is its name. */
export function item(text: string, rest: object = {}) {
  const [name = "", workTypeName = "", state] = text.split(/[@:]/);
  return { name, workTypeName, ...(state && { state }), workId: name, ...rest };
}

/** A hosted batch. A relation is `x needs y`, `x needs y state` or `x under y`. */
export function batch(items: string | ReturnType<typeof item>[], ...relations: string[]) {
  return {
    type: "FACTORY_REQUEST_BATCH" as const,
    works: typeof items === "string" ? items.split(" ").map((text) => item(text)) : items,
    relations: relations.map((text) => {
      const [sourceWorkName = "", verb, targetWorkName = "", requiredState] = text.split(" ");
      const type = verb === "needs" ? ("DEPENDS_ON" as const) : ("PARENT_CHILD" as const);
      return { type, sourceWorkName, targetWorkName, ...(requiredState && { requiredState }) };
    }),
  };
}

function lineOf({ type, context, payload }: FactoryEvent, names: Map<string, string>): string | undefined {
  const named = (context.workIds ?? []).map((id) => names.get(id)).join("+");
  const listed = (works: readonly { name: string; workTypeName?: string; state?: { name: string } }[] = []) =>
    works.map(({ name, workTypeName, state }) => ` ${name}@${workTypeName}:${state?.name}`).join("");
  if (type === "WORK_REQUEST") return `new${listed(payload.works)}`;
  if (type === "DISPATCH_REQUEST") return `${payload.transitionId} takes ${named}`;
  if (type === "DISPATCH_RESPONSE") return `${payload.transitionId} ${payload.outcome}${listed(payload.outputWork)}`;
  return type === "WORK_STATE_CHANGE" ? `${named} moves to ${payload.toPlaceId}` : undefined;
}

/** A session that keeps its batches. By default every dispatch is accepted after 10 ms. */
export function open(factory: object, scenario: ScenarioV2 = {}, options: Partial<FactoryEmulatorSessionOptions> = {}) {
  const batches: FactoryEvent[][] = [];
  const sink: FactoryEventSink = { write: async (events) => void batches.push([...events]) };
  const unmatched = { behavior: "outcome", outcome: { duration: 10 } } as const;
  const session = createFactoryEmulatorSession({
    factory,
    scenario: { schemaVersion: V2, unmatched, ...scenario },
    sink,
    ...options,
  });
  const eventsOf = <Type extends FactoryEvent["type"]>(type: Type) =>
    batches.flat().filter((event): event is Extract<FactoryEvent, { type: Type }> => event.type === type);
  const entries = () => {
    const state = session.state();
    return state.lifecycle === "pre-start" ? [] : state.works;
  };
  return {
    session,
    batches,
    eventsOf,
    entries,
    responses: () => eventsOf("DISPATCH_RESPONSE").map(({ payload }) => payload),
    blocked: () => session.status().blocked.map(({ name, reason }) => `${name} ${reason}`),
    /** What happened, an event a line, each after its time in milliseconds. `pattern` picks lines. */
    story(pattern = /./): string[] {
      const names = new Map(entries().map(({ workId, name }) => [workId, name]));
      for (const { payload } of eventsOf("WORK_REQUEST"))
        for (const work of payload.works ?? []) names.set(work.workId, work.name);
      return batches.flat().flatMap((event) => {
        const line = lineOf(event, names);
        return line && pattern.test(line) ? [`${Date.parse(event.context.eventTime) - START_MS} ${line}`] : [];
      });
    },
  };
}

/** `open`, run until nothing more happens. */
export async function play(factory: object, scenario: ScenarioV2 = {}) {
  const run = open(factory, scenario, { limits: { maxVirtualElapsedMs: 86_400_000 } });
  await run.session.start();
  while ((await run.session.advanceToNext()).status !== "idle");
  return run;
}

/** Issues as `code at path`. */
export function coded(issues: readonly { code: string; path: readonly (string | number)[] }[]): string[] {
  return issues.map(({ code, path }) => `${code} at ${path.join(".")}`);
}
