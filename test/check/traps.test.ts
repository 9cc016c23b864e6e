// Factories that strand Work in ways which a shortcut of the search could hide. Each has a twin that is sound.
import { createHash } from "node:crypto";
import { describe, expect, it } from "vitest";
import { checkLoaded } from "../../src/analysis/check/check";
import { factoryOf, place } from "../support/build";
import { expectReproduced, logical, QUICK } from "./support";

const step = (from, to, rest = {}) => ({ inputs: [from], outputs: [to].flat(), ...rest });
const tied = (id, type = "SAME_NAME") => place(id, { type, matchInput: "job" });
const shop = (stations, rest?) => factoryOf(["job", "part", "label"], stations, rest);
const desk = { resources: [{ name: "desk", capacity: 1 }] };
const jobs = (...names) => names.map((name) => ({ name, workType: "job" }));
const batch = (...works) => ({ type: "FACTORY_REQUEST_BATCH", works });
const item = (name, workTypeName, rest = {}) => ({ name, workTypeName, ...rest });
const on = (workstation, ...outcomes) => ({ selector: { workstation }, outcomes });
const emits = (type, rest = {}) => ({ spawn: { works: [item(`${type}-{n}`, type, rest)] } });
const plan = step("job:new", "job:complete");
const once = { onFailure: ["job:late"], limits: { maxRetries: 1, maxGeneratedWorkItems: 2 } };
/** The twin has a way out of the place in which the trap leaves Work. */
const exit = (isSound, from) => isSound && { exit: logical([from], [`${from.split(":")[0]}:complete`]) };
const shared = (...outcomes) => ({
  initialSubmissions: jobs("a", "b"),
  rules: [{ ...on("plan", ...outcomes), cursor: { scope: "rule" } }],
});

