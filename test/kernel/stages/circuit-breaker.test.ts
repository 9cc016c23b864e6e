import { map } from "rxjs";
import { it } from "vitest";
import { admit } from "../../../src/kernel/stages/admit";
import { circuitBreaker } from "../../../src/kernel/stages/circuit-breaker";
import { complete } from "../../../src/kernel/stages/complete";
import { marbles } from "../../support/marbles";
import { jobs, START, stepAt, worldAfter } from "./support";

const scenario = { initialSubmissions: jobs("a"), rules: [{ outcomes: [{ failure: "retryable", durationMs: 10 }] }] };

it.each([
  [[0], 10, "a:new"],
  [[0, 10, 10], 20, "a:new"],
  [[0, 10, 10, 20, 20], 30, "a:failed"],
])("fails Work at its third failure in a row: after steps at %j, one at %d leaves %s", (earlier, atMs, expected) =>
  marbles(({ cold, expectObservable }) => {
    const { world, board } = worldAfter([START, ...earlier.map(stepAt)], { scenario });
    const boards$ = cold("-a-|", { a: stepAt(atMs) }).pipe(
      admit(world),
      complete(),
      map((turn) => ({ ...turn, before: board() })),
      circuitBreaker(),
      map(({ before }) => [before, board()]),
    );
    expectObservable(boards$).toBe("-x-|", { x: ["a:new", expected] });
  }),
);

it("tells the dependency operators of linked Work alone", () =>
  marbles(({ cold, expectObservable }) => {
    const relations = [{ type: "DEPENDS_ON", sourceWorkName: "c", targetWorkName: "a" }];
    const { world } = worldAfter([], { scenario: { initialSubmissions: { works: jobs("a", "b", "c"), relations } } });
    const changes$ = cold("-s-|", { s: START }).pipe(
      admit(world),
      circuitBreaker(),
      map(({ changes }) =>
        changes.map(({ id, state, failedState, dependsOn }) => [id, state, failedState, dependsOn?.[0].id]),
      ),
    );
    expectObservable(changes$).toBe("-x-|", {
      x: [
        [0, "new", "failed", undefined],
        [2, "new", "failed", 0],
      ],
    });
  }));

it("passes on a turn that touched nothing, an error and an unsubscription", () =>
  marbles(({ cold, expectObservable, expectSubscriptions }) => {
    const { turn } = worldAfter([START]);
    const turns$ = cold("-a-#", { a: turn() });
    const changes$ = turns$.pipe(
      circuitBreaker(),
      map(({ changes }) => changes),
    );
    expectObservable(changes$).toBe("-a-#", { a: [] });
    expectObservable(changes$, "^-!").toBe("-a", { a: [] });
    expectSubscriptions(turns$.subscriptions).toBe(["^--!", "^-!"]);
  }));
