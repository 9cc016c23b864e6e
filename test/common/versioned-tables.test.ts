import fc from "fast-check";
import { expect, test } from "vitest";
import { rowAt, rowsOf, VersionedTables } from "../../src/common";
import { seeded } from "../support/random-run";

test("every version of the rows reads like a copied array, in any order", () => {
  const change = fc.tuple(fc.oneof(fc.nat(70), fc.nat(40_000)), fc.option(fc.nat(), { nil: undefined, freq: 3 }));
  const batches = fc.array(fc.array(change, { maxLength: 40, size: "max" }), { maxLength: 30, size: "max" });
  const property = fc.property(batches, fc.func(fc.nat()), (batches, rank) => {
    let rows = new VersionedTables([], undefined);
    let model = new Map();
    const versions = batches.map((changes, index) => {
      rows = new VersionedTables(
        changes.flatMap((change) => [0, ...change]),
        rows,
      );
      model = new Map([...model, ...changes]);
      return { rows, model, order: rank(index) };
    });
    for (const version of versions.sort((a, b) => a.order - b.order)) {
      const entries = [...version.model].sort(([a], [b]) => a - b);
      expect(rowsOf(version.rows.table(0))).toEqual(entries.flatMap(([, row]) => row ?? []));
      expect([...model.keys()].map((index) => rowAt(version.rows.table(0), index))).toEqual(
        [...model.keys()].map((index) => version.model.get(index)),
      );
    }
  });
  fc.assert(property, seeded(30));
});

test("versions that are boiled down unread still read as they were", () => {
  const model = new Map();
  const kept = [];
  let rows = new VersionedTables([], undefined);
  for (let version = 0; version < 3_000; version++) {
    const writes = [];
    for (let n = 0; n < 40; n++) {
      const [index, row] = [(version * 31 + n * 977) % (version + 50), (version + n) % 5 === 0 ? undefined : version];
      writes.push(0, index, row);
      model.set(index, row);
    }
    rows = new VersionedTables(writes, rows);
    if (version === 1_000) rows.table(0);
    if (version % 97 === 0) kept.push([rows, new Map(model)]);
  }
  for (const [version, expected] of kept.reverse()) {
    expect(rowsOf(version.table(0))).toEqual([...expected].sort(([a], [b]) => a - b).flatMap(([, row]) => row ?? []));
  }
});
