import type { Net } from "../factory/net";
import type { Sampler } from "./draws";
import type { Rule, Script } from "./script";

/** Factors on a scenario's times. What is drawn stays the same, and is then divided. */
export interface Pace {
  /** By workstation: with 2, its dispatches take half as long. */
  readonly speeds?: Readonly<Record<string, number>> | undefined;
  /** With 2, arrivals come twice as fast. */
  readonly load?: number | undefined;
}

function faster(sampler: Sampler, factor: number): Sampler {
  return (drawSeed) => Math.round(sampler(drawSeed) / factor);
}

function fasterRule(rule: Rule, speed: number): Rule {
  const outcomes = rule.outcomes.map((outcome) => ({ ...outcome, durationMs: faster(outcome.durationMs, speed) }));
  return { ...rule, outcomes };
}

export function pacedScript(script: Script, { stations }: Net, { speeds = {}, load = 1 }: Pace): Script {
  const speedOf = new Map<string | undefined, number>(Object.entries(speeds));
  return {
    ...script,
    stationRules: script.stationRules.map((rules, index) => {
      const speed = speedOf.get(stations[index]?.name);
      return speed ? rules.map((applied) => ({ ...applied, rule: fasterRule(applied.rule, speed) })) : rules;
    }),
    arrivals: script.arrivals.map((stream) => ({
      ...stream,
      // A stream's `from` is when it opens, whatever its rate.
      firstMs: stream.path.at(-1) === "submit" ? Math.round(stream.firstMs / load) : stream.firstMs,
      gapMs: faster(stream.gapMs, load),
    })),
  };
}
