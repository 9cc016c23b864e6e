import { factoryOf } from "../support/build";

export { queueFactory } from "../analysis/summary-factories";

export const jobs = (count, workType = "job") => ({
  works: Array.from({ length: count }, (_, index) => ({ name: `${workType}-${index}`, workType })),
});

export const exponential = (mean) => ({ exponential: { mean } });

const claims = (name) => [{ name, capacity: 1 }];

/** Work is cut and then sewn, each with a pool of its own, and sewn again if it is rejected. */
export const tailor = factoryOf(
  ["job"],
  {
    cut: { inputs: ["job:new"], outputs: ["job:mid"], resources: claims("knives") },
    sew: { inputs: ["job:mid"], outputs: ["job:complete"], onRejection: ["job:mid"], resources: claims("needles") },
  },
  {
    resources: [
      { name: "knives", capacity: 1 },
      { name: "needles", capacity: 1 },
    ],
  },
);

export const tailorScenario = {
  initialSubmissions: jobs(6),
  rules: [
    { selector: { workstation: "cut" }, outcomes: [{ duration: exponential("1m"), cost: 0.1 }] },
    {
      selector: { workstation: "sew" },
      choices: [
        { weight: 7, duration: exponential("10m"), cost: 0.7 },
        { weight: 2, result: "rejected", duration: exponential("3m"), cost: 0.3 },
        { weight: 1, result: "failed", duration: "1m" },
      ],
    },
  ],
};

/** Rejected Work goes where nothing takes it. */
export const deadEnd = factoryOf(
  ["job"],
  {
    serve: {
      inputs: ["job:new"],
      outputs: ["job:complete"],
      onRejection: ["job:late"],
      onContinue: ["job:new"],
      resources: claims("servers"),
    },
  },
  { resources: [{ name: "servers", capacity: 1 }] },
);

/** One Work, done in an hour, or stuck after a second. */
export const sometimesStuck = {
  initialSubmissions: jobs(1),
  rules: [
    {
      choices: [
        { duration: "1h", cost: 5 },
        { result: "rejected", duration: "1s" },
      ],
    },
  ],
};
