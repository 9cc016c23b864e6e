import { at, getOwn, known } from "../../../common";
import { type GuardedWork, type GuardType, hasOwnGuard, payloadText } from "./guard";

type Field = (input: GuardedWork, workType: string) => string | undefined;

const FIELDS = new Map<string, Field>([
  [".Name", ({ work }) => work.name],
  [".RequestID", ({ requestId }) => requestId],
  [".WorkID", ({ work }) => work.workId],
  [".WorkTypeID", (_, workType) => workType],
  [".DataType", () => "work"],
  [".TraceID", ({ work }) => work.traceId],
  [".ParentID", ({ work }) => work.parent?.workId ?? ""],
  [".Payload", payloadText],
]);
const TAG = /^\.Tags\["(.*)"\]$/s;
const RUNTIME_TAG = /^(_|continue_feedback$)/;

/** The tag that an `inputKey` reads, if it reads one. */
export function selectedTag(inputKey: string): string | undefined {
  return TAG.exec(inputKey.trim())?.[1];
}

/** Holds when a field, such as `.Name` or `.Tags["project"]`, has one value on all inputs. */
export const matchesFields: GuardType = {
  level: "station",
  coversEveryInput: true,

  check: ({ matchConfig }) =>
    matchConfig?.inputKey?.trim() ? undefined : 'matchConfig.inputKey must name a field, such as ".Name".',

  compile({ matchConfig }, site) {
    const field = known(matchConfig?.inputKey).trim();
    const inputs = site.station.inputs ?? [];
    const guarded = [...inputs.keys()].filter((input) => !hasOwnGuard(site, input));
    if (guarded.length === 0) return [];
    const slots = [...new Set([0, ...guarded.map(site.slotOf)])];
    const workTypes = inputs.filter((_, input) => site.slotOf(input) >= 0).map(({ workType }) => workType);
    const tag = selectedTag(field);
    const read: Field | undefined =
      tag === undefined
        ? FIELDS.get(field)
        : ({ runtimeTags, work }) => getOwn(runtimeTags, tag) ?? getOwn(work.tags, tag);
    return [
      {
        kind: "equal",
        field,
        slots,
        describe: slots.length > 1 ? `inputs with the same ${field}` : `a value for ${field}`,
        reads: tag !== undefined && RUNTIME_TAG.test(tag) ? "runtime-tags" : undefined,
        keyOf: (input, slot) => read?.(input, at(workTypes, slot)),
      },
    ];
  },
};
