import { type FactoryEvent, factoryIn } from "../events";
import { type Checkpoint, sealed } from "../kernel";
import { type FactoryDefinition, isReadable, readModel } from "../model";
import type { Inputs } from "./inputs";

/** The Factory with those of the stored schedules that can no longer be read. Undefined if there are none. */
function beforeMending(factory: FactoryDefinition, stored: FactoryDefinition | undefined): object | undefined {
  const earlier = Array.isArray(stored?.workstations) ? stored.workstations : [];
  const workstations = (factory.workstations ?? []).map((station) => {
    const schedule = earlier.find((one) => one?.name === station.name)?.cron?.schedule;
    const isMended = station.cron && typeof schedule === "string" && !isReadable({ schedule });
    return isMended ? { ...station, cron: { ...station.cron, schedule } } : station;
  });
  return workstations.some((one, at) => one !== factory.workstations?.[at]) ? { ...factory, workstations } : undefined;
}

/**
 * Release 0.1.0 ran schedules that hosted refuses, and no server starts with one. What it stored of such a run is taken
 * as of the Factory in which only those are mended. A firing that was planned stands.
 */
export function underMendedSchedules(checkpoint: Checkpoint, events: readonly FactoryEvent[], own: Inputs): Checkpoint {
  const earlier = beforeMending(own.factory, factoryIn(events));
  const { model } = earlier ? readModel(earlier, own.scenario, checkpoint, { onlyToLeave: true }) : {};
  // The new checksum must not hide what the old one would have shown.
  if (!model?.wasHashedAs("factory", checkpoint.factoryHash) || sealed(checkpoint).checksum !== checkpoint.checksum)
    return checkpoint;
  return sealed({ ...checkpoint, factoryHash: own.model.hashes.factory, idHash: model.ids.hash });
}
