import { factoryOf } from "../support/build";

export const eventAt = (atMs, type, payload, context = {}) => ({
  type,
  payload,
  context: { tick: atMs, eventTime: new Date(1e12 + atMs).toISOString(), ...context },
});

export const job = (workId, workTypeName = "job") => ({ name: workId, workId, workTypeName });

export const factory = factoryOf(
  ["job"],
  { serve: { inputs: ["job:new"], outputs: ["job:complete"], resources: [{ name: "servers", capacity: 2 }] } },
  { resources: [{ name: "servers", capacity: 4 }] },
);

export const opening = (echo = factory) => eventAt(0, "RUN_REQUEST", { factory: echo });

export const submitted = (atMs, works, relations?) => eventAt(atMs, "WORK_REQUEST", { works, relations });

export const started = (atMs, workId, payload = {}) =>
  eventAt(
    atMs,
    "DISPATCH_REQUEST",
    { transitionId: "serve", inputs: [{ workId }], resources: [{ name: "servers", capacity: 4 }], ...payload },
    { dispatchId: `d-${workId}`, workIds: [workId] },
  );

/** As older hosted releases write it: the Work has no `state`. */
export const ended = (atMs, workId, payload = {}, context = {}) =>
  eventAt(
    atMs,
    "DISPATCH_RESPONSE",
    { transitionId: "serve", outcome: "ACCEPTED", outputWork: [job(workId)], ...payload },
    { dispatchId: `d-${workId}`, workIds: [workId], ...context },
  );

/** The values of an operator over these inputs. */
export function valuesOf(operator, source$) {
  const values = [];
  source$.pipe(operator).subscribe({
    next: (value) => values.push(value),
    error: (error) => values.push(error),
  });
  return values;
}
