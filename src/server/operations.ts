/**
 * Every operation of the API, for the router, the docs and the tests. `S` is `/factory-sessions/{session}`.
 * A served one lists its other routes, which are mostly those of older hosted releases.
 */
export const SERVED = {
  "GET S/events": ["GET /events"],
  "GET S/sync-preflight": [],
  "GET /factory-sessions": [],
  "GET S": [],
  "DELETE S": [],
  "POST S/work": ["POST /work"],
  "PUT S/work-requests/{id}": ["PUT /work-requests/{id}"],
  "GET S/work": ["GET /work"],
  "GET S/work/{id}": ["GET /work/{id}"],
  "POST S/work/{id}/move": ["POST /work/{id}/move"],
  "POST S/invocations": ["POST /invocations"],
  "GET S/status": ["GET /status"],
  "GET S/result": [],
  "GET S/approvals": [],
  "GET S/approvals/{id}": [],
  "POST S/pause": ["POST /pause"],
  "POST S/resume": ["POST /resume"],
  "POST S/cancel": [],
  "POST S/terminate": [],
  "POST /shutdown": [],
  "GET S/factory": [],
  "GET /factory/~current": [],
  "PUT S/factory": [],
  "POST /factory": [],
  "POST S/resources/{id}/capacity": [],
  "POST /factory-validations": [],
  "GET S/dispatches": [],
  "GET S/dispatches/{id}": [],
  "GET /metrics": [],
  "GET /metrics/costs": [],
  "GET /models": [],
  "GET /packaged-factories": [],
  "GET S/worker-sessions": ["GET /worker-sessions"],
  "GET S/artifacts": [],

  "GET /emulator/status": [],
  "POST /emulator/advance": [],
  "POST /emulator/speed": [],
  "POST /emulator/reset": [],
  "POST /emulator/approvals/{id}": [],
  "GET /emulator/checkpoint": [],
  "POST /emulator/checkpoint": ["PUT /emulator/checkpoint"],
  "GET /emulator/scenario": [],
  "GET /emulator/webhook": [],
} as const;

export type Operation = keyof typeof SERVED;

/** By the reason that their 501 gives. A path that hosted does not have is a 404. */
export const REFUSED = {
  "it keeps no files": ["POST /factory-sessions", "POST S/work/staged-files", "GET S/artifacts/{id}"],
  "it runs no durable or JavaScript workflows": [
    "POST /factory-sessions/async",
    "POST /factory-sessions/sync",
    "POST /factories/preview",
    "POST S/approve",
    "POST S/retry-dispatch",
    "POST S/interrupt-dispatch",
    "GET S/results",
    "GET S/partial-result",
  ],
  "it runs no agents": [
    "POST /worker-sessions",
    "GET /worker-sessions/{id}",
    "GET /worker-sessions/{id}/events",
    "GET /worker-sessions/{id}/logs",
    "GET /worker-sessions/{id}/transcript",
    "POST /worker-sessions/{id}/continue",
    "POST /worker-sessions/{id}/interrupt",
    "POST /worker-sessions/{id}/pause",
    "POST /worker-sessions/{id}/resume",
    "POST /worker-sessions/{id}/cancel",
    "POST /worker-sessions/{id}/terminate",
    // Hosted's `events`, `detail` and `transcript` there look like an id.
    "GET S/worker-sessions/{id}",
    "GET S/worker-sessions/{id}/events",
    "GET S/worker-sessions/{id}/transcript",
    "GET S/response-events",
    "GET /provider-sessions/detail",
  ],
  "it runs no models": [
    "GET /models/{name}",
    "DELETE /models/{name}",
    "POST /models/invocations",
    "POST /models/{name}/invocations",
    "POST /models/{name}/pull",
  ],
  "it renders no prompts": [
    "GET S/factory/workstations/{name}/prompt-template-contract",
    "POST S/factory/workstations/{name}/prompt-template-validation",
  ],
} as const;

/** A route of these tables, with its path as the router takes it. */
export function parseRoute(route: string): { method: string; path: string } {
  const [method = "", path = ""] = route.split(" ");
  return { method, path: path.replace(/^S/, "/factory-sessions/{session}").replace(/\{(\w+)\}/g, ":$1") };
}
