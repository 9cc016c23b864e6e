import { deepStrictEqual } from "node:assert";
import { runInNewContext } from "node:vm";
import { buildSync } from "esbuild";
import ts from "typescript";
import { failIfAny } from "./run.mjs";

/** Each place where a script turns text into code, which a Content Security Policy forbids. */
export function codeFromText(script) {
  const found = [];
  const visit = (node) => {
    const callee = ts.isCallExpression(node) || ts.isNewExpression(node) ? node.expression.getText() : "";
    if (/^(\(0, ?)?((globalThis|window|self)\.)?(eval|Function)\)?$/.test(callee))
      found.push(node.getText().slice(0, 80));
    ts.forEachChild(node, visit);
  };
  visit(ts.createSourceFile("bundle.js", script, ts.ScriptTarget.Latest, true));
  return found;
}

/** Bundles the installed entries, then reruns the references where there is neither Node nor eval. */
export async function checkBrowserBundle(consumer, specifiers) {
  const contents = specifiers.map((specifier, index) => `export * as entry${index} from "${specifier}";`).join("\n");
  // For this platform esbuild fails on any import of a Node module.
  const { outputFiles } = buildSync({
    stdin: { contents: `${contents}\nexport * from "factory-emulator";`, resolveDir: consumer },
    bundle: true,
    platform: "browser",
    format: "iife",
    globalName: "emulator",
    write: false,
    logLevel: "silent",
  });
  const script = outputFiles[0].text;
  failIfAny(codeFromText(script).map((call) => `The browser bundle makes code from text: ${call}`));

  const webGlobals = {
    queueMicrotask,
    setTimeout,
    clearTimeout,
    setInterval,
    clearInterval,
    TextEncoder,
    Event,
    EventTarget,
  };
  const rerun = `Promise.all(
    emulator.loadFactoryEmulatorRuntimeReferences().map(emulator.compareFactoryEmulatorRuntimeReference),
  ).then(JSON.stringify)`;
  const results = await runInNewContext(`${script};${rerun}`, webGlobals, {
    contextCodeGeneration: { strings: false },
  });
  deepStrictEqual(JSON.parse(results), Array(11).fill({ matches: true }));
}
