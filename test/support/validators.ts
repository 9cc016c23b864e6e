/** Vitest calls this once, before the first test. */
export async function setup() {
  await import("../../scripts/generate-validators.mjs");
}
