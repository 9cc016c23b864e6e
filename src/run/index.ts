export { type EmulateOptions, emulate, finalStatus, scenarioOf } from "./emulate";
