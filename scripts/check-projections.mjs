// Reads real recordings, and holds what the projections make of them against what is known of those runs:
// node scripts/check-projections.mjs <corpus folder> <conformance folder>
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { lastValueFrom, toArray } from "rxjs";
import { replayRecording } from "../dist/index.js";
import { loadRecording } from "../dist/node.js";
import { board, dispatchSpans, poolUse } from "../dist/operators.js";

const [corpus, conformance] = process.argv.slice(2);
if (!conformance) throw new Error("Usage: node scripts/check-projections.mjs <corpus folder> <conformance folder>");

/** In this release an emitter's input left the board, where today's rules send it on. */
const DROPPED_BY_HOSTED = new Map([["spawn-family-festival.json", "midsummer"]]);

const valuesOf = (recording, operator) => lastValueFrom(replayRecording(recording).pipe(operator, toArray()));
const listed = (works) => works.map(({ name, workType, state }) => `${name} ${workType}:${state}`).sort();

function expectedOf(name) {
  const path = ["hosted", "rules"].map((suite) => join(conformance, suite, name)).find(existsSync);
  return path && JSON.parse(readFileSync(path, "utf8")).expected;
}

async function check(path) {
  const recording = await loadRecording(path);
  const boards = await valuesOf(recording, board());
  const spans = await valuesOf(recording, dispatchSpans());
  assert.equal(spans.length, recording.events.filter(({ type }) => type === "DISPATCH_REQUEST").length);
  for (const { workstation, workIds, works } of spans) {
    const { inputs } = recording.factory.workstations.find(({ name }) => name === workstation);
    assert.equal(works.length, workIds.length, `${workstation} took Work that is not on the board`);
    for (const { name, workType, state, dispatchId } of works) {
      const isInput = inputs.some((input) => input.workType === workType && input.state === state);
      assert.ok(isInput && dispatchId === undefined, `${workstation} took ${name}, which did not wait in its inputs`);
    }
  }
  // The releases whose requests list no claims did not keep to their pools.
  const isKept = recording.events.every(({ type, payload }) => type !== "DISPATCH_REQUEST" || payload.resources);
  for (const { pools } of await valuesOf(recording, poolUse())) {
    for (const { used, capacity } of Object.values(pools)) assert.ok(used >= 0 && (used <= capacity || !isKept));
  }
  const finalWork = expectedOf(basename(path))?.finalWork.filter(
    ({ name }) => name !== DROPPED_BY_HOSTED.get(basename(path)),
  );
  if (finalWork) assert.deepEqual(listed(boards.at(-1).works()), listed(finalWork));
  console.log(`ok    ${path}: ${spans.length} dispatches${finalWork ? ", and the final board of its case" : ""}`);
}

for (const folder of [join(corpus, "recordings"), join(conformance, "hosted-recordings")]) {
  for (const name of readdirSync(folder)) if (!name.endsWith(".md")) await check(join(folder, name));
}
