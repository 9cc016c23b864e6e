export {
  DEFAULT_HOST,
  DEFAULT_SERVER_LIMITS,
  type ServeOptions,
  type ServerLimits,
  type WebhookOptions,
} from "./options";
export { type EmulatorServer, serve } from "./serve";
export type { StateStore } from "./state/store";
