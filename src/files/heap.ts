import { getHeapStatistics } from "node:v8";
import { type Limits, MOST_WORK_ITEMS } from "../kernel";
import { MIB } from "./limits";

/** A waiting Work on the board, with what it takes to explain and to report it at the end. */
const BYTES_PER_WORK = 1_600;
/** The young space, which holds nothing for long, and the program itself. */
const RESERVED_BYTES = 64 * MIB;
const LEAST_BYTES = 16 * MIB;

export const MORE_HEAP = "NODE_OPTIONS=--max-old-space-size=<MB> gives Node a larger heap.";

/** What this process has for a run or a recording. */
export function heapBytes(): number {
  return Math.max(LEAST_BYTES, getHeapStatistics().heap_size_limit - RESERVED_BYTES);
}

/** The kernel's default for the board supposes a heap of 4 GB. In a smaller one, the limit must come before the crash. */
export function limitsWithinHeap(limits: Limits | undefined, bytes: number = heapBytes()): Limits | undefined {
  const fitting = Math.floor(bytes / BYTES_PER_WORK / 1000) * 1000;
  return fitting < MOST_WORK_ITEMS ? { maxWorkItems: fitting, ...limits } : limits;
}
