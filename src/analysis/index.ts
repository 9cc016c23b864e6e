export type { Summary } from "./summary/summary";
