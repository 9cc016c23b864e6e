// What one import adds to a page: bundled with its dependencies, rxjs included, minified and gzipped.
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";
import * as operators from "factory-emulator/operators";
import { printTable } from "../measure.mjs";

const kilobytesText = (bytes) => `${(bytes / 1_000).toFixed(1)} KB`;

function row(name, entry) {
  const { outputFiles } = buildSync({
    stdin: {
      contents: `export { ${name} } from "${entry}";`,
      resolveDir: fileURLToPath(new URL(".", import.meta.url)),
    },
    bundle: true,
    minify: true,
    format: "esm",
    platform: "browser",
    write: false,
    logLevel: "error",
  });
  return [`\`${name}\``, kilobytesText(gzipSync(outputFiles[0].contents).length)];
}

export default async function bundleSection() {
  printTable(
    "Browser bundles",
    ["Import", "Gzipped"],
    [
      row("emulate", "factory-emulator"),
      ...Object.keys(operators).map((name) => row(name, "factory-emulator/operators")),
    ],
  );
}
