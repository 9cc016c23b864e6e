// The server under load, in a process of its own so that its memory can be read apart from its clients'.
import { fork } from "node:child_process";
import { once } from "node:events";
import { Agent, get, request } from "node:http";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath, pathToFileURL } from "node:url";
import { IS_BRIEF, median, printTable, ratioText } from "../measure.mjs";
import { builtRelease, ROOT } from "../release.mjs";

const CLIENTS = 200;
const MARKS = IS_BRIEF ? [2_000, 4_000] : [2_500, 5_000, 10_000];
const SUBMITTERS = 16;
/** The release wrote no attempts, and no state change after a dispatch. */
const EVENTS_PER_WORK = { release: 3, now: 7 };
const OPENING_EVENTS = 3;
/** Queueing the stream for just the stalled client would come to more than this. */
const MOST_BYTES_PER_CLIENT = 40_000;
const DEADLINE_MS = 120_000;

const factory = {
  name: "load",
  workTypes: [
    {
      name: "task",
      states: [
        { name: "new", type: "INITIAL" },
        { name: "done", type: "TERMINAL" },
      ],
    },
  ],
  workers: [{ name: "agent" }],
  workstations: [
    {
      name: "do",
      worker: "agent",
      inputs: [{ workType: "task", state: "new" }],
      outputs: [{ workType: "task", state: "done" }],
    },
  ],
};

/** The child's part. It answers each message with the memory that it holds. */
async function runServer(root) {
  const { serve } = await import(pathToFileURL(join(root, "dist/node.js")));
  const server = await serve({ factory, speed: 600 });
  process.on("disconnect", () => server.close());
  process.on("message", async () => {
    globalThis.gc();
    // Buffers are freed after the collection that finds them.
    await setTimeout(50);
    globalThis.gc();
    const { heapUsed, external } = process.memoryUsage();
    process.send(heapUsed + external);
  });
  process.send(server.url);
}

async function waitFor(isMet, what) {
  const deadlineMs = performance.now() + DEADLINE_MS;
  while (!(await isMet())) {
    if (performance.now() > deadlineMs) throw new Error(`Timed out waiting for ${what}.`);
    await setTimeout(20);
  }
}

/** One copy of the stream. Whichever client is first adds to it, and all others must get the same bytes. */
class Transcript {
  bytes = Buffer.alloc(128 << 20);
  length = 0;
  events = 0;
  #parsed = 0;

  take(offset, chunk) {
    const known = Math.min(chunk.length, this.length - offset);
    if (chunk.compare(this.bytes, offset, offset + known, 0, known) !== 0) throw new Error("Two streams differ.");
    this.length += chunk.copy(this.bytes, this.length, known);
  }

