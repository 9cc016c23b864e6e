import { defineConfig } from "vitest/config";

export default defineConfig({
  test: { include: ["test/**/*.test.{ts,tsx}"], testTimeout: 120_000, globalSetup: "test/support/browser-notice.ts" },
});
