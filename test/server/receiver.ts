import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";

/** A webhook's receiver on loopback. `answer` gives the status, or `[status, headers]`, for the nth request, or nothing to leave it hanging. */
export async function receiver(answer = (_index) => 204) {
  const received = [];
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    const taken = { path: request.url, headers: request.headers, body, atMs: performance.now() };
    const [status, headers] = [answer(received.push(taken) - 1)].flat();
    if (status) response.writeHead(status, { Location: "/elsewhere", ...headers }).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  return { url: `http://127.0.0.1:${server.address().port}/hook`, received, close };
}