  /** Counts the events so far, and fails on a gap or a repeat. */
  count() {
    const blocks = this.bytes.toString("latin1", this.#parsed, this.length).split("\n\n").slice(0, -1);
    for (const block of blocks) {
      this.#parsed += block.length + 2;
      const { sequence } = JSON.parse(block.split("\n", 1)[0].slice("data: ".length)).context;
      if (sequence !== this.events++) throw new Error(`Event ${sequence} came in place of ${this.events - 1}.`);
    }
    return this.events;
  }
}

async function connect(url, transcript) {
  const [response] = await once(get(`${url}/events`, { agent: false }), "response");
  const client = { response, received: 0 };
  response.on("data", (chunk) => {
    // Each client gets its heartbeats at its own time. They are written whole, between two events.
    const bytes = chunk.includes(":\n\n")
      ? Buffer.from(chunk.toString("latin1").replace(/^:\n\n/gm, ""), "latin1")
      : chunk;
    transcript.take(client.received, bytes);
    client.received += bytes.length;
  });
  return client;
}

async function call(url, agent, body) {
  const outgoing = request(url, { method: body ? "POST" : "GET", agent }).end(JSON.stringify(body));
  const [response] = await once(outgoing, "response");
  const text = (await response.toArray()).join("");
  if (response.statusCode >= 300) throw new Error(`${url} answered ${text}`);
  return JSON.parse(text);
}

async function load(root, eventsPerWork, clientCount) {
  const child = fork(fileURLToPath(import.meta.url), ["server", root], { execArgv: ["--expose-gc"] });
  const agent = new Agent({ keepAlive: true });
  const transcript = new Transcript();
  const result = { bytes: [], latenciesMs: [], submittingMs: 0 };
  let clients = [];
  try {
    const [url] = await once(child, "message");
    clients = await Promise.all(Array.from({ length: clientCount }, () => connect(url, transcript)));
    const [stalled, ...reading] = clients;
    stalled?.response.pause();
    const haveAll = (group, workCount) =>
      transcript.count() === OPENING_EVENTS + eventsPerWork * workCount &&
      group.every(({ received }) => received === transcript.length);

    let submitted = 0;
    for (const mark of MARKS) {
      const submit = async () => {
        while (submitted < mark) {
          const sentMs = performance.now();
          await call(`${url}/work`, agent, { workTypeName: "task", name: `task-${submitted++}` });
          result.latenciesMs.push(performance.now() - sentMs);
        }
      };
      const startedMs = performance.now();
      await Promise.all(Array.from({ length: SUBMITTERS }, submit));
      result.submittingMs += performance.now() - startedMs;
      await waitFor(async () => (await call(`${url}/status`, agent)).categories.terminal === mark, "the Work");
      if (stalled) await waitFor(() => haveAll(reading, mark), "every event at every reading client");
      child.send("memory");
      result.bytes.push((await once(child, "message"))[0]);
    }
    if (stalled) {
      if (stalled.received > transcript.length / 2) throw new Error("The stalled client did not stall.");
      stalled.response.resume();
      await waitFor(() => haveAll(clients, submitted), "every event at the client that stalled");
    }
    return { ...result, events: transcript.events, streamBytes: transcript.length };
  } finally {
    for (const { response } of clients) response.destroy();
    agent.destroy();
    child.disconnect();
  }
}

async function measure(root, eventsPerWork) {
  const alone = await load(root, eventsPerWork, 0);
  const loaded = await load(root, eventsPerWork, CLIENTS);
  const perClient = Math.max(...MARKS.map((_, index) => (loaded.bytes[index] - alone.bytes[index]) / CLIENTS));
  return { alone, loaded, perClient };
}

export default async function () {
  const release = await measure(builtRelease(), EVENTS_PER_WORK.release);
  const now = await measure(ROOT, EVENTS_PER_WORK.now);
  const rate = ({ submittingMs }) => (1_000 * MARKS.at(-1)) / submittingMs;
  const row = (name, digits, read) => [
    name,
    ...[release, now].map((one) => read(one).toFixed(digits)),
    ratioText(read(now) / read(release)),
  ];
  printTable(
    `serve: ${MARKS.at(-1).toLocaleString("en")} Work, one a request; of the ${CLIENTS} streams one is stalled`,
    ["", "Release", "Now", "Ratio"],
    [
      row("Events at each client, all alike and in order", 0, ({ loaded }) => loaded.events),
      row("MB at each client", 1, ({ loaded }) => loaded.streamBytes / 1e6),
      row("Submissions a second, no stream", 0, ({ alone }) => rate(alone)),
      row("Submissions a second, with the streams", 0, ({ loaded }) => rate(loaded)),
      row("Median answer with the streams, ms", 1, ({ loaded }) => median(loaded.latenciesMs)),
      row("Server's memory, no stream, MB", 1, ({ alone }) => alone.bytes.at(-1) / 1e6),
      row("Memory for each client, at most, kB", 1, ({ perClient }) => perClient / 1e3),
    ],
  );
  if (now.perClient > MOST_BYTES_PER_CLIENT) throw new Error("The server's memory grows with its clients' streams.");
}

if (process.argv[2] === "server" && process.send) await runServer(process.argv[3]);
