import { getOrAdd } from "../../common";
import type { Limits } from "../../kernel";
import { compile, type FactoryDefinition, type Model, type ScenarioV2 } from "../../model";
import { figuresOfRun } from "../summary/summarise-run";
import { type Allowance, without } from "./allowances";
import { type RunSample, sampleOf } from "./run-sample";
import { type Quickening, quickened } from "./schedules";

/** What sets one point apart. All but `capacities` are there only if they are varied. */
export interface Settings {
  /** Of the varied pools. */
  readonly capacities: Readonly<Record<string, number>>;
  /** By workstation: with 2, its dispatches take half as long. */
  readonly speeds?: Readonly<Record<string, number>>;
  /** With 2, arrivals come twice as fast. */
  readonly load?: number;
  readonly args?: Readonly<Record<string, string>>;
}

/** A point, or a change to one that is tried for what it saves. */
export interface Trial extends Settings {
  readonly lifted?: Allowance;
  readonly quickening?: Quickening;
}

/** What all the runs of one Factory and scenario share. It holds their secrets. */
export interface Subject {
  readonly factory: FactoryDefinition;
  readonly scenario: ScenarioV2;
  readonly limits: Limits | undefined;
}

/** Runs from the start. */
export interface RunsTask extends Subject {
  readonly kind: "runs";
  readonly warmUpMs: number;
  readonly runs: readonly (Trial & { readonly seed: string })[];
}

/** @throws FactoryEmulatorConfigurationError for an argument that the Factory cannot take. */
export function modelWith(base: Model, scenario: ScenarioV2, { capacities, speeds, load, args, lifted }: Trial): Model {
  const freed = lifted ? without(scenario, lifted) : scenario;
  const other = args ? { ...freed, args: { ...scenario.args, ...args } } : freed;
  const argued = other === scenario ? base : base.under(other);
  const sized = argued.varied({ capacities });
  return speeds || load ? sized.paced({ speeds, load }) : sized;
}

/** A comparison goes back and forth between two. */
const MOST_SUBJECTS_KEPT = 2;
const compiled = new Map<string, { base: Model; bySettings: Map<string, Model> }>();

/** Tasks come as copies, so it is their text that shows them to have one Model. */
function modelsOf({ factory, scenario }: Subject): (settings: Trial) => Model {
  const { base, bySettings } = getOrAdd(compiled, JSON.stringify([factory, scenario]), () => ({
    base: compile(factory, scenario),
    bySettings: new Map<string, Model>(),
  }));
  for (const key of [...compiled.keys()].slice(0, -MOST_SUBJECTS_KEPT)) compiled.delete(key);
  const baseOf = ({ quickening }: Trial): Model =>
    quickening ? compile(quickened(factory, quickening), scenario) : base;
  return (settings) =>
    getOrAdd(bySettings, JSON.stringify(settings), () => modelWith(baseOf(settings), scenario, settings));
}

export async function samplesOfRuns(task: RunsTask): Promise<RunSample[]> {
  const modelAt = modelsOf(task);
  const samples: RunSample[] = [];
  for (const { seed, ...settings } of task.runs) {
    const model = modelAt(settings).varied({ seed });
    samples.push(sampleOf(model, seed, await figuresOfRun(model, task)));
  }
  return samples;
}
