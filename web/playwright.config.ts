import { defineConfig } from "@playwright/test";

import { launchOptions } from "./scripts/chromium.js";

export default defineConfig({
  testDir: "tests",
  workers: 1,
  forbidOnly: true,
  timeout: 90_000,
  expect: { timeout: 15_000 },
  reporter: "list",
  use: { launchOptions, viewport: { width: 1360, height: 800 } },
});
