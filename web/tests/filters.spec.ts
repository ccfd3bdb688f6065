// The switches, the chosen files and their counts.

import { expect, type Page } from "@playwright/test";

import { contents, hits, PHONE, searchBox, searchFor, test } from "./fixtures";
import { MARKUP_BRANCH, WIDGET_FILES } from "./projects";

const marked = async (page: Page) => (await hits(page).locator("mark").allTextContents()).join("");
const total = (page: Page) => page.locator(".summary strong");
const facet = (page: Page, name: string) =>
  page.getByRole("complementary", { name: "Filters" }).getByRole("link", { name });

test("exact text and a regex ignore case until told to match it", async ({ page }) => {
  await searchFor(page, 'errors.new("eof")', "mode=exact");
  await expect.poll(() => marked(page)).toBe('errors.New("EOF")');
  await searchFor(page, "errors.new..eof", "mode=regex");
  await expect.poll(() => marked(page)).toBe('errors.New("EOF');
  await page.getByLabel("Match case").click();
  await expect(page.getByText("Nothing matches")).toBeVisible();
});

test("exact text is searched as it was typed, whatever is chosen beside it", async ({ page }) => {
  for (const text of ["user:password", " err "]) {
    await searchFor(page, text, "mode=exact");
    await expect.poll(() => marked(page)).toBe(text);
  }
  await searchFor(page, "GPL-2.0 OR MIT", "mode=exact");
  await expect(hits(page)).toHaveCount(2);
  await facet(page, "tools").click();
  await expect(hits(page)).toHaveText([/dial\.go/]);
  await expect(searchBox(page)).toHaveValue("GPL-2.0 OR MIT");
  await page.getByRole("link", { name: "Repository tools" }).click();
  await expect(hits(page)).toHaveCount(2);
});

test("a broken regex is an error", async ({ page }) => {
  for (const text of ["*.go", "foo\\"]) {
    await searchFor(page, text, "mode=regex");
    await expect(page.getByText("bad regex")).toBeVisible();
    await expect(hits(page)).toHaveCount(0);
  }
});

test("counts cover every file, and each predicts its click", async ({ page }) => {
  // The one match in the other repository is in a test, which ranks last.
  for (const [query, mode] of [
    ["TODO:", "mode=exact"],
    ["paint_widget", ""],
  ] as const) {
    await searchFor(page, query, mode);
    await expect(total(page)).toHaveText(`${WIDGET_FILES + 1} files`);
    await expect(facet(page, "tools")).toHaveText(`tools ${WIDGET_FILES}`);
    await facet(page, "acme/scheduler 1").click();
    await expect(total(page)).toHaveText("1 file");
    await page.goBack();
    await page.getByRole("switch", { name: "Tests 1" }).click();
    await expect(total(page)).toHaveText(`${WIDGET_FILES} files`);
    await facet(page, `Rust ${WIDGET_FILES}`).click();
    await expect(total(page)).toHaveText(`${WIDGET_FILES} files`);
  }
});

test("a search from a file of another branch stays there, and a phone shows the branch", async ({ page }) => {
  await page.setViewportSize(PHONE);
  await page.goto(`file/acme/scheduler/-/experiment.go?rev=${encodeURIComponent(MARKUP_BRANCH)}`);
  await expect(contents(page)).toContainText("onlyOnTheBranch");
  await expect(page.getByRole("main").getByText(MARKUP_BRANCH)).toBeVisible();
  await searchBox(page).fill("onlyOnTheBranch");
  await expect(hits(page)).toContainText("func onlyOnTheBranch");
  await page
    .getByRole("link", { name: `Branch ${MARKUP_BRANCH}` })
    .first()
    .click();
  await expect(page.getByText("Nothing matches")).toBeVisible();
});

test("on a phone the switches fit a finger, and a tap outside closes the filters", async ({ page }) => {
  await page.setViewportSize(PHONE);
  await searchFor(page, "addPod");
  expect(await page.getByLabel("Exact text").boundingBox()).toMatchObject({ width: 44, height: 44 });
  await page.getByRole("button", { name: "Filters" }).click();
  await expect(facet(page, "tools")).toBeVisible();
  await page.mouse.click(40, 400);
  await expect(facet(page, "tools")).toBeHidden();
  await expect(page).toHaveURL("./?q=addPod");
});
