import { expect } from "@playwright/test";
import axe from "axe-core";

import { test } from "./fixtures";

/** Each page, and something that shows it has loaded. */
const PAGES = {
  "./": ".tile code",
  "./?q=add_pod+-is:test": ".syntax-keyword",
  "./?q=nothinglikethis+lang:go": ".empty",
  "./?dialog=help": "dialog .tile",
  "./?q=type:diff+retry_declined": ".commit del",
  "log/acme/scheduler/-/billing.txt": ".commit",
  "file/acme/scheduler/-/billing.txt?blame=1": "a.blame",
  repos: ".tile",
  "status?left-out=tools": ".left-out code",
  "tree/acme/scheduler": ".listing .row",
  "tree/acme/scheduler?dialog=files": "dialog input",
  "file/acme/scheduler/-/cache/cache.go#L84-L90": ".syntax-keyword",
  "file/acme/scheduler/-/queue/queue.go?symbol=addPod": "[aria-label=References] .usage",
};

for (const colorScheme of ["light", "dark"] as const) {
  for (const width of [1360, 375]) {
    test(`no page has a serious fault or overflows: ${colorScheme}, ${width} wide`, async ({ page }) => {
      await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
      await page.setViewportSize({ width, height: 800 });
      for (const [address, loaded] of Object.entries(PAGES)) {
        await page.goto(address);
        await page.locator(loaded).first().waitFor();
        await page.evaluate(axe.source);
        const { violations } = await page.evaluate<axe.AxeResults>(
          "axe.run({ resultTypes: ['violations'] })",
        );
        const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
        expect
          .soft(
            serious.map(({ id, nodes }) => `${id}: ${nodes[0]?.html}`),
            address,
          )
          .toEqual([]);
        const overflow = await page.evaluate(() =>
          [...document.querySelectorAll("html, main")].map((box) => box.scrollWidth - box.clientWidth),
        );
        expect.soft(overflow, address).toEqual([0, 0]);
      }
    });
  }
}

test("the chosen theme outlasts a reload", async ({ page }) => {
  await page.goto("./");
  await page.getByLabel("Switch between light and dark").click();
  await page.reload();
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
});
