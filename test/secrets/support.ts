import { gunzipSync } from "node:zlib";
import { expect } from "vitest";
import { factoryOf, MOVE, routes, station } from "../support/small-factory";

/** Every secret here matches it. A time in milliseconds does not: when things happen cannot be hidden. */
const CANARY = /canary|7919(?!000)/gi;

const SECRET = { sensitive: true };

/** Its secrets have no effect on a run. Work of type `b` is stranded. */
export const inert = factoryOf([station("fill", "a:init > a:complete b:mid", { env: { TILL: "canary-env" } })], {
  workers: [
    { name: "agent", model: `\${password}`, stopToken: `\${password}` },
    { name: "post", definition: { auth: { secretRef: "canary-auth", more: [{ pin: 7919 }] } } },
  ],
  invocationSignature: {
    parameters: [
      { name: "password", externalName: "pass-word", aliases: ["pw"], defaultValue: "canary-default", ...SECRET },
      { name: "keys", defaultValues: ["canary-a"], choices: ["canary-a", "canary-b"], ...SECRET },
      { name: "greeting" },
    ],
  },
  examples: [{ name: "usual", args: { pw: "canary-example", greeting: "hello" } }],
});

export const inertScenario = {
  args: { pw: "canary-given", keys: "canary-b", greeting: "good-morrow" },
  initialSubmissions: [{ name: "marmalade", workType: "a", tags: { env: "staging" } }],
};

/** Its secrets set an interval, a deadline, a number of visits and a worker. */
export const acting = factoryOf(
  [
    station("tick", "a:init > a:init job:init", { behavior: "CRON", cron: { every: `\${every}` } }),
    station("do", "job:init > job:complete", { worker: `\${who}`, limits: { maxExecutionTime: `\${limit}` } }),
    station("give-up", "b:init > b:failed", {
      ...MOVE,
      guards: [{ type: "VISIT_COUNT", workstation: "do", maxVisits: 9000, maxVisitsArgument: "visits" }],
    }),
  ],
  {
    workers: [{ name: "agent" }, { name: "other" }],
    invocationSignature: {
      parameters: [
        { name: "every", defaultValue: "7919s", ...SECRET },
        ...["who", "limit", "visits"].map((name) => ({ name, ...SECRET })),
      ],
    },
  },
);
const [first] = acting.workTypes;
acting.workTypes.push({ name: "job", states: [...first.states, { name: "skipped", type: "TERMINAL" }] });

export const actingScenario = {
  until: "5h",
  args: { who: "other", limit: "0.7919h", visits: 7919 },
  initialSubmissions: routes("a:init", "b:init").map(({ workType }) => ({ name: `the-${workType}`, workType })),
  rules: [{ selector: { worker: "other" }, outcomes: [{ duration: "2m" }] }],
};

export function dataOf(html: string) {
  return JSON.parse(/<script id="data"[^>]*>(.*?)<\/script>/s.exec(html)[1]);
}

/** All that a report carries, without its script. */
export function unpacked(html: string): string {
  const { header, chunks } = dataOf(html);
  return [header, ...chunks].map((packed) => gunzipSync(Buffer.from(packed, "base64")).toString()).join("\n");
}

export function leaksIn(output: unknown): string[] {
  return (typeof output === "string" ? output : JSON.stringify(output)).match(CANARY) ?? [];
}

/** Each output must show `shown`, so that an empty one cannot pass. */
export function expectClean(outputs: Record<string, unknown>, shown: RegExp): void {
  for (const [name, output] of Object.entries(outputs)) {
    expect(leaksIn(output), name).toEqual([]);
    expect(shown.test(JSON.stringify(output)), `${name} shows ${shown}`).toBe(true);
  }
}
