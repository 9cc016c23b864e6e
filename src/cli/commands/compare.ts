import type { Command } from "commander";
import { compare } from "../../analysis";
import { compareReport, compareRows } from "../compare/report";
import { EXIT, type ExitCode, UsageError } from "../exit";
import { examples } from "../help";
import { addInputs, inputOptions, once, readInputs, workAssumptions } from "../inputs";
import { executePlan } from "../plan/execute";
import { addPlanFlags } from "../plan/flags";

export function define(command: Command): void {
  addInputs(command)
    .argument("[other]", "the Factory to compare it with (default: the same)")
    .summary("find out whether a change is better")
    .description(
      "Run two Factories, or two scenarios, on the same seeds. Gives each difference with its 95% interval, and says when there is no telling them apart. The other inputs apply to both.",
    )
    .option("--other-scenario <file>", "the scenario of the other side (default: the same)", once);
  addPlanFlags(command).addHelpText(
    "after",
    examples([
      ["Is the new Factory better?", "compare ./factory ./factory-new --scenario week.yaml"],
      ["What would a cheaper model change?", "compare ./factory --scenario week.yaml --other-scenario cheap.yaml"],
    ]),
  );
}

export async function execute(command: Command): Promise<ExitCode> {
  const options = inputOptions(command);
  const otherFactory: string | undefined = command.processedArgs[1];
  const { otherScenario } = command.opts<{ otherScenario?: string }>();
  if (otherFactory === undefined && otherScenario === undefined) {
    throw new UsageError("There is nothing to compare it with. Give a second Factory, --other-scenario, or both.");
  }
  const otherOptions = {
    ...options,
    factory: otherFactory ?? options.factory,
    scenario: otherScenario ?? options.scenario,
  };
  const [base, other] = [await readInputs(options), await readInputs(otherOptions)];
  const nameOf = ({ factory, scenario = "no scenario" }: typeof options): string =>
    [otherFactory && factory, otherScenario && scenario].filter(Boolean).join(" with ");
  const result = await executePlan(command, {
    activity: "Comparing",
    inputs: [
      { ...options, bases: base.bases },
      { ...otherOptions, bases: other.bases },
    ],
    async analyse(plan) {
      const { factory, scenario } = base;
      const compared = await compare({ factory, scenario, other, limits: options.limits, ...plan });
      const assumed = [
        ...workAssumptions(base).map((one) => ({ side: "base" as const, ...one })),
        ...workAssumptions(other).map((one) => ({ side: "other" as const, ...one })),
      ];
      return { ...compared, assumptions: [...assumed, ...compared.assumptions] };
    },
    report: (compared, flags) =>
      compareReport(base.factory.name, { base: nameOf(options), other: nameOf(otherOptions) }, compared, flags),
    rows: compareRows,
  });
  return result.base.problemRuns + result.other.problemRuns > 0 ? EXIT.problem : EXIT.ok;
}
