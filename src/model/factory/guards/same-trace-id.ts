import { known } from "../../../common";
import { checkPeer, type GuardType, peerInput } from "./guard";

/** Holds when this input and its peer share a trace. */
export const sameTraceId: GuardType = {
  level: "input",

  check: (guard, site) => checkPeer("matchInput", guard, site),

  compile({ matchInput }, site) {
    const inputs = [known(site.input), peerInput(matchInput, site)];
    const describe = `${inputs.map((input) => site.placeOf(input).id).join(" and ")} of the same trace`;
    return [
      { kind: "equal", field: ".TraceID", slots: inputs.map(site.slotOf), describe, keyOf: ({ work }) => work.traceId },
    ];
  },
};
