import { DAY_MS, type Path, parseSpan, quote, suggestion, TimeZone } from "../../common";
import { isPlaceholder } from "../factory/arguments";
import { type CalendarDefinition, readDays, readTimeOfDay } from "../factory/calendars";
import type { Declarations } from "../factory/declarations";
import type { FactoryDefinition } from "../factory/definition";
import { MEASURES, type QuotaDefinition } from "../factory/quotas";
import { spanProblem } from "./draws";
import type { Report } from "./issues";
import type { AnyScenario } from "./scenario";

/** Exactly one of two fields must be there, and name what the Factory has. Without `names`, any will do. */
function checkSubject(
  subjects: Record<string, [given: string | undefined, names: string[] | undefined]>,
  path: Path,
  report: Report,
): void {
  const given = Object.entries(subjects).filter(([, [name]]) => name !== undefined);
  if (given.length !== 1) report("invalid_value", path, `Give exactly one of ${Object.keys(subjects).join(" and ")}.`);
  for (const [key, [name = "", names]] of given) {
    if (!names || names.includes(name)) continue;
    const message = `The Factory has no ${key} ${quote(name)}.${suggestion(name, names)}`;
    report("invalid_selector_reference", [...path, key], message);
  }
}

function checkQuota(quota: QuotaDefinition, { workers = [] }: FactoryDefinition, path: Path, report: Report): void {
  const names = workers.map(({ name }) => name);
  const models = workers.flatMap(({ model }) => model || []);
  const known = models.some(isPlaceholder) ? undefined : models;
  checkSubject({ worker: [quota.worker, names], model: [quota.model, known] }, path, report);
  if (!parseSpan(quota.per)) report("invalid_value", [...path, "per"], spanProblem(quota.per) ?? "Must be above 0.");
  if (MEASURES.every((measure) => quota[measure] === undefined))
    report("invalid_value", path, "Give tokens, cost or dispatches.");
}

function checkHours(
  { days, from = "00:00", to = "24:00", zone }: CalendarDefinition,
  path: Path,
  report: Report,
): void {
  const refuse = (key: string, message: string): void => report("invalid_value", [...path, key], message);
  if (!readDays(days)) refuse("days", "Must be names or ranges of days, such as mon-fri or [sat, sun].");
  const [fromMs, toMs] = Object.entries({ from, to }).map(([key, text]) => {
    const ms = readTimeOfDay(text);
    if (ms === undefined) refuse(key, `${quote(text)} is not a time of day, such as 09:00 or 17:30.`);
    return ms;
  });
  if (fromMs === DAY_MS) refuse("from", "A day starts at 00:00, and ends at 24:00.");
  else if (fromMs !== undefined && fromMs === toMs)
    refuse("to", "Must differ from from. For the whole day, leave both out.");
  try {
    if (zone !== undefined) new TimeZone(zone);
  } catch (error) {
    refuse("zone", `Cannot be read: ${(error as Error).message}.`);
  }
}

export function checkAllowances(
  { quotas = [], calendars = [] }: AnyScenario,
  factory: FactoryDefinition,
  { pools, stationIndexes }: Declarations,
  report: Report,
): void {
  for (const [index, quota] of quotas.entries()) checkQuota(quota, factory, ["quotas", index], report);
  for (const [index, calendar] of calendars.entries()) {
    const { pool, workstation } = calendar;
    const path = ["calendars", index];
    checkSubject(
      { pool: [pool, [...pools.keys()]], workstation: [workstation, [...stationIndexes.keys()]] },
      path,
      report,
    );
    checkHours(calendar, path, report);
  }
}
