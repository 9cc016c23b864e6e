// The binder alone, on boards too tangled for a session to reach quickly, against a ranking of every binding.
import fc from "fast-check";
import { expect, it } from "vitest";
import { hostedOrder, oldestFirst, shuffledTies } from "../../schedulers";
import { newToken, newWork } from "../../src/events";
import { Binder } from "../../src/kernel/binding/binder";
import { inputsOf } from "../../src/kernel/binding/ranking";
import { RuleBook } from "../../src/kernel/rule-book";
import { compileNet } from "../../src/model/factory/net";
import { compileScript } from "../../src/model/scenario/script";
import { factoryOf, place } from "../support/build";
import { dice, seeded } from "../support/random-run";

const TYPES = ["w", "x", "y", "z"];

function drawStation({ int, chance, pick, list }) {
  const pool = TYPES.slice(0, pick([1, 2, 4, 4]));
  const types = list(1, 4, (slot) => (chance(70) ? pool[slot % pool.length] : pick(pool)));
  const inputs = types.map((type, slot) => {
    const others = types.filter((_, other) => other !== slot);
    const isGuarded = others.length > 0 && chance(slot === 0 ? 20 : 60);
    return place(`${type}:mid`, isGuarded && { type: pick(["SAME_NAME", "SAME_TRACE_ID"]), matchInput: pick(others) });
  });
  const guards = [
    ...(chance(25) ? [{ type: "MATCHES_FIELDS", matchConfig: { inputKey: '.Tags["lot"]' } }] : []),
    ...(chance(15) ? [{ type: "VISIT_COUNT", workstation: "s", maxVisits: 1 }] : []),
  ];
  if (guards.length === 0 && chance(25))
    inputs.push(place("w:complete", { type: "ALL_CHILDREN_COMPLETE", parentInput: pick(types) }));
  const rules = list(0, 3, () => ({
    selector: {
      input: { ...pick([{ name: `${int(0, 2)}` }, { tags: { lot: "0" } }, {}]), workType: pick([undefined, ...types]) },
    },
    outcomes: [{}],
    cursor: { scope: pick(["lineage", "parent", "rule"]) },
    exhaustion: pick(["fail", "repeat-last"]),
  }));
  const net = compileNet(factoryOf(TYPES, { s: { inputs, guards, outputs: [] } }));
  const script = compileScript(
    { rules, ...(rules.length > 0 && chance(50) && { unmatched: { behavior: "error" } }) },
    net,
  );
  return { net, script, station: net.stations[0] };
}

function allBindings({ inputs }, tokens) {
  return inputs.reduce(
    (partials, { index }) =>
      partials.flatMap((partial) =>
        tokens.filter((token) => token.place === index && !partial.includes(token)).map((token) => [...partial, token]),
      ),
    [[]],
  );
}

function holds(constraint, binding, kin) {
  if (constraint.kind === "filter") return constraint.holds(binding[constraint.slot], kin);
  if (constraint.kind === "pair") return constraint.holds(...constraint.slots.map((slot) => binding[slot]), kin);
  const values = constraint.slots.map((slot) => constraint.keyOf(binding[slot], slot));
  return values.every((value) => value !== undefined && value === values[0]);
}

function runnable({ station, script }, rules, tokens, kin) {
  const turns = station.constraints.filter(({ holdsUpYounger }) => holdsUpYounger);
  const guarded = allBindings(station, tokens).filter((binding) =>
    station.constraints.every((constraint) => turns.includes(constraint) || holds(constraint, binding, kin)),
  );
  const age = (binding) => (turns[0] ? binding[turns[0].slot].work.slot : 0);
  const firstWaiting = Math.min(...guarded.filter((binding) => turns[0] && !holds(turns[0], binding, kin)).map(age));
  return guarded.filter((binding) => {
    if (age(binding) >= firstWaiting) return false;
    const found = rules.ruleFor(station, binding);
    const first = script.stationRules[0].find(({ fits, slots }) => !fits || slots.some((slot) => fits(binding[slot])));
    if (found !== "rule-exhausted" && found !== (first?.rule ?? "no-rule")) throw new Error("Not the first rule.");
    return typeof found !== "string";
  });
}

