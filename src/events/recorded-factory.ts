import { type Issue, LATEST_TIME_MS, quote, spanText } from "../common";
import { type FactoryDefinition, type FactoryWorkstation, REDACTED, stationKind } from "../model";
import type { FactoryRecording } from "./recording";

/** A schedule that never fires is refused, but this interval ends after the last year that events can name. */
const NEVER = spanText(LATEST_TIME_MS);
const MEND = "For a true run, give the Factory's own files.";

export function isEmulated({ events }: FactoryRecording): boolean {
  return events[0]?.context.source === "emulator";
}

function inputsOf({ inputs = [] }: FactoryWorkstation): string[] {
  return inputs.map(({ workType, state }) => JSON.stringify([workType, state]));
}

/** Moves that would take all of a worker's Work before it could start, as a loop breaker does without its guard. */
function bareBreakers(stations: readonly FactoryWorkstation[]): Set<FactoryWorkstation> {
  if (stations.some(({ guards }) => guards?.length)) return new Set();
  const worked = new Set(stations.filter((station) => stationKind(station) !== "logical").flatMap(inputsOf));
  const isBare = ({ behavior, inputs = [] }: FactoryWorkstation): boolean =>
    behavior !== "CRON" && inputs.length === 1 && !inputs[0]?.guards?.length;
  return new Set(
    stations.filter(
      (station) =>
        stationKind(station) === "logical" && isBare(station) && inputsOf(station).every((id) => worked.has(id)),
    ),
  );
}

/** Hosted records a marker for a field that took a secret. Here it becomes an argument that nobody gives. */
function withoutLostFields(factory: FactoryDefinition, warnings: Issue[]): FactoryDefinition {
  const lost = new Set<string>();
  const mended = JSON.parse(JSON.stringify(factory), (key, value) => {
    if (key === "cron" && value?.every === REDACTED) {
      lost.add("every");
      return { schedule: NEVER };
    }
    if (value !== REDACTED || !["worker", "timeout", "maxExecutionTime"].includes(key)) return value;
    lost.add(key);
    return `\${redacted}`;
  });
  for (const field of lost) {
    const message = `The recording hides the value of a field ${quote(field)}, which therefore has no effect. ${MEND}`;
    warnings.push({ code: "incomplete_factory", path: [], message });
  }
  return mended;
}

/**
 * A recording's Factory, still unchecked. Some hosted releases record neither schedules nor guards: what could not run
 * without them is switched off, with a warning.
 */
export function recordedFactory(recording: FactoryRecording): { factory?: FactoryDefinition; warnings: Issue[] } {
  const warnings: Issue[] = [];
  const factory = recording.factory && withoutLostFields(recording.factory, warnings);
  if (!factory?.workstations || isEmulated(recording)) return { factory, warnings };
  const warn = (message: string): void => {
    warnings.push({ code: "incomplete_factory", path: [], message: `${message} ${MEND}` });
  };
  const breakers = bareBreakers(factory.workstations);
  const workstations = factory.workstations.flatMap((station) => {
    const name = quote(station.name);
    if (breakers.has(station)) {
      warn(`The recording holds no guards, so the move ${name}, which would take all its Work at once, was left out.`);
      return [];
    }
    if (station.behavior !== "CRON" || station.cron) return [station];
    warn(`The recording holds no schedule for ${name}, so it never fires.`);
    return [{ ...station, cron: { every: NEVER } }];
  });
  return { factory: { ...factory, workstations }, warnings };
}
