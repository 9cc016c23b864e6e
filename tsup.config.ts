import { defineConfig, type Options } from "tsup";
import { bundledLicences } from "./scripts/bundled-licences.mjs";
import { cssAsText } from "./scripts/css-as-text.mjs";
import { throughDoors } from "./scripts/through-doors.mjs";
import { withEsModules } from "./scripts/with-es-modules.mjs";

/** A new entry also needs its line under `exports` in package.json; `npm run verify` then checks it. */
const LIBRARY_ENTRIES = {
  index: "src/index.ts",
  operators: "src/entries/operators.ts",
  schedulers: "src/entries/schedulers.ts",
  state: "src/entries/state.ts",
  react: "src/entries/react.ts",
  analysis: "src/entries/analysis.ts",
  testing: "src/entries/testing.ts",
  node: "src/entries/node.ts",
};

const COMMAND_ENTRIES = { main: "src/cli/main.ts", "sweep-worker": "src/threads/worker.ts" };

// Nothing is cleaned first, so dist stays usable during a build. scripts/build.mjs drops what is left over.
const shared = { format: "esm", target: "es2022", splitting: true, removeNodeProtocol: false } satisfies Options;

/** The entries share chunks, so that each class exists once. Dependencies and rxjs stay imports. */
const library: Options = {
  ...shared,
  name: "library",
  entry: LIBRARY_ENTRIES,
  // `npm run typecheck` does the checking; doing it here too would double the build's time.
  dts: { compilerOptions: { noCheck: true } },
  esbuildPlugins: [throughDoors, cssAsText(), bundledLicences("dist/THIRD-PARTY-LICENSES.txt")],
};

/** Loading rxjs file by file takes longer than most runs, so the command carries its dependencies. */
const command: Options = {
  ...shared,
  name: "command",
  entry: COMMAND_ENTRIES,
  outDir: "dist/cli",
  // But for tinypool, which starts its threads from a file of its own.
  noExternal: [/^(?!tinypool$)/],
  // Bundled CommonJS packages still call require() for Node's own modules.
  banner: {
    js: 'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);',
  },
  esbuildPlugins: [throughDoors, bundledLicences("dist/cli/THIRD-PARTY-LICENSES.txt")],
  esbuildOptions: withEsModules,
};

export default defineConfig([library, command]);
