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
