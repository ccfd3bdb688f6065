import { defineConfig } from "@playwright/test";

import { launchOptions } from "./scripts/chromium.js";

/** Playwright drives a stock Firefox over WebDriver BiDi. */
const firefox =
  process.env.FIREFOX &&
  ({
    browserName: "firefox",
    channel: "moz-firefox",
    launchOptions: { executablePath: process.env.FIREFOX },
  } as const);

export default defineConfig({
  testDir: "tests",
  workers: 1,
  forbidOnly: true,
  timeout: 90_000,
  expect: { timeout: 15_000 },
  reporter: "list",
  use: { launchOptions, ...firefox, viewport: { width: 1360, height: 800 } },
});
