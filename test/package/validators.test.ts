import { build } from "esbuild";
import { expect, it } from "vitest";
import * as operators from "../../operators";
import { validateSubmissionsV2 } from "../../schema/generated/scenario.js";

async function validatorsIn(names, entry) {
  const { metafile } = await build({
    stdin: { contents: `export { ${names} } from "${entry}";`, resolveDir: process.cwd() },
    bundle: true,
    format: "esm",
    write: false,
    metafile: true,
  });
  const inputs = Object.keys(Object.values(metafile.outputs)[0].inputs);
  return inputs.flatMap((path) => /generated\/(.*)\.js/.exec(path)?.[1] ?? []).sort();
}

it("a bundle holds only the validators that it needs", async () => {
  expect(await validatorsIn("emulate", "./src")).toEqual(["checkpoint", "factory", "scenario"]);
  expect(await validatorsIn(Object.keys(operators), "./operators")).toEqual(["echo"]);
});

it("a validator gives up on a long list of bad items, and reads a long good one to its end", () => {
  expect(validateSubmissionsV2(Array(50_000).fill({}))).toBe(false);
  expect(validateSubmissionsV2.errors.length).toBeLessThan(1_100);
  const good = Array(5_000).fill({ name: "a", workType: "task", state: "init" });
  expect(validateSubmissionsV2(good)).toBe(true);
  expect(validateSubmissionsV2([...good, {}])).toBe(false);
});
