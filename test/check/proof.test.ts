import fc from "fast-check";
import { VirtualTimeScheduler } from "rxjs";
import { describe, expect, it } from "vitest";
import { checkLoaded } from "../../src/analysis/check/check";
import { Flow } from "../../src/analysis/check/flow";
import { tracedRun } from "../../src/analysis/check/search/run";
import { Setups } from "../../src/analysis/check/search/setups";
import { StateGraph } from "../../src/analysis/check/search/state-graph";
import { StateSpace } from "../../src/analysis/check/search/state-space";
import { openRun } from "../../src/kernel";
import { compile } from "../../src/model";
import { batchesOf } from "../../src/run";
import { factoryOf } from "../support/build";
import { seeded } from "../support/random-run";
import { randomDay, randomShop, SECTIONS, twoJobs } from "./random-shop";
import { expectReproduced } from "./support";

const seeds = fc.noBias(fc.noShrink(fc.integer()));
const NO_REDUCTIONS = { finishedWork: false, order: false, retries: false, independence: false };
const REDUCTIONS = { finishedWork: true, order: true, retries: true, independence: true };
const DAYS = 15;

describe("the search, on random Factories", () => {
  async function holdToRuns(seed, section?) {
    const factory = randomShop(seed, section);
    const { proof, findings } = checkLoaded({ factory, runs: 0 }, {}, { effortShare: 0.08 });
    for (const finding of findings) if (finding.scenario) await expectReproduced(factory, finding);
    const model = compile(factory);
    for (let day = 0; proof.verdict === "proved" && day < DAYS; day++) {
      const { snapshot } = tracedRun(model, randomDay(seed + day, factory), {});
      expect(snapshot.blocked(), `day ${day}`).toEqual([]);
    }
    return proof.verdict;
  }

  it("proves none in which a random run leaves Work unfinished, and refutes only by a run that does", async () => {
    const verdicts = [];
    const property = fc.asyncProperty(seeds, async (seed) => {
      verdicts.push(await holdToRuns(seed));
    });
    await fc.assert(property, seeded(16));
    expect(verdicts).toEqual(expect.arrayContaining(["proved", "refuted"]));
  }, 600_000);

  it("gives the verdict of a search without its reductions", () => {
    let compared = 0;
    // Without the reductions, larger ones take seconds each.
    const small = fc.noBias(fc.constantFrom("overflow", "overflow", "review", "salvage"));
    const property = fc.property(seeds, small, (seed, section) => {
      const factory = randomShop(seed, section);
      const { proof } = checkLoaded({ factory, runs: 0 }, {}, { reductions: NO_REDUCTIONS, effortShare: 0.1 });
      if (proof.verdict === "open") return;
      compared++;
      expect(checkLoaded({ factory, runs: 0 }, {}, { effortShare: 0.1 }).proof.verdict).toBe(proof.verdict);
    });
    fc.assert(property, seeded(14));
    expect(compared).toBeGreaterThan(7);
  }, 600_000);
});

/** Where unfinished Work is, what holds it, and which of it shares a name or a trace. */
function pictureOf({ works, dispatches }, { places, stations }) {
  const open = works.filter(({ place }) => !places[place].isFinished);
  const where = ({ work, place }) => {
    const holder = dispatches.find(({ inputs }) => inputs.some((input) => input.work.slot === work.slot));
    return `${places[place].id}${holder ? ` at ${stations[holder.station].name}` : ""}`;
  };
  const sharing = (field, { work }) => open.filter((other) => other.work[field] === work[field]).map(where);
  return open
    .map((token) => `${where(token)} (${sharing("name", token).sort()}; ${sharing("traceId", token).sort()})`)
    .sort()
    .join(" + ");
}

