export { type ConnectOptions, connect, type Signal, signalsOf } from "./connect";
export { ConnectionError, Endpoint, Refusal } from "./endpoint";
