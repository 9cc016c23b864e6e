export {
  compareFactoryEmulatorRuntimeReference,
  type FactoryEmulatorRuntimeReferenceComparisonSurface,
  type FactoryEmulatorRuntimeReferenceConformanceResult,
  type FactoryEmulatorRuntimeReferenceDivergence,
} from "./compare";
export { loadFactoryEmulatorRuntimeReferences } from "./load";
export {
  type FactoryEmulatorRuntimeReferenceIssue,
  type FactoryEmulatorRuntimeReferenceIssueCode,
  type SafeParseFactoryEmulatorRuntimeReferenceResult,
  safeParseFactoryEmulatorRuntimeReference,
} from "./parse";
export {
  FACTORY_EMULATOR_RUNTIME_REFERENCE_SCHEMA_VERSION,
  type FactoryEmulatorRuntimeReference,
  type FactoryEmulatorRuntimeReferenceProvenance,
  type FactoryEmulatorRuntimeReferenceSemantics,
  type FactoryEmulatorRuntimeReferenceTick,
} from "./reference";
