import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

function licenceOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|notice)/i.test(file))
    .map((file) => readFileSync(join(folder, file), "utf8").trim());
  return [`${name} ${version} (${license})`, ...texts].join("\n\n");
}

/** An esbuild plugin that writes the licence of every package in a bundle to `path`, as those licences ask. */
export function bundledLicences(path) {
  return {
    name: "bundled-licences",
    setup(build) {
      build.initialOptions.metafile = true;
      build.onEnd(({ metafile }) => {
        if (!metafile) return;
        const folders = Object.values(metafile.outputs)
          .flatMap(({ inputs }) => Object.keys(inputs))
          .flatMap((input) => input.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []);
        mkdirSync(dirname(path), { recursive: true });
        writeFileSync(path, `${[...new Set(folders)].sort().map(licenceOf).join("\n\n----\n\n")}\n`);
      });
    },
  };
}
