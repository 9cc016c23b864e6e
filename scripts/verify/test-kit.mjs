import { readFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";

/** The build heads each module's code with the name of its source. */
const KIT_SOURCE = /^\/\/ (src\/testing\/\S+)$/gm;

/** The test kit's sources among all that an entry loads, used or not, so that no bundler has to shake them out. */
function kitSourcesIn(consumer, specifier) {
  const { metafile } = buildSync({
    stdin: { contents: `export * from "${specifier}";`, resolveDir: consumer },
    absWorkingDir: consumer,
    bundle: true,
    platform: "node",
    format: "esm",
    metafile: true,
    write: false,
    logLevel: "silent",
  });
  return Object.keys(metafile.inputs)
    .filter((file) => file !== "<stdin>")
    .flatMap((file) => [...readFileSync(join(consumer, file), "utf8").matchAll(KIT_SOURCE)])
    .map(([, source]) => source);
}

/** Each entry of the package installed in `consumer`, but the kit's own, that would bring the kit into a bundle. */
export function testKitProblems(consumer, specifiers) {
  return specifiers.flatMap((specifier) => {
    const sources = kitSourcesIn(consumer, specifier);
    if (!specifier.endsWith("/testing")) return sources.map((source) => `${specifier} pulls in ${source}`);
    return sources.length > 0 ? [] : [`${specifier} shows no sign of the test kit, so this check is blind`];
  });
}
