import { expect, it } from "vitest";
import { verdictSentence } from "../../src/cli/check/verdict-sentence";

it("a refutation says so if its search was unfinished, and only then", () => {
  const proof = { verdict: "refuted", works: 2, states: 9, assumptions: [] };
  expect(verdictSentence(proof)).not.toMatch(/other faults/);
  expect(verdictSentence({ ...proof, reason: "There are too many states." })).toMatch(/may be other faults\.$/);
});
