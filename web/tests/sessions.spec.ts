// Sessions that begin with a token: how they end, and what they are shown.

import { writeFileSync } from "node:fs";
import { join } from "node:path";

import { expect, type Page } from "@playwright/test";

import { hits, test } from "./fixtures";
import { write } from "./projects";

async function signIn(page: Page, address: string, token: string) {
  await page.goto(`${address}?q=start_up`);
  await page.getByLabel("API token").fill(token);
  await page.keyboard.press("Enter");
}

test.beforeEach(({ scratch }) => {
  for (const name of ["engine", "payroll"]) {
    write(join(scratch.root, name), { "main.py": `def start_up():\n    return "${name}"\n` });
    scratch.run("--index", "index", "add", name);
  }
});

test("sessions at two servers of one host stand apart, outlive a restart, and say why they end", async ({
  page,
  scratch,
}) => {
  scratch.run("--index", "other", "add", "payroll");
  const first = await scratch.serve(["--index", "index", "serve", "--require-login"]);
  const second = await scratch.serve(["--index", "other", "serve", "--require-login"]);
  await signIn(
    page,
    first.address,
    scratch.run("--index", "index", "token", "create", "me", "--repo", "engine"),
  );
  await expect(hits(page)).toHaveText([/engine/]);
  await signIn(page, second.address, scratch.run("--index", "other", "token", "create", "me"));
  await expect(hits(page)).toHaveText([/payroll/]);

  await first.stop();
  await first.start();
  await page.goto(`${first.address}?q=start_up`);
  await expect(hits(page)).toHaveText([/engine/]);

  scratch.run("--index", "index", "token", "revoke", "me");
  await expect(async () => {
    await page.reload();
    await expect(page.getByRole("alert")).toContainText("revoked", { timeout: 1000 });
  }).toPass();
  await expect(page.getByText("nearmiss token create")).toBeVisible();
});

test("a session that has expired says so", async ({ page, scratch }) => {
  writeFileSync(join(scratch.root, "short.toml"), 'index = "index"\n[login]\nsession_lifetime = "1s"\n');
  const site = await scratch.serve(["--config", "short.toml", "serve", "--require-login"]);
  const signedIn = page.waitForResponse(/auth\/token/);
  await signIn(page, site.address, scratch.run("--index", "index", "token", "create", "me"));
  await signedIn;
  await expect(async () => {
    await page.goto(site.address);
    await expect(page.getByRole("alert")).toContainText("the session has expired", { timeout: 500 });
  }).toPass();
});

test("the status page leaves out what a token may not see", async ({ page, scratch }) => {
  const site = await scratch.serve(["--index", "index", "serve", "--require-login"]);
  await signIn(
    page,
    site.address,
    scratch.run("--index", "index", "token", "create", "me", "--repo", "engine"),
  );
  await expect(hits(page)).toHaveCount(1);
  await page.getByRole("link", { name: "Status" }).click();
  await expect(page.getByRole("listitem")).toHaveText([/engine/]);
  await expect(page.getByText(/Index on disk|Metrics/)).toHaveCount(0);

  await page.goto("status");
  await expect(page.getByText(/Index on disk|Metrics/)).toHaveCount(2);
});
