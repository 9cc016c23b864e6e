import { type Issue, isObject, type JsonObject, pathText } from "../../common";

const SUBJECTS = new Map([
  ["workstations", "WORKSTATION"],
  ["workTypes", "WORK_TYPE"],
  ["workers", "WORKER"],
  ["resources", "RESOURCE"],
]);
const LOCATIONS = new Map([
  ["inputs", "INPUTS"],
  ["outputs", "OUTPUTS"],
  ["classificationRoutes", "OUTPUTS"],
  ["onRejection", "ON_REJECTION"],
  ["onFailure", "ON_FAILURE"],
  ["states", "STATES"],
  ["worker", "REFERENCE"],
  ["resources", "REFERENCE"],
]);

/** Our issues of a Factory, as hosted's validation targets. */
export function targetsOf(factory: JsonObject, issues: readonly Issue[], severity: "error" | "warning"): object[] {
  return issues.map(({ code, message, path }) => {
    const [list = "", index, field = ""] = path;
    const items = factory[list];
    const type = typeof index === "number" ? SUBJECTS.get(`${list}`) : undefined;
    const named: unknown = type ? Array.isArray(items) && items[Number(index)] : factory;
    const id = isObject(named) && typeof named.name === "string" ? named.name : "";
    const subject = { type: type ?? "FACTORY", id, location: LOCATIONS.get(`${field}`) ?? "DEFINITION" };
    return { code, severity, message, subject, path: path.length > 0 ? pathText(path) : undefined };
  });
}
