import { known, type Mutable } from "../../common";
import { type FactoryDefinition, type FactoryRoute, isFinishedType, placeId, type WorkStateType } from "./definition";

export interface WorkType {
  readonly name: string;
  readonly places: ReadonlyMap<string, Place>;
  /** Its first INITIAL state. */
  readonly initial: Place | undefined;
  /** Its first FAILED state. */
  readonly failed: Place | undefined;
}

/** A state of a work type. */
export interface Place {
  readonly index: number;
  /** `type:state` */
  readonly id: string;
  readonly workType: WorkType;
  readonly state: string;
  readonly type: WorkStateType;
  readonly isFinished: boolean;
}

export interface Places {
  readonly workTypes: ReadonlyMap<string, WorkType>;
  readonly places: readonly Place[];
}

export function compilePlaces(factory: FactoryDefinition): Places {
  const workTypes = new Map<string, WorkType>();
  const places: Place[] = [];
  for (const { name, states } of factory.workTypes ?? []) {
    const byState = new Map<string, Place>();
    const workType: Mutable<WorkType> = {
      name,
      places: byState,
      initial: undefined,
      failed: undefined,
    };
    for (const { name: state, type } of states) {
      const place = {
        index: places.length,
        id: placeId(name, state),
        workType,
        state,
        type,
        isFinished: isFinishedType(type),
      };
      places.push(place);
      byState.set(state, place);
      if (type === "INITIAL") workType.initial ??= place;
      if (type === "FAILED") workType.failed ??= place;
    }
    workTypes.set(name, workType);
  }
  return { workTypes, places };
}

export function placeAt({ workTypes }: Places, { workType, state }: FactoryRoute): Place {
  return known(workTypes.get(workType)?.places.get(state));
}
