import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.{ts,tsx}"],
    maxWorkers: Math.min(availableParallelism(), 8),
    testTimeout: 120_000,
    globalSetup: "test/support/browser-notice.ts",
  },
});
