import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const rxjsRoot = dirname(createRequire(import.meta.url).resolve("rxjs/package.json"));

/** Has esbuild take packages' ES module builds: they shed unused code, and jsonc-parser's other cannot be bundled. */
export function withEsModules(options) {
  return Object.assign(options, {
    mainFields: ["module", "main"],
    alias: { rxjs: join(rxjsRoot, "dist/esm/index.js") },
  });
}
