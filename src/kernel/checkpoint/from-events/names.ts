import { quote } from "../../../common";
import type { Place } from "../../../model";
import type { TrackedWork } from "../../board";
import type { World } from "../../world";
import { need } from "../checks";

export function elapsedMsOf(startEpochMs: number, time: string | undefined): number {
  const elapsedMs = Date.parse(time ?? "") - startEpochMs;
  need(Number.isInteger(elapsedMs), `have a time, not ${quote(time)}`);
  return elapsedMs;
}

/** Without a state, the type's INITIAL one. */
export function placeNamed({ model }: World, workType: string, state: string | undefined): Place {
  const type = model.net.workTypes.get(workType);
  const place = state === undefined ? type?.initial : type?.places.get(state);
  need(place, `name a place of the Factory, not ${quote(`${workType}:${state ?? ""}`)}`);
  return place;
}

export function waitingWork({ directory }: World, workId: string): TrackedWork {
  const tracked = directory.workWithId(workId);
  need(tracked?.isWaiting, `name waiting Work, not ${quote(workId)}`);
  return tracked;
}
