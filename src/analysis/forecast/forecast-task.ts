import { randomLcg } from "d3-random";
import { at, hashText } from "../../common";
import { type Dispatch, type RunState, stillRunning, timingOf } from "../../kernel";
import { compile, type Model, type ScenarioChoice, type ScenarioRule } from "../../model";
import { figuresOfRun } from "../summary/summarise-run";
import { type RunSample, sampleOf } from "../sweep/run-sample";
import type { Subject } from "../sweep/runs-task";
import { nextArrivals, type StreamProgress } from "./arrivals";
import { drawChoices, drawRunning } from "./drawn-fit";
import { ForecastFold, type Past } from "./forecast-fold";
import type { StationModel } from "./station-model";

/** Where a forecast's runs start. The last of the scenario's rules are those of `stations`. */
export interface Outset extends Subject {
  readonly stations: readonly StationModel[];
  readonly from: RunState;
  readonly past: Past;
  /** What the past lacks: the cost at workstations that the Factory no longer has. */
  readonly otherCost: number;
  readonly streams: readonly StreamProgress[];
  /** Of the Work that is unfinished. */
  readonly slots: readonly number[];
}

/** Runs that go on from a recording. */
export interface ForecastTask extends Outset {
  readonly kind: "forecast";
  readonly warmUpMs: number;
  readonly seeds: readonly string[];
}

export type ForecastSample = RunSample & Pick<ForecastFold, "finishMs" | "hasFailed">;

export function ruleOf({ name }: StationModel, choices: readonly ScenarioChoice[]): ScenarioRule {
  return { selector: { workstation: name }, choices };
}

/** For a dispatch under a fitted rule: its workstation's position, and the visit whose choices it takes. */
export function fittedAs({ scenario, stations }: Outset, { script }: Model, { rule, outcome, own }: Dispatch) {
  const position = rule - ((scenario.rules?.length ?? 0) - stations.length);
  if (own || !stations[position]) return undefined;
  const { visit }: ScenarioChoice = at(at(script.rules, rule).outcomes, outcome).authored;
  return { position, visit };
}

/** One future: a fit, an end for each running dispatch, and the next arrivals. */
function drawFuture(base: Model, task: ForecastTask, seed: string): { model: Model; from: RunState } {
  const { scenario, stations, from } = task;
  const { nowMs } = from.counters;
  const random = randomLcg(hashText(seed));
  const drawn = stations.map((station) => drawChoices(station, random));
  // Long dispatches are the likeliest to be running at the cut, so a fit without them would read low.
  const completed = stations.map((): ScenarioChoice[] => []);

  function redrawn(dispatch: Dispatch): Dispatch {
    const fitted = fittedAs(task, base, dispatch);
    if (!fitted) return dispatch.own ? dispatch : stillRunning(base, dispatch, nowMs, hashText(seed));
    const { position } = fitted;
    const choices = at(drawn, position).filter(({ visit }) => visit === fitted.visit);
    const choice = drawRunning(at(stations, position), choices, nowMs - dispatch.startedMs, random);
    at(completed, position).push(choice);
    const { weight, visit, ...own } = choice;
    const { deadlineMs } = at(base.net.stations, dispatch.station);
    const { dueMs = nowMs, isTimedOut } = timingOf(dispatch.startedMs, own.duration, deadlineMs);
    return { ...dispatch, own, dueMs: Math.max(dueMs, nowMs), isTimedOut, drawSeed: (random() * 2 ** 32) | 0 };
  }

  const dispatches = from.dispatches.map(redrawn);
  const given = scenario.rules?.slice(0, scenario.rules.length - stations.length) ?? [];
  const fitted = stations.map((station, index) => ruleOf(station, [...at(drawn, index), ...at(completed, index)]));
  const sources = nextArrivals(base, from, task.streams, random);
  return {
    model: base.under({ ...scenario, seed, rules: [...given, ...fitted] }),
    from: { ...from, dispatches, facts: { ...from.facts, sources } },
  };
}

export async function samplesOfForecast(task: ForecastTask): Promise<ForecastSample[]> {
  const base = compile(task.factory, task.scenario);
  const atMs = task.from.counters.nowMs;
  const samples: ForecastSample[] = [];
  for (const seed of task.seeds) {
    const { model, from } = drawFuture(base, task, seed);
    let fold!: ForecastFold;
    function newFold(): ForecastFold {
      fold = new ForecastFold(model, (capacities) => base.varied({ capacities }), { ...task, atMs });
      return fold;
    }
    const figures = await figuresOfRun(model, { limits: task.limits, from, newFold });
    samples.push({
      ...sampleOf(model, seed, figures),
      cost: figures.cost + task.otherCost,
      finishMs: fold.finishMs,
      hasFailed: fold.hasFailed,
    });
  }
  return samples;
}
