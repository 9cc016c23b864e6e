import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.{ts,tsx}"],
    // Tests start servers and browsers, which CI leaves a core for.
    maxWorkers: process.env.CI ? 1 : Math.min(availableParallelism(), 8),
    testTimeout: 120_000,
    globalSetup: "test/support/browser-notice.ts",
  },
});