function firstByRank(policy, { places }, bindings, timeWork = []) {
  const seen = ({ work, place, firstDoneMs }) => ({
    name: work.name,
    birthOrder: work.slot,
    origin: work.origin,
    state: places[place].state,
    firstDoneElapsedMs: firstDoneMs,
  });
  const keys = (binding) => [
    Math.min(1e9, ...binding.map((token) => policy(seen(token)))),
    Math.min(...[...binding, ...timeWork].map(({ queuedMs }) => queuedMs)),
    ...binding.flatMap((token) => [token.queuedMs, policy.tieBreak?.(seen(token)) ?? 0, token.entry]),
  ];
  let first: { binding; keys } | undefined;
  for (const binding of bindings) {
    const own = keys(binding);
    const index = first ? own.findIndex((key, index) => key !== first.keys[index]) : 0;
    if (!first || own[index] < first.keys[index]) first = { binding, keys: own };
  }
  return first && [...first.binding, ...timeWork];
}

const entriesOf = (tokens) => tokens?.map(({ entry }) => entry).join();

it.each([
  ["hostedOrder", hostedOrder, 100],
  ["oldestFirst", oldestFirst, 25],
  ["shuffledTies", shuffledTies("a"), 40],
  ["a user's own", ({ name, birthOrder }) => (birthOrder % 3) - Number(name), 25],
])("under %s, finds the binding that ranking all of them finds, and knows which Work has one", (_, policy, runs) => {
  let joins = 0;
  const property = fc.property(fc.integer(), (seed) => {
    const draw = dice(seed);
    const { int, chance, pick } = draw;
    const drawn = drawStation(draw);
    const { net, script, station } = drawn;
    const complete = new Set();
    const kin = {
      childrenIn: () => 1,
      areAllChildrenTerminal: (parent) => complete.has(parent),
      latestNamesake: (parent) => (parent % 2 ? parent + 2 : undefined),
    };
    const rules = new RuleBook({ script, seed: 0 }, new Map());
    const binder = new Binder(
      net,
      kin,
      (asked) => rules.demandAt(asked, "outcome"),
      policy,
      () => [],
    );
    const spread = { name: int(0, 3), trace: int(0, 3) };
    const hasFewLineages = chance(40);
    const waiting = new Set();
    let [slots, entries, nowMs] = [0, 0, 0];
    const enter = (work) => {
      nowMs += Number(chance(40));
      const token = newToken(work, entries++, pick(station.inputs).index, "", nowMs);
      Object.assign(token, { firstDoneMs: pick([undefined, int(0, 3)]), visits: pick([[], [0, 1]]) });
      const entered = { token, isWaiting: true, isEligible: true, offers: undefined };
      waiting.add(entered);
      binder.reoffer(entered);
    };
    const leave = (work) => {
      waiting.delete(work);
      binder.reoffer(Object.assign(work, { isWaiting: false }));
    };
    for (let step = 0; step < 30; step++) {
      for (let count = int(0, 4); count > 0 && waiting.size < 11; count--) {
        const work = newWork(slots++, "", `${int(0, spread.name)}`, `${int(0, spread.trace)}`, 0);
        work.origin = work.slot % 7;
        work.tags = chance(90) ? { lot: `${int(0, 1)}` } : undefined;
        work.parent = chance(40) ? { slot: work.slot - int(1, 3) } : undefined;
        if (hasFewLineages) work.rootSlot = int(0, 1);
        if (chance(70)) complete.add(work.slot);
        enter(work);
      }
      const chosen = pick([...waiting]);
      if (chosen && chance(25)) leave(chosen);
      else if (chosen) {
        if (!complete.delete(chosen.token.work.slot)) complete.add(chosen.token.work.slot);
        binder.reoffer(chosen);
      }

      const bindings = runnable(
        drawn,
        rules,
        [...waiting].map(({ token }) => token),
        kin,
      );
      const best = binder.bound()[0]?.best();
      expect(entriesOf(best && inputsOf(best))).toBe(entriesOf(firstByRank(policy, net, bindings)));
      const matcher = binder.matcherOf(station);
      const asked = pick([...waiting]);
      const slot = int(0, station.inputs.length - 1);
      if (asked)
        expect(matcher.hasBindingWith(asked, slot)).toBe(bindings.some((binding) => binding[slot] === asked.token));
      if (best && chance(15)) {
        const timeWork = { entry: -1, queuedMs: int(0, nowMs) };
        expect(entriesOf(inputsOf(matcher.bestWith(timeWork)))).toBe(
          entriesOf(firstByRank(policy, net, bindings, [timeWork])),
        );
      }
      if (!best || chance(40)) continue;
      const inputs = inputsOf(best);
      joins += Number(inputs.length > 2);
      rules.draw(rules.ruleFor(station, inputs), station, inputs);
      for (const work of [...waiting].filter(({ token }) => inputs.includes(token))) {
        leave(work);
        if (chance(40)) enter(work.token.work);
      }
    }
  });
  fc.assert(property, seeded(runs));
  expect(joins).toBeGreaterThan(runs);
});
