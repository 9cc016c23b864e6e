import { resolve } from "node:path";

/** By generated module: the validators that a page does without. */
const SPARED = {
  scenario: ["validateScenarioV1", "validateScenarioV2", "validateSubmissionsV1", "validateSubmissionsV2"],
  checkpoint: ["validateCheckpoint"],
  recording: ["validateHeader", "validateEnding", "validateEvent", "validatePayloads"],
};

/**
 * An esbuild plugin for the pages, which are a quarter smaller for it. A page holds only a recording and a scenario
 * that the command has read or run, and reads no checkpoint, so their schemas need no second asking. The validator of a
 * batch that a dispatch emits stays, since its verdict decides how the dispatch ends.
 */
export const checkedInputs = {
  name: "checked-inputs",
  setup({ onResolve, onLoad }) {
    const namespace = "checked-inputs";
    const filter = new RegExp(`/generated/(${Object.keys(SPARED).join("|")})\\.js$`);
    onResolve({ filter, namespace: "file" }, ({ path, resolveDir }) => {
      return { path: filter.exec(path)[1], namespace, pluginData: resolve(resolveDir, path) };
    });
    onLoad({ filter: /./, namespace }, ({ path, pluginData: file }) => {
      const spared = SPARED[path].map((name) => `export const ${name} = () => true;`);
      return { contents: [`export * from ${JSON.stringify(file)};`, ...spared].join("\n"), resolveDir: "." };
    });
  },
};
