import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    projects: [
      {
        test: { name: "ui", include: ["tests/ui/*.test.*"], environment: "jsdom", globals: true, testTimeout: 60_000 },
      },
      { test: { name: "window", include: ["tests/window/*.test.js"], testTimeout: 300_000, hookTimeout: 120_000 } },
    ],
  },
});
