import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseRecording } from "../../src/events/parse-recording";
import { lineByLineLayout, textLayout } from "../../src/events/recording-layouts";
import { recordingInPieces } from "../../src/files/recording-file";
import { folderWith } from "./support";

const sample = JSON.parse(readFileSync("fixtures/recordings/newsroom.factory-recording.v1.json", "utf8"));
const saved = (content) => join(folderWith({ run: content }), "run");
const eachOn = (records, line = (json) => `${json}\n`) => records.map((one) => line(JSON.stringify(one))).join("");
// Longer than two pieces, which end in the middle of its characters.
const events = sample.events.with(3, { ...sample.events[3], note: "€😀".repeat(320_000) });
const document = JSON.stringify({ ...sample, events });
const replayV2 = [
  { recordType: "header", schemaVersion: "agent-factory.replay.v2" },
  ...events.map((event) => ({ recordType: "event", event })),
];

test.each([
  ["a recording", document],
  ["a replay v1", JSON.stringify({ schemaVersion: "agent-factory.replay.v1", events }, undefined, 2)],
  ["a replay v2", eachOn(replayV2)],
  ["server-sent events", eachOn(events, (json) => `data: ${json}\r\n\r\n`)],
  ["one event a line", eachOn(events)],
  ["UTF-16", eachOn(events), "utf16le"],
])("%s reads in pieces as it does whole", (_, text, encoding = "utf8") => {
  expect(recordingInPieces(saved(Buffer.from(`\ufeff${text}`, encoding)))).toEqual(parseRecording(text));
});

test.each([
  [document.slice(0, -3), /cut short/],
  [`${document} {}`, /not valid JSON/],
  [Buffer.from([0x7b, 0xff, 0x7d]), /not text/],
])("damage %# is refused with its cause", (content, cause) => {
  expect(() => recordingInPieces(saved(content))).toThrow(cause);
});

test("lines and their numbers do not depend on where a piece ends", () => {
  const text = eachOn([{ type: 1, context: 1 }, 2, 3], (json) => `${json}\r\n\r`);
  const property = fc.property(fc.nat(text.length), fc.nat(3), (cut, length) => {
    const pieces = [text.slice(0, cut), text.slice(cut, cut + length), text.slice(cut + length)];
    expect(lineByLineLayout(text, pieces, () => {})).toEqual(textLayout(text, () => {}));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
