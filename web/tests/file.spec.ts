// Selecting, copying and finding a place in a file.

import { readFileSync } from "node:fs";

import { expect, type Page } from "@playwright/test";

import { contents, hits, lineNumber, searchFor, selectedLines, test } from "./fixtures";
import { BUNDLE, LATIN, MIXED } from "./projects";

/** Presses Ctrl+C, and gives what another program would paste. */
async function copy(page: Page) {
  await page.keyboard.press("ControlOrMeta+c");
  const field = await page.evaluateHandle(() => {
    const field = document.body.appendChild(document.createElement("textarea"));
    field.onpaste = (event) => {
      field.dataset.pasted = event.clipboardData?.getData("text/plain");
      event.preventDefault();
    };
    field.focus({ preventScroll: true });
    return field;
  });
  await page.keyboard.press("ControlOrMeta+v");
  return field.evaluate((field) => (field.remove(), field.dataset.pasted));
}

async function pointAt(page: Page, text: string) {
  const box = await contents(page).getByText(text, { exact: true }).boundingBox();
  await page.mouse.move((box?.x ?? 0) + 1, (box?.y ?? 0) + 8, { steps: 3 });
}

test("a mouse selection across a scroll is copied as the file has it", async ({ page }) => {
  await page.goto("file/tools/-/mixed.txt");
  await pointAt(page, "entry_4");
  await page.mouse.down();
  await pointAt(page, "entry_10");
  await page.mouse.wheel(0, 20 * 385);
  await expect(contents(page).getByText("entry_400", { exact: true })).toBeInViewport();
  await pointAt(page, "entry_400");
  await page.mouse.up();
  expect(await copy(page)).toBe(MIXED.slice(MIXED.indexOf("entry_4 "), MIXED.indexOf("entry_400 ")));
});

test("select-all and selected lines are copied as the file has them", async ({ page }) => {
  for (const [path, text] of [
    ["mixed.txt", MIXED],
    ["bundle.min.js", BUNDLE],
  ]) {
    await page.goto(`file/tools/-/${path}`);
    await contents(page).waitFor();
    await page.getByRole("heading", { level: 1 }).locator("strong").click();
    await page.keyboard.press("ControlOrMeta+a");
    expect((await copy(page)) === text, path).toBe(true);
  }
  await page.goto("file/tools/-/mixed.txt");
  await lineNumber(page, 2).click();
  await lineNumber(page, 7).click({ modifiers: ["Shift"] });
  expect(await copy(page)).toBe(MIXED.slice(MIXED.indexOf("\tentry_2 "), MIXED.indexOf("\tentry_8 ")));
});

test("a second click on a line's number unmarks it", async ({ page }) => {
  await page.goto("file/tools/-/pods.py#L2");
  await expect(selectedLines(page)).toHaveCount(1);
  await lineNumber(page, 2).click();
  await expect(page).toHaveURL("file/tools/-/pods.py");
  await expect(selectedLines(page)).toHaveCount(0);
});

test("a file that is not UTF-8 says so, and its true bytes can be downloaded", async ({ page }) => {
  await page.goto("file/tools/-/latin.txt");
  await expect(page.getByText("This file is not UTF-8")).toBeVisible();
  await expect(page.getByLabel("Copy the file")).toBeHidden();
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByText("Download the file").click(),
  ]);
  expect(download.suggestedFilename()).toBe("latin.txt");
  expect(readFileSync(await download.path())).toEqual(LATIN);
});

test("a range of lines opens wholly in view, and a line that is not there says so", async ({ page }) => {
  await page.goto("file/acme/scheduler/-/cache/cache.go#L32-L45");
  await expect(selectedLines(page)).toHaveCount(14);
  await expect(selectedLines(page).first()).toBeInViewport();
  await expect(selectedLines(page).last()).toBeInViewport();
  await page.goto("file/tools/-/pods.py#L99999");
  await expect(page.getByText("Line 99,999 cannot be shown: the file has 6 lines.")).toBeVisible();
});

test("a match far into its line is brought into view", async ({ page }) => {
  await searchFor(page, "v31007");
  await hits(page).getByRole("link", { name: "bundle.min.js" }).click();
  await expect(contents(page).locator("mark", { hasText: "v31007" })).toBeInViewport();

  await page.goto("file/tools/-/mixed.txt");
  await page.getByLabel("Find in file").fill("far_right");
  await expect(contents(page).locator("mark")).toBeInViewport({ ratio: 1 });
});

test("Back returns to the same lines of a long file", async ({ page }) => {
  await page.goto("file/tools/-/mixed.txt");
  await contents(page).getByText("entry_4", { exact: true }).hover();
  await page.mouse.wheel(0, 20 * 390);
  const line = contents(page).getByText("entry_400", { exact: true });
  await expect(line).toBeInViewport();
  await page.getByRole("link", { name: "Status" }).click();
  await page.goBack();
  await expect(line).toBeInViewport();
});
