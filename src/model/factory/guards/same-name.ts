import { known } from "../../../common";
import { checkPeer, type GuardedWork, type GuardType, type Kin, peerInput } from "./guard";

/** Of a parent's submitted children of its own name, only the latest may join it. */
function isSuperseded({ work: child }: GuardedWork, { work: parent }: GuardedWork, kin: Kin): boolean {
  if (!child.isAdmitted || child.parent?.slot !== parent.slot) return false;
  return (kin.latestNamesake(parent.slot) ?? child.slot) !== child.slot;
}

/** Holds when this input and its peer have one name. */
export const sameName: GuardType = {
  level: "input",

  check: (guard, site) => checkPeer("matchInput", guard, site),

  compile({ matchInput }, site) {
    const slots = [site.slotOf(known(site.input)), site.slotOf(peerInput(matchInput, site))] as const;
    const describe = `${site.placeOf(known(site.input)).id} and ${site.placeOf(peerInput(matchInput, site)).id} of the same name`;
    return [
      { kind: "equal", field: ".Name", slots, describe, keyOf: ({ work }) => work.name },
      {
        kind: "pair",
        slots,
        describe,
        holds: (a, b, kin) => !isSuperseded(a, b, kin) && !isSuperseded(b, a, kin),
        alwaysHoldsFor: ({ work }, kin) =>
          !(work.isAdmitted && work.parent) && kin.latestNamesake(work.slot) === undefined,
      },
    ];
  },
};
