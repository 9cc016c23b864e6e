export { FactoryEmulatorDurationError, isOnCalendar, timeText } from "./clock";
export {
  actingSecrets,
  fillIn,
  isPlaceholder,
  isSecret,
  lackOfSecrets,
  parameterNamed,
  placeholdersIn,
  resolveArguments,
  takesSecret,
} from "./factory/arguments";
export { impossibleClaimsOf } from "./factory/claims";
export { type FactoryEmulatorCompatibilityResult, inspectFactoryEmulatorCompatibility } from "./factory/compatibility";
export {
  declarationsOf,
  type FactoryEmulatorCompatibilityIssue,
  type FactoryEmulatorCompatibilityIssueCode,
} from "./factory/declarations";
export {
  type FactoryDefinition,
  type FactoryGuard,
  type FactoryInput,
  type FactoryParameter,
  type FactoryRoute,
  type FactoryWorker,
  type FactoryWorkstation,
  isFinishedType,
  placeId,
  ROUTE_LISTS,
  stationKind,
  TIME_WORK_TYPE,
  type WorkStateType,
} from "./factory/definition";
export { type Constraint, hasOwnGuard, type Kin, type MarkerUse } from "./factory/guards/guard";
export { INFERENCE_THROTTLE } from "./factory/guards/inference-throttle";
export { selectedTag } from "./factory/guards/matches-fields";
export { isObserved } from "./factory/guards/registry";
export { type Claim, compileNet, type Net, type Pool, type Station } from "./factory/net";
export { normaliseFactory, normaliseStation, normaliseWorker } from "./factory/normalise";
export { type OwnArguments, secretNamesOf, secretsOf, storedArguments } from "./factory/own-arguments";
export { checkFactory, parseFactory, readFactory, refusedSchedules } from "./factory/parse";
export { type Place, type Places, placeAt, type WorkType } from "./factory/places";
export {
  type AuthoredDocument,
  authoredPath,
  noteProvenance,
  type Origin,
  type Provenance,
  provenanceOf,
} from "./factory/provenance";
export { describeQuota, type Quota } from "./factory/quotas";
export type { Route, Routes } from "./factory/routes";
export { redactScenario, withoutSecretModels } from "./factory/scenario-secrets";
export {
  type ControllerSchedule,
  controllerIntervalMs,
  isReadable,
  SKIPPED_STATE,
  scheduledName,
  type TimeSchedule,
} from "./factory/schedule";
export {
  eventRedactor,
  mapParts,
  markersAsText,
  REDACTED,
  redactFactory,
  secretTexts,
  traceRedactor,
} from "./factory/secrets";
export { countOf, EMPTY_TALLY, maxTally, type Tally, tallyEntries, VisitCounter, withCount } from "./factory/tally";
export { unknownKeys } from "./factory/warnings";
export { Ids, idHashOf } from "./ids";
export { compile, Model, readModel, type Variation, withVersion } from "./model";
export type { Checked, Named, Names, NamesOf, ScenarioFor, Typed } from "./names";
export { type BatchPlan, isIdInUse, planBatch } from "./scenario/batch";
export { type BatchItem, type Directory, hostedWorkId, type KnownWork } from "./scenario/batch-item";
export { outcomesOf, widerSelectors } from "./scenario/check-rules";
export { argumentsRead } from "./scenario/check-settings";
export { defaultWork } from "./scenario/default-work";
export { isFixed, longestMs } from "./scenario/draws";
export { planInitialBatches } from "./scenario/initial-batches";
export {
  type FactoryEmulatorScenarioCompatibilityIssueCode,
  type FactoryEmulatorScenarioIssue,
  type FactoryEmulatorScenarioIssueCode,
  FactoryEmulatorScenarioValidationError,
  isFactoryEmulatorScenarioCompatibilityIssueCode,
  reportInto,
} from "./scenario/issues";
export {
  checkScenario,
  parseFactoryEmulatorScenario,
  type SafeParseFactoryEmulatorScenarioResult,
  safeParseFactoryEmulatorScenario,
} from "./scenario/parse";
export { asBatchOrList, readHostedBatch, readSubmission, type SubmissionReading } from "./scenario/read-submission";
export type { PlannedRelation } from "./scenario/relations";
export { RuleIndex, ruleIndexOf } from "./scenario/rule-index";
export {
  type AnyScenario,
  type Arrival,
  asV2,
  type BatchTemplate,
  type Draw,
  type ExpectedCount,
  FACTORY_EMULATOR_SCENARIO_SCHEMA_VERSION,
  type FactoryEmulatorOutcome,
  type FactoryEmulatorRule,
  type FactoryEmulatorRuleSelector,
  type FactoryEmulatorScenario,
  resultOf,
  SCENARIO_V2,
  type Scenario,
  type ScenarioChoice,
  type ScenarioOutcome,
  type ScenarioRule,
  type ScenarioSelector,
  type ScenarioV2,
  type Span,
} from "./scenario/scenario";
export { scenarioSchema } from "./scenario/schema";
export {
  type ArrivalStream,
  compileOutcome,
  DEFAULT_DURATION_MS,
  DEFAULT_SEED,
  type Outcome,
  pickOutcome,
  type Rule,
  type Script,
} from "./scenario/script";
export { normaliseBatch, normaliseScenario } from "./scenario/spelling";
export { readStartAt } from "./scenario/start-at";
export type {
  FactoryEmulatorInitialSubmission,
  FactoryEmulatorInitialSubmissions,
  FactoryEmulatorSubmissionBatch,
  FactoryEmulatorSubmissionRelation,
  HostedBatch,
  HostedRelation,
  HostedWorkItem,
  Submission,
} from "./scenario/submission";
export { expandTemplate, numbered } from "./scenario/template";
export { checkQuotaPrices, isUnpriced } from "./scenario/unpriced";
export { isUnadmitted, overrules, TIMED_OUT, type Verdict, verdictOf } from "./scenario/verdict";
export { scenarioWarnings } from "./scenario/warnings";
