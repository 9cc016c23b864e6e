import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { expect, test } from "vitest";
import * as operators from "../../operators";

test.each(Object.keys(operators))("%s alone, with the RxJS that it needs, is under 10 KB gzipped", async (name) => {
  const { outputFiles } = await build({
    stdin: { contents: `export { ${name} } from "factory-emulator/operators";`, resolveDir: process.cwd() },
    bundle: true,
    minify: true,
    format: "esm",
    write: false,
    logLevel: "error",
  });
  expect(gzipSync(outputFiles[0].contents).length).toBeLessThan(10_000);
});
