import { observeTicks } from "./observe";
import { type FactoryEmulatorRuntimeReferenceIssue, safeParseFactoryEmulatorRuntimeReference } from "./parse";
import { type FactoryEmulatorRuntimeReferenceTick, SURFACES } from "./reference";
import { isSameList } from "./same-list";

const COMPARED_SURFACES = ["eventKinds", ...SURFACES] as const;

export type FactoryEmulatorRuntimeReferenceComparisonSurface = (typeof COMPARED_SURFACES)[number];

export interface FactoryEmulatorRuntimeReferenceDivergence {
  /** The reference's `id`. */
  readonly fixture: string;
  readonly logicalTick: number;
  readonly surface: FactoryEmulatorRuntimeReferenceComparisonSurface;
  /** Undefined where the run has a tick that the reference lacks. */
  readonly expected: readonly string[] | undefined;
  /** Undefined where the run ended before this tick. */
  readonly actual: readonly string[] | undefined;
}

export type FactoryEmulatorRuntimeReferenceConformanceResult =
  | { readonly matches: true }
  | { readonly matches: false; readonly validationIssues: readonly FactoryEmulatorRuntimeReferenceIssue[] }
  | { readonly matches: false; readonly divergence: FactoryEmulatorRuntimeReferenceDivergence };

function listOn(
  tick: FactoryEmulatorRuntimeReferenceTick | undefined,
  surface: FactoryEmulatorRuntimeReferenceComparisonSurface,
): readonly string[] | undefined {
  return surface === "eventKinds" ? tick?.eventKinds : tick?.semantics[surface];
}

/** Runs a reference in a fresh session and finds its first difference. Rejects if the session does. */
export async function compareFactoryEmulatorRuntimeReference(
  input: unknown,
): Promise<FactoryEmulatorRuntimeReferenceConformanceResult> {
  const parsed = safeParseFactoryEmulatorRuntimeReference(input);
  if (!parsed.success) return { matches: false, validationIssues: parsed.issues };
  const { id: fixture, ticks } = parsed.data;
  const observed = await observeTicks(parsed.data);
  for (let logicalTick = 0; logicalTick < Math.max(ticks.length, observed.length); logicalTick++) {
    for (const surface of COMPARED_SURFACES) {
      const expected = listOn(ticks[logicalTick], surface);
      const actual = listOn(observed[logicalTick], surface);
      if (expected && actual && isSameList(expected, actual)) continue;
      return { matches: false, divergence: { fixture, logicalTick, surface, expected, actual } };
    }
  }
  return { matches: true };
}
