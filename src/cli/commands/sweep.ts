import type { Command } from "commander";
import { MAX_POINTS, sweep } from "../../analysis";
import { countText } from "../../common";
import { EXIT, type ExitCode } from "../exit";
import { examples } from "../help";
import { addInputs, inputOptions, pairs, readInputs, workAssumptions } from "../inputs";
import { executePlan } from "../plan/execute";
import { addPlanFlags } from "../plan/flags";
import {
  argumentLists,
  capacityList,
  factorList,
  loadList,
  refuseFixedAndVaried,
  type SweepFlags,
} from "../sweep/flags";
import { sweepReport, sweepRows } from "../sweep/report";

export function define(command: Command): void {
  addInputs(command)
    .summary("find out how long it takes, what it costs, and what would help")
    .description(
      `Run many seeds at each combination of what is varied, up to ${countText(MAX_POINTS)}. Gives means with 95% intervals, tails, the odds of a deadline, the bottleneck, and the capacity past which more stops helping.`,
    )
    .option(
      "--vary <pool=list>",
      "capacities to try, as 1,2,4 or 1..8; repeatable",
      pairs("--vary agents=1,2,4", capacityList),
    )
    .option(
      "--vary-speed <station=list>",
      "how many times as fast a workstation works, as 0.5,1,2; repeatable",
      pairs("--vary-speed review=1,2", factorList),
    )
    .option("--vary-load <list>", "how many times as fast the arrivals come, as 1,1.5,2", loadList)
    .option("--vary-arg <name=list>", "values of an invocation argument; repeatable", argumentLists)
    .option(
      "--sensitivity",
      "rank what doubling each workstation, pool or schedule, or lifting each quota or calendar, would save",
    );
  addPlanFlags(command).addHelpText(
    "after",
    examples([
      ["How many agents does a week's Work need?", "sweep ./factory --scenario week.yaml --vary agents=1,2,4,8"],
      [
        "Will it be done in five days, for under 200?",
        "sweep ./factory --scenario week.yaml --deadline 5d --budget 200 --report odds.html",
      ],
      ["What would save the most time?", "sweep ./factory --scenario week.yaml --sensitivity"],
    ]),
  );
}

export async function execute(command: Command): Promise<ExitCode> {
  const options = inputOptions(command);
  const { vary, varySpeed, varyLoad, varyArg, sensitivity } = command.opts<SweepFlags>();
  const inputs = await readInputs(options);
  const { factory, scenario } = inputs;
  refuseFixedAndVaried(factory, options, command.opts<SweepFlags>());
  const { points } = await executePlan(command, {
    activity: "Sweeping",
    inputs: [{ ...options, bases: inputs.bases }],
    async analyse(plan) {
      const axes = { vary, varySpeed, varyLoad, varyArg };
      const swept = await sweep({ factory, scenario, limits: options.limits, sensitivity, ...axes, ...plan });
      return { ...swept, assumptions: [...workAssumptions(inputs), ...swept.assumptions] };
    },
    report: (result, flags) => sweepReport(factory.name, result, flags),
    rows: sweepRows,
  });
  return points.some(({ problemRuns }) => problemRuns > 0) ? EXIT.problem : EXIT.ok;
}