function spaceOf(factory, initialSubmissions) {
  const scenario = { schemaVersion: "factory-emulator-scenario/v2", initialSubmissions };
  const flow = new Flow(compile(factory).under(scenario));
  const [{ together }] = new Setups(scenario, 2, flow).ladders([], undefined);
  return new StateSpace(together.at(-1), flow, REDUCTIONS, () => {});
}

/** The board as each instant of a run ends. */
function restingBoards(model) {
  const scheduler = new VirtualTimeScheduler();
  const run = openRun(model, { keepsRows: false, limits: { maxEvents: 500 } });
  const boards = new Map();
  batchesOf(run, scheduler).subscribe({
    next: ({ commit }) => boards.set(commit.counters.nowMs, run.state()),
    // Moves may go round without end, and then their instant does not end.
    error: () => boards.delete(Math.max(...boards.keys())),
  });
  scheduler.flush();
  return [...boards.values()];
}

it("keeps apart states whose Work, of two types, entered in another order", () => {
  const step = (from, to) => ({ inputs: [from], outputs: [to].flat() });
  const factory = factoryOf(["job", "part"], {
    split: step("job:new", ["job:mid", "part:new"]),
    write: step("job:mid", "job:late"),
    order: step("part:new", "part:mid"),
    make: step("part:mid", "part:late"),
    fit: { inputs: ["job:late", "part:late"], outputs: ["job:complete"] },
  });
  // With one job no two states are mirror images, so equal states have equal keys.
  const space = spaceOf(factory, [{ name: "ash", workType: "job" }]);
  const keysAfter = (state) => space.passesOf(state).map(({ next }) => space.keys.keyOf(next));
  const graph = new StateGraph(space, ({ next }, { to }) => expect(keysAfter(next)).toEqual(keysAfter(to.state)));
  expect(graph.grow(5_000)).toBe(true);
});

// A reduction that loses states seldom changes a verdict, since most faults can be reached in many ways.
describe.each(SECTIONS)("the states of a random Factory with the section %s", (section) => {
  const forRandomShops = (chained, test) =>
    fc.assert(
      fc.property(seeds, chained, (seed, isChained) => {
        const factory = randomShop(seed, section);
        test(seed, factory, twoJobs(factory, isChained));
      }),
      seeded(4),
    );

  it("include every board on which a random run rests", () => {
    forRandomShops(fc.noBias(fc.noShrink(fc.boolean())), (seed, factory, work) => {
      const graph = new StateGraph(spaceOf(factory, work), () => {});
      expect(graph.grow(20_000)).toBe(true);
      const { model, net } = graph.space.flow;
      const searched = new Set(graph.vertices.map(({ state }) => pictureOf(state.board, net)));
      for (let day = 0; day < DAYS; day++) {
        const pictures = restingBoards(model.under(randomDay(seed + day, factory, work))).map((one) =>
          pictureOf(one, net),
        );
        expect(
          pictures.filter((picture) => !searched.has(picture)),
          `day ${day}`,
        ).toEqual([]);
      }
    });
  }, 600_000);

  it("share a key only if they lead to the same boards", () => {
    forRandomShops(fc.constant(false), (_, factory, work) => {
      const space = spaceOf(factory, work);
      const merged = [];
      new StateGraph(space, ({ next }, { to }) => next !== to.state && merged.push([next, to.state])).grow(1_000);
      // A retry is left out: of two states that differ in their failures, one may trip a breaker a step sooner.
      const isFinal = ({ outcome }) => outcome?.isSuccess || outcome?.fields.failure === "terminal";
      const ahead = (state) => {
        const ended = space
          .movesOf(state)
          .filter(isFinal)
          .map((move) => space.take(state, move).next);
        const passes = [state, ...ended].flatMap((one) => space.passesOf(one));
        return new Set(passes.map(({ next }) => pictureOf(next.board, space.flow.net)));
      };
      expect(merged.length).toBeGreaterThan(0);
      for (const [one, other] of merged) expect(ahead(one)).toEqual(ahead(other));
    });
  }, 600_000);
});
