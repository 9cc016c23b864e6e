import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.{ts,tsx}"],
    maxWorkers: Math.min(availableParallelism(), 8),
    // A worker loads and warms the source once, for all its files. So a test must undo what it does to globals.
    isolate: false,
    restoreMocks: true,
    testTimeout: 120_000,
    globalSetup: ["test/support/validators.ts", "test/support/browser-notice.ts"],
  },
});
