// Who may import whom. `npm run lint` enforces it, and biome.json has the rules for globals.

/** Lowest first. A folder imports only those before it. */
const FOLDERS = [
  "schema",
  "fixtures",
  "src/common",
  "src/model",
  "src/events",
  "schedulers",
  "operators",
  "src/kernel",
  "src/run",
  "src/upstream",
  "src/connect",
  "src/state",
  "src/analysis",
  "src/testing",
  "src/files",
  "src/threads",
  "src/server",
  "src/cli",
];
const DATA = "^(schema|fixtures)/";
const NODE = "^src/(files|threads|server|cli)/";
const ENTRIES = "^src/(index\\.ts$|entries/)";
const PAGES = "^src/(react|dashboard)/";

const anyOf = (folders) => `^(${folders.join("|")})/`;
const refuse = (name, comment, from, to) => ({ name, comment, severity: "error", from, to });
const OURS = "^(src|operators|schedulers)/";
const KNOWN = [anyOf(FOLDERS), ENTRIES, PAGES];

export default {
  forbidden: [
    refuse("cycle", "Move what both need to a file below both. Types count too.", {}, { circular: true }),
    ...FOLDERS.map((folder, index) =>
      refuse(
        "arrow-back",
        "A folder imports only those before it in .dependency-cruiser.mjs.",
        { path: anyOf([folder]) },
        { path: [...FOLDERS.slice(index + 1).map((later) => anyOf([later])), ENTRIES, PAGES] },
      ),
    ),
    refuse("arrow-back", "The pages are made of the views.", { path: "^src/react/" }, { path: "^src/dashboard/" }),
    refuse(
      "side-door",
      "Import another folder through its index.ts.",
      { path: "^(src/[^/]+|[^/]+)" },
      { path: OURS, pathNot: ["^$1/", "^(src/[^/]+|operators|schedulers)/index\\.ts$", ENTRIES] },
    ),
    refuse(
      "node",
      "Only files, threads, server and cli may touch Node.",
      { pathNot: NODE },
      { dependencyTypes: ["core"] },
    ),
    refuse(
      "node",
      "Only the entry for Node may export what touches Node.",
      { path: ENTRIES, pathNot: "^src/entries/node\\.ts$" },
      { path: [NODE, "^src/entries/node\\.ts$"] },
    ),
    refuse(
      "test-kit",
      "The test kit is for users' tests alone.",
      { pathNot: "^src/(testing/|entries/testing\\.ts$)" },
      { path: "^src/(testing/|entries/testing\\.ts$)" },
    ),
    refuse(
      "page",
      "A page imports only the public browser entries and the views.",
      { path: PAGES },
      { path: [anyOf(FOLDERS), "^src/entries/node\\.ts$"] },
    ),
    refuse("no-folder", "Give this file's folder its place in .dependency-cruiser.mjs.", { pathNot: KNOWN }, {}),
    refuse(
      "no-folder",
      "Source imports only source and packages, and its own files by relative path.",
      {},
      { pathNot: [...KNOWN, "(^|/)node_modules/", "^package\\.json$"], dependencyTypesNot: ["core"] },
    ),
  ],
  options: {
    tsPreCompilationDeps: true,
    doNotFollow: { path: ["node_modules", DATA] },
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "types", "default"] },
    skipAnalysisNotInRules: true,
  },
};
