import type { ScenarioV2 } from "../../model";
import { listNames } from "../summary/list-names";

/** Quotas or calendars, by the workers, models, pools or workstations that they are of. */
export interface Allowance {
  readonly kind: "quota" | "calendar";
  readonly owners: readonly string[];
}

interface Owned {
  readonly worker?: string;
  readonly model?: string;
  readonly pool?: string;
  readonly workstation?: string;
}

const FIELDS = { quota: "quotas", calendar: "calendars" } as const;

function ownerOf({ worker, model, pool, workstation }: Owned): string {
  return worker ?? model ?? pool ?? workstation ?? "";
}

/** Those of each owner, and then all of a kind at once, since one may hide what another costs. */
export function allowancesOf(scenario: ScenarioV2): (Allowance & { readonly name: string })[] {
  return (["quota", "calendar"] as const).flatMap((kind) => {
    const all = [...new Set(scenario[FIELDS[kind]]?.map(ownerOf))];
    const groups = [...all.map((owner) => [owner]), ...(all.length > 1 ? [all] : [])];
    return groups.map((owners) => ({ kind, name: listNames(owners), owners }));
  });
}

export function without(scenario: ScenarioV2, { kind, owners }: Allowance): ScenarioV2 {
  const all: readonly Owned[] = scenario[FIELDS[kind]] ?? [];
  return { ...scenario, [FIELDS[kind]]: all.filter((one) => !owners.includes(ownerOf(one))) };
}
