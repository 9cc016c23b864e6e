import { at, known } from "../../../common";
import {
  type CompileSite,
  type Constraint,
  checkPeer,
  checkStation,
  type GuardType,
  type Kin,
  peerInput,
} from "./guard";

type Place = ReturnType<CompileSite["placeOf"]>;

interface ChildRule {
  readonly holdsUpYounger: boolean;
  describe(place: Place): string;
  holds(parent: number, place: Place, kin: Kin): boolean;
  /** With `spawnedBy`: whether a marker of this many emitted Work lets the parent go. */
  fitsMarker(emitted: number, inPlace: number): boolean;
}

/** A guard that observes a parent's children in one place, and so is a filter on the parent. */
function childGuard(rule: ChildRule): GuardType {
  return {
    level: "input",
    observes: true,

    check: (guard, site) =>
      checkPeer("parentInput", guard, site) ??
      (guard.spawnedBy ? checkStation("spawnedBy", guard.spawnedBy, site) : undefined),

    compile({ parentInput, spawnedBy }, site): Constraint[] {
      const place = site.placeOf(known(site.input));
      const slot = site.slotOf(peerInput(parentInput, site));
      if (!spawnedBy) {
        return [
          {
            kind: "filter",
            reads: "children",
            slot,
            holdsUpYounger: rule.holdsUpYounger,
            describe: rule.describe(place),
            holds: ({ work }, kin) => rule.holds(work.slot, place, kin),
          },
        ];
      }
      const station = known(site.stationIndexes.get(spawnedBy));
      const fitting = (parent: number, kin: Kin): number[] =>
        kin.markers(parent, station).filter((emitted) => rule.fitsMarker(emitted, kin.childrenIn(parent, place.index)));
      return [
        {
          kind: "filter",
          reads: "children",
          slot,
          holdsUpYounger: rule.holdsUpYounger,
          describe: `${rule.describe(place)}, after an accepted ${spawnedBy}`,
          holds: ({ work }, kin) => fitting(work.slot, kin).length > 0,
          marker: { station, place: place.index, pick: ({ work }, kin) => at(fitting(work.slot, kin), 0) },
        },
      ];
    },
  };
}

export const allChildrenComplete: GuardType = childGuard({
  holdsUpYounger: true,
  describe: ({ id }) => `all its children complete in ${id}`,
  holds: (parent, place, kin) =>
    place.type === "TERMINAL" && kin.childrenIn(parent, place.index) > 0 && kin.areAllChildrenTerminal(parent),
  fitsMarker: (emitted, inPlace) => emitted === inPlace,
});

export const anyChildFailed: GuardType = childGuard({
  holdsUpYounger: false,
  describe: ({ id }) => `a child in ${id}`,
  holds: (parent, place, kin) => kin.childrenIn(parent, place.index) > 0,
  fitsMarker: (_, inPlace) => inPlace > 0,
});
