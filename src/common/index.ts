export {
  addTo,
  at,
  compareText,
  countAtMost,
  getOrAdd,
  known,
  type Mutable,
  oncePer,
  repeatedIndexes,
} from "./collections";
export { type FactoryEmulatorConfigurationDiagnostic, FactoryEmulatorConfigurationError } from "./configuration-error";
export { countText } from "./count-text";
export { LATEST_TIME_MS, parseDuration, parseSpan, spanText } from "./duration";
export { type Edge, strongComponents } from "./graph";
export { contentHash, hashText, mix } from "./hash";
export { describeIssues, type Issue, type Path, pathText, quote, underPath } from "./issue";
export {
  camelCase,
  copyJson,
  deepFreeze,
  getOwn,
  isObject,
  type JsonObject,
  jsonFault,
  MAX_NESTING,
  plainWord,
  readJson,
  setOwn,
  sortKeys,
} from "./json";
export { type PatchOperation, patchedJson, pointerTo, stepsOfPointer, valueAt } from "./json-patch";
export { nearestName, suggestion } from "./nearest";
export { Queue } from "./queue";
export { DAY_MS, type NextWallTime, TimeZone } from "./time-zone";
export { differingRows, type RowWrites, rowAt, rowsOf, type Table, VersionedTables } from "./versioned-tables";
export { mayHoldSecret, type Violation, violationsOf } from "./violations";