const TRAPS = {
  "a move waits for a pool, and loses its partner to another": (isSound) => ({
    factory: shop(
      {
        split: step("job:new", ["job:mid", "part:new"]),
        book: logical(["job:mid"], ["job:late"], desk),
        note: logical(["part:new"], ["part:mid"]),
        fit: logical(["job:late", tied("part:mid")], ["job:complete"]),
        tidy: logical(["part:mid"], ["part:complete"]),
        ...(isSound && { refit: logical(["job:late", tied("part:complete")], ["job:complete"]) }),
      },
      desk,
    ),
  }),
  "a full pool keeps Work until a join can take it": (isSound) => ({
    factory: shop(
      {
        split: step("job:new", ["job:mid", "part:new"]),
        note: logical(["part:new"], ["part:mid"]),
        sign: step("job:mid", "job:complete", { type: "HUMAN_APPROVAL", ...desk }),
        shortcut: logical(["job:mid", tied("part:mid")], ["job:late"]),
        pack: logical(["job:complete", tied("part:mid")], ["job:complete"]),
        drop: logical(["job:failed", tied("part:mid")], ["job:failed"]),
        ...exit(isSound, "job:late"),
      },
      desk,
    ),
  }),
  "a firing that has waited beats a move which comes first by name": (isSound) => ({
    factory: shop({
      write: step("job:new", "job:mid"),
      advance: logical(["job:mid"], ["job:complete"]),
      sweep: logical(["job:mid"], ["job:late"], { behavior: "CRON", cron: { every: "1h" } }),
      ...exit(isSound, "job:late"),
    }),
  }),
  "an unknown label gets past maxRetries": (isSound) => ({
    factory: shop({
      sort: {
        type: "CLASSIFIER_WORKSTATION",
        worker: "crew",
        inputs: ["job:new"],
        classificationRoutes: [{ label: "unknown", outputs: [place("job:complete")] }],
        ...once,
      },
      ...exit(isSound, "job:late"),
    }),
  }),
  "a batch above its limit gets past maxRetries": (isSound) => ({
    factory: shop({
      plan: { ...plan, ...once },
      ...exit(true, "part:new"),
      ...(isSound && { triage: step("job:late", "job:complete") }),
    }),
    scenario: { rules: [on("plan", emits("part", { count: { min: 1, max: 3 } }))] },
  }),
  "only the second use of a rule emits it": (isSound) => ({
    factory: shop({ plan, ...exit(isSound, "part:new") }),
    scenario: shared({}, emits("part")),
  }),
  "the second use of a rule ends before the first": (isSound) => ({
    factory: shop({
      plan,
      fit: logical(["part:new", "label:new"], ["part:complete"]),
      shelve: logical(["part:new"], ["part:late"]),
      ...exit(isSound, "part:late"),
    }),
    scenario: { ...shared(emits("label"), emits("part")), parked: ["label:new"] },
  }),
  "a rule reads the payload that a rejection left": (isSound) => {
    const input = { payloadHash: `sha256:${createHash("sha256").update("redo").digest("hex")}` };
    return {
      factory: shop({
        plan: { ...plan, onRejection: ["job:mid"] },
        redo: step("job:mid", "job:complete"),
        ...exit(isSound, "part:new"),
      }),
      scenario: {
        initialSubmissions: jobs("a"),
        rules: [
          on("plan", { result: "rejected", output: "redo" }),
          { selector: { workstation: "redo", input }, outcomes: [emits("part")] },
        ],
      },
    };
  },
  "one of more children than the bound is left over": (isSound) => ({
    factory: shop({ plan, pair: logical(["part:new", "part:new"], ["part:complete", "part:complete"]) }),
    scenario: { initialSubmissions: jobs("a"), rules: [on("plan", emits("part", { count: isSound ? 4 : 3 }))] },
  }),
  "emitted Work depends, by its lead's name, on Work that has finished": (isSound) => {
    const relation = { type: "DEPENDS_ON", sourceWorkName: "{lead}-label", targetWorkName: "{lead}-part" };
    const relations = [{ ...relation, requiredState: isSound ? "complete" : "late" }];
    return {
      factory: shop({
        plan: step("job:new", "job:mid"),
        file: logical(["part:new"], ["part:complete"]),
        ship: step("job:mid", "job:complete"),
        print: step("label:new", "label:complete"),
      }),
      scenario: {
        initialSubmissions: jobs("a"),
        rules: [
          on("plan", { spawn: { works: [item("{lead}-part", "part")] } }),
          on("ship", { spawn: { works: [item("{lead}-label", "label")], relations } }),
        ],
      },
    };
  },
  "the second given Work's partner comes late": (isSound) => {
    const [last, ...first] = [item("b", "part"), item("a", "job"), item("a", "part"), item("b", "job")].map((one) =>
      batch(one),
    );
    return {
      factory: shop({ fit: logical(["job:new", tied("part:new")], ["job:complete"]), plan }),
      scenario: isSound
        ? { initialSubmissions: [...first, last] }
        : { initialSubmissions: first, arrivals: [{ at: "5m", submit: last }] },
    };
  },
  "the second given Work's partner has another tag": (isSound) => {
    const guards = [".Name", '.Tags["k"]'].map((inputKey) => ({ type: "MATCHES_FIELDS", matchConfig: { inputKey } }));
    const pair = (name, k) => [
      batch(item(name, "job", { tags: { k: name } })),
      batch(item(name, "part", { tags: { k } })),
    ];
    return {
      factory: shop({ fit: logical(["job:new", "part:new"], ["job:complete"], { guards }) }),
      scenario: { initialSubmissions: [...pair("a", "a"), ...pair("b", isSound ? "b" : "z")] },
    };
  },
  "the third given batch has two partners in its trace": (isSound) => {
    const order = (n, ...parts) => batch(item(`job${n}`, "job"), ...parts.map((name) => item(name + n, "part")));
    const part = tied("part:new", "SAME_TRACE_ID");
    return {
      factory: shop({
        sign: step("job:new", "job:complete", { type: "HUMAN_APPROVAL" }),
        fit: logical(["job:complete", part], ["job:complete"]),
        drop: logical(["job:failed", part], isSound ? ["job:failed"] : ["label:complete"]),
      }),
      scenario: { initialSubmissions: [order(1, "x"), order(2, "x"), order(3, "x", "y")] },
    };
  },
};

describe("the search", () => {
  it.each(Object.entries(TRAPS))("refutes a Factory in which %s, and proves its twin", async (_, make) => {
    const trap = make(false);
    const { proof, findings } = checkLoaded({ ...trap, runs: 0 }, {}, QUICK);
    expect(proof.verdict).toBe("refuted");
    await expectReproduced(
      trap.factory,
      findings.find(({ scenario }) => scenario),
    );
    expect(checkLoaded({ ...make(true), runs: 0 }, {}, QUICK).proof.verdict).toBe("proved");
  });

  it("proves a loop from which only a firing that has waited takes Work", () => {
    const factory = shop({
      start: logical(["job:new"], ["job:mid"]),
      again: logical(["job:mid"], ["job:late"]),
      poll: step("job:late", "job:mid"),
      stop: logical(["job:mid"], ["job:complete"], { behavior: "CRON", cron: { every: "24h" } }),
    });
    expect(checkLoaded({ factory, runs: 0 }, {}, QUICK).proof.verdict).toBe("proved");
  });
});
