import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadRecording } from "../../src/entries/node";
import { folderWith, lines, refusal } from "./support";

const SAMPLE = "fixtures/recordings/newsroom.factory-recording.v1.json";
const sample = readFileSync(SAMPLE, "utf8");
const { events } = JSON.parse(sample);
const eventLines = events.map((event) => `${JSON.stringify(event)}\n`).join("");
const load = (content, options?) => loadRecording(join(folderWith({ run: content }), "run"), options);

test("the sample opens", async () => {
  expect(await loadRecording(SAMPLE)).toEqual(JSON.parse(sample));
});

test.each([
  ["UTF-16 with CRLF", Buffer.from(`\ufeff${eventLines.replaceAll("\n", "\r\n")}`, "utf16le")],
  ["a comment above one event a line", `// Monday\n${eventLines}`],
  ["a comment and a trailing comma", `// Monday\n${sample.replace(/}\s*$/, ",}")}`],
])("a file with %s reads like a clean one", async (_, content) => {
  expect((await load(content)).events).toEqual(events);
});

test("a code fence is named as the cause", async () => {
  await expect(load(`\`\`\`json\n${eventLines}\`\`\``)).rejects.toThrow("Markdown code fence");
});

test("a warning names its file and line", async () => {
  const warnings = [];
  await load(eventLines.slice(0, -9), { onWarning: (warning) => warnings.push(warning) });
  expect(lines(warnings)).toEqual([`run:${events.length}: The last record is cut off, and was left out.`]);
});

test.each(
  [
    [
      "a wrong field in a document",
      sample.replace('"sequence":2,', '"sequence":"2",'),
      /^run:4:\d+ events\[2\].context.sequence: Expected/,
    ],
    [
      "a wrong field on a line",
      eventLines.replace('"sequence":2,', '"sequence":"2",'),
      /^run:3 context.sequence: Expected/,
    ],
    ["a document that is cut off", sample.slice(0, -3), /^run:35:\d+: Invalid JSON at the end of the file/],
    ["a broken first line", eventLines.replace("{", "{{"), /^run:1\b.*JSON/],
    ["another kind of file", "name: newsroom\n", /^run: This is not a recording/],
    ["an empty file", "", /^run: It is empty/],
    ["a comment alone", "// Monday\n", /^run\b.*It is empty/],
  ].map(([name, content, message]) => ({ name, content, message })),
)("$name is refused at its place", async ({ content, message }) => {
  expect(await refusal(load(content))).toEqual([expect.stringMatching(message)]);
});
