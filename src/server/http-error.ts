import { describeIssues, type Issue } from "../common";
import { isIdInUse } from "../model";

const FAMILIES = {
  400: "BAD_REQUEST",
  401: "UNAUTHORIZED",
  403: "FORBIDDEN",
  404: "NOT_FOUND",
  405: "METHOD_NOT_ALLOWED",
  409: "CONFLICT",
  413: "PAYLOAD_TOO_LARGE",
  429: "TOO_MANY_REQUESTS",
  500: "INTERNAL_SERVER_ERROR",
  501: "INTERNAL_SERVER_ERROR",
} as const;

/** A refusal, which reaches the client in the hosted runtime's shape. */
export class HttpError extends Error {
  override readonly name = "HttpError";

  constructor(
    readonly status: keyof typeof FAMILIES,
    message: string,
    readonly code: string = status >= 500 ? "INTERNAL_ERROR" : FAMILIES[status],
    /** Further fields of the answer. */
    readonly details: object = {},
  ) {
    super(message);
  }

  toJSON(): { message: string; family: string; code: string } {
    return { message: this.message, family: FAMILIES[this.status], code: this.code, ...this.details };
  }
}

/** The kernel's refusals that are not the fault of the request's form. */
const STATUSES = new Map<string, HttpError["status"]>([
  ["unknown_work", 404],
  ["unknown_approval", 404],
  ["unknown_pool", 404],
  ["work_running", 409],
  ["run_ended", 409],
]);

/** The kernel's no. */
export class Refusal extends HttpError {
  constructor(readonly issues: readonly Issue[]) {
    const lines = describeIssues("", issues).trim().split("\n  ");
    super(issues.every(isIdInUse) ? 409 : (STATUSES.get(issues[0]?.code ?? "") ?? 400), lines.join(" "));
  }
}
