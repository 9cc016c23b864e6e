import { known, mix } from "../common";
import type { Usage } from "../events";
import { compileOutcome, type Outcome, type Script, type Station } from "../model";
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

/** Without a `cost`, the tokens are priced. A model with no price has no cost, which is not a cost of 0. */
export function priced({ cost, tokens }: Usage, { price }: Station): Usage {
  return {
    cost: cost ?? (tokens && price && (tokens.input * price.input + tokens.output * price.output) / 1e6),
    tokens,
  };
}

export function usageOf(outcome: Outcome, dispatch: Dispatch, station: Station): Usage {
  return priced({ cost: outcome.authored.cost, tokens: tokensOf(outcome, dispatch) }, station);
}
