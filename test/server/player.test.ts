import { expect, it, onTestFinished } from "vitest";
import { createPlayer } from "../../src/state";
import { factory, start } from "./support";

it("takes another Factory from a player, once it is idle", async () => {
  const versioned = { ...factory, version: { logical: "4", physical: "2030-01-01T00:00:00Z" } };
  const { url, put, advance } = await start({ factory: versioned });
  const player = createPlayer({ url });
  onTestFinished(() => player.dispose());
  const renamed = { ...versioned, name: "renamed" };
  await put("r", "a");
  await expect(player.replaceFactory({ factory: renamed })).rejects.toThrow("unfinished");
  await advance(120_000);
  await expect(player.replaceFactory({ factory: renamed, scenario: {} })).rejects.toThrow("keeps the scenario");
  expect(await player.replaceFactory({ factory: renamed })).toEqual({ atMs: 120_000 });
  expect(player.factory$.getValue().name).toBe("renamed");
});
