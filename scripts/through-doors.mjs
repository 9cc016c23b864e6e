import { existsSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";

const NAMED = /^(import|export) \{([^}]*)\} from "(\.[^"]*)";/gm;

/** `a, type B, c as d` gives `a`, and `c` as `d`. */
function valuesIn(list) {
  const parts = list.split(",").map((part) => part.trim());
  return parts.filter((part) => part !== "" && !part.startsWith("type ")).map((part) => part.split(" as "));
}

/** Where `name` is declared, and as what, if `path` is a folder whose index.ts only hands it on. */
function originOf(name, path) {
  const door = join(path, "index.ts");
  for (const [, keyword, list, from] of existsSync(door) ? readFileSync(door, "utf8").matchAll(NAMED) : []) {
    const found = keyword === "export" && valuesIn(list).find((names) => names.at(-1) === name);
    if (found) return originOf(found[0], resolve(path, from));
  }
  return [name, path];
}

/**
 * An esbuild plugin that takes each name from its own file, rather than from its folder's index.ts. esbuild splits chunks
 * by the files that an entry can reach, so `run` would otherwise load all of `check` for one function of the summary.
 */
export const throughDoors = {
  name: "through-doors",
  setup(build) {
    build.onLoad({ filter: /\.ts$/ }, ({ path }) => {
      const direct = (_, keyword, list, from) =>
        valuesIn(list)
          .map((names) => {
            const [name, file] = originOf(names[0], resolve(dirname(path), from));
            return `${keyword} { ${name} as ${names.at(-1)} } from ${JSON.stringify(file)};`;
          })
          .join("\n");
      return { contents: readFileSync(path, "utf8").replace(NAMED, direct), loader: "ts" };
    });
  },
};
