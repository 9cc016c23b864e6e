import { spawn } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { EventSource } from "eventsource";
import { concat, from, NEVER } from "rxjs";
import { onTestFinished, vi } from "vitest";
import { PlaybackScheduler } from "../../schedulers";
import { emulate } from "../../src";
import { serve } from "../../src/server/serve";
import { MAIN } from "../cli/command";

export const SESSION = "/factory-sessions/~default";

const route = (state) => [{ workType: "task", state }];

/** A task is built and then reviewed, each under a pool of two. Nothing takes one that is `held`. */
export const factory = {
  name: "workshop",
  workTypes: [
    {
      name: "task",
      handlingBehavior: ["DEFAULT"],
      states: [
        { name: "new", type: "INITIAL" },
        { name: "built", type: "PROCESSING" },
        { name: "held", type: "PROCESSING" },
        { name: "complete", type: "TERMINAL" },
        { name: "failed", type: "FAILED" },
      ],
    },
  ],
  resources: [{ name: "agents", capacity: 2 }],
  workers: [{ name: "agent" }],
  workstations: [
    ["build", "new", "built"],
    ["review", "built", "complete"],
  ].map(([name, input, output]) => ({
    name,
    worker: "agent",
    resources: [{ name: "agents", capacity: 1 }],
    inputs: route(input),
    outputs: route(output),
  })),
};

/** The same, with a person who reviews. */
export const approvalFactory = {
  ...factory,
  workstations: [
    factory.workstations[0],
    {
      name: "review",
      type: "HUMAN_APPROVAL",
      description: "Sign it off.",
      inputs: route("built"),
      outputs: route("complete"),
      onRejection: route("failed"),
    },
  ],
};
export const pendingReviews = { rules: [{ selector: { workstation: "review" }, outcomes: [{ result: "pending" }] }] };

export const drawnScenario = {
  seed: "served",
  rules: [
    {
      selector: {},
      choices: [
        { weight: 5, duration: { uniform: { min: 1, max: 900 } }, output: "naïve\nline\u2028" },
        { weight: 1, result: "failed", duration: 0 },
      ],
    },
  ],
};

export function batch(requestId, ...works) {
  const items = works.map((work) => ({ workTypeName: "task", ...(typeof work === "string" ? { name: work } : work) }));
  return { type: "FACTORY_REQUEST_BATCH", requestId, works: items };
}

export const until = (check) => vi.waitFor(check, { timeout: 60_000, interval: 5 });

/** The text of each event that `emulate` gives for these timed commands, up to a virtual time. */
export function emulated(options, commands, untilMs) {
  const scheduler = new PlaybackScheduler({ paused: true });
  const texts = [];
  const run = emulate({
    ...options,
    scenario: { ...options.scenario, attempts: true },
    scheduler,
    commands$: concat(from(commands), NEVER),
  }).subscribe(({ events }) => texts.push(...events.map((event) => JSON.stringify(event))));
  scheduler.advanceBy(untilMs);
  run.unsubscribe();
  return texts;
}

/** Calls on one server. `node:http` is used since `fetch` cannot set `Host`. */
export function client(url, commonHeaders = {}) {
  async function send(method, path, body, headers = {}) {
    const outgoing = request(url + path, { method, headers: { ...commonHeaders, ...headers } });
    outgoing.end(body === undefined || typeof body === "string" || Buffer.isBuffer(body) ? body : JSON.stringify(body));
    const [response] = await once(outgoing, "response");
    outgoing.on("error", () => {});
    const text = Buffer.concat(await response.toArray()).toString();
    const isJson = text !== "" && response.headers["content-type"]?.startsWith("application/json");
    return { status: response.statusCode, headers: response.headers, body: isJson ? JSON.parse(text) : text };
  }

  /** A standard client. It reconnects by itself, as in a browser. */
  function listen(path = "/events") {
    const source = new EventSource(url + path, {
      fetch: (input, init) => fetch(input, { ...init, headers: { ...init.headers, ...commonHeaders } }),
    });
    const heard = { source, texts: [], errors: [] };
    source.onmessage = ({ data }) => heard.texts.push(data);
    source.onerror = ({ code }) => heard.errors.push(code);
    onTestFinished(() => source.close());
    return heard;
  }

  /** A raw stream, which is not read until the test does so. */
  async function open(path = "/events", headers = {}) {
    const outgoing = request(url + path, { agent: false, headers: { ...commonHeaders, ...headers } }).end();
    onTestFinished(() => void outgoing.destroy());
    const [response] = await once(outgoing, "response");
    response.on("error", () => {});
    return response;
  }

  /** The history as a new stream gives it, up to the last event that the server has. */
  async function history() {
    const last = (await send("GET", "/emulator/checkpoint")).body.events.at(-1);
    const { source, texts } = listen();
    await until(() => {
      if (!texts.includes(last)) throw new Error("The stream has not caught up.");
    });
    source.close();
    return texts;
  }

  return {
    url,
    send,
    listen,
    open,
    history,
    get: (path, headers) => send("GET", path, undefined, headers),
    post: (path, body, headers) => send("POST", path, body, headers),
    put: (requestId, ...works) => send("PUT", `/work-requests/${requestId}`, batch(requestId, ...works)),
    advance: (durationMs) => send("POST", "/emulator/advance", { durationMs }),
    status: async () => (await send("GET", "/emulator/status")).body,
  };
}

/** An embedded server on a free port, paused unless the test says otherwise. */
export async function start(options = {}) {
  const notices = [];
  const server = await serve({ factory, speed: 0, onNotice: (line) => notices.push(line), ...options });
  onTestFinished(() => server.close());
  return { server, notices, ...client(server.url, options.token ? { Authorization: `Bearer ${options.token}` } : {}) };
}

/** The command as a process of its own. `url` is undefined if it ended instead of serving. */
export async function startCommand(cwd, args, env = {}) {
  const child = spawn(process.execPath, [MAIN, "serve", "--port", "0", ...args], { cwd, env });
  onTestFinished(() => void child.kill("SIGKILL"));
  const stderr = child.stderr.toArray().then((chunks) => chunks.join(""));
  const exit = once(child, "exit").then(async ([code]) => ({ code, stderr: await stderr }));
  const url = await Promise.race([once(child.stdout, "data").then(([line]) => `${line}`.trim()), exit.then(() => {})]);
  return { child, exit, ...client(url) };
}
