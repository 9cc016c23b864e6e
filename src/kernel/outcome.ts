import { known, mix } from "../common";
import type { Usage } from "../events";
import { compileOutcome, type Outcome, type Script } from "../model";
import type { Dispatch } from "./ledger/rows";

const INPUT_DRAW = 8;
const OUTPUT_DRAW = 9;

/** How a dispatch will end, unless its deadline or the host's decision comes first. */
export function outcomeOf({ rules }: Script, { own, rule, outcome }: Dispatch): Outcome {
  return own ? compileOutcome(own, []) : known(rules[rule]?.outcomes[outcome]);
}

export function tokensOf({ tokens }: Outcome, { drawSeed }: Dispatch): Usage["tokens"] {
  return (
    tokens && { input: tokens.input(mix(drawSeed, INPUT_DRAW)), output: tokens.output(mix(drawSeed, OUTPUT_DRAW)) }
  );
}
