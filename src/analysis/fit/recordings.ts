import { FactoryEmulatorConfigurationError } from "../../common";
import { type FactoryRecording, readRecording } from "../../events";
import type { FactoryDefinition } from "../../model";
import { namesOf } from "./warnings";

const stationsOf = ({ workstations = [] }: FactoryDefinition): string[] => workstations.map(({ name }) => name);

/** A Factory changes between runs, and may be renamed, so half of its workstations are enough to know it by. */
function isVersionOf(first: FactoryDefinition, other: FactoryDefinition): boolean {
  const known = new Set(stationsOf(first));
  const stations = stationsOf(other);
  return 2 * stations.filter((name) => known.has(name)).length >= Math.min(known.size, stations.length);
}

/** @throws FactoryEmulatorConfigurationError unless they are one or more recordings of one Factory. */
export function readRecordings(given: FactoryRecording | readonly FactoryRecording[]): FactoryRecording[] {
  const recordings = [given].flat().map(readRecording);
  if (recordings.length === 0) {
    throw new FactoryEmulatorConfigurationError([
      { code: "no_recordings", path: ["recordings"], message: "Give at least one recording." },
    ]);
  }
  const first = recordings.find(({ factory }) => factory)?.factory;
  const issues = recordings.flatMap(({ factory }, index) => {
    if (!first || !factory || isVersionOf(first, factory)) return [];
    const message = `This is a recording of another Factory than the first: it has ${namesOf(stationsOf(factory))}, and the first has ${namesOf(stationsOf(first))}. Fit each Factory on its own.`;
    return [{ code: "mixed_factories", path: ["recordings", index], message }];
  });
  if (issues.length > 0) throw new FactoryEmulatorConfigurationError(issues);
  return recordings;
}
