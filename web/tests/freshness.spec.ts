// The page follows the index and the server by itself.

import { chmodSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

import { expect } from "@playwright/test";

import { contents, hits, searchBox, test } from "./fixtures";
import { write, writeProjects } from "./projects";

const program = (value: string) => ({
  "main.py": `def start_up():\n    return "${value}"\n`,
  "lib/util.py": "def shut_down():\n    pass\n",
});

test("a working folder's edits show at Enter and on opening a hit, and its status is true", async ({
  page,
  scratch,
}) => {
  const edit = (value: string) => write(join(scratch.root, "shop"), program(value));
  edit("first");
  const site = await scratch.serve(["serve"], "shop");
  await page.goto(`${site.address}?q=start_up`);
  await hits(page).getByRole("link", { name: "main.py" }).click();
  await expect(contents(page)).toContainText("first");
  await page.goBack();
  await expect(hits(page)).toContainText("first");

  edit("other");
  await searchBox(page).press("Enter");
  await expect(hits(page)).toContainText("other");
  edit("third");
  await hits(page).getByRole("link", { name: "main.py" }).click();
  await expect(contents(page)).toContainText("third");

  await page.getByRole("link", { name: "Status" }).click();
  await expect(page.getByRole("listitem")).toContainText("Up to date");
});

test("a search for definitions and a file's link fill in once they are indexed", async ({
  page,
  context,
  scratch,
}) => {
  const { repository } = writeProjects(scratch.root);
  // A git that holds the first sync until the file `go` is there.
  const go = join(scratch.root, "go");
  const wait = `case "$*" in *cat-file*) while [ ! -e '${go}' ] && [ -d '${scratch.root}' ]; do sleep 0.1; done; esac`;
  write(scratch.root, { "bin/git": `#!/bin/sh\n${wait}\nPATH=\${PATH#*:} exec git "$@"\n` });
  chmodSync(join(scratch.root, "bin/git"), 0o755);
  const site = await scratch.serve(["serve", pathToFileURL(repository).href]);

  const other = await context.newPage();
  await other.goto(`${site.address}file/scheduler/-/queue/queue.go`);
  await expect(other.getByRole("main")).toContainText("This is not indexed yet");
  await page.goto(`${site.address}?q=sym:drain`);
  await expect(page.getByText("Nothing matches so far")).toBeVisible();

  write(scratch.root, { go: "" });
  await expect(hits(page).first()).toContainText("func drain");
  await expect(page.getByText("partial")).toHaveCount(0);
  await other.bringToFront();
  await expect(contents(other)).toContainText("func drain");
  await expect(other.getByLabel("Symbols")).toContainText("drain");
});

test("a stopped or hung server has one notice, and every view recovers", async ({ page, scratch }) => {
  write(join(scratch.root, "shop"), program("first"));
  const site = await scratch.serve(["serve"], "shop");
  const [tree, notice] = [page.getByLabel("File tree"), page.getByRole("alert")];
  await page.goto(`${site.address}tree/shop`);
  await tree.getByRole("link", { name: "lib" }).waitFor();

  await site.stop();
  await tree.getByRole("link", { name: "lib" }).click();
  await tree.getByRole("link", { name: "main.py" }).click();
  await expect(notice).toHaveText([/The server is not answering/]);
  await expect(tree).toContainText("Loading");
  await site.start();
  await expect(contents(page)).toContainText("start_up");
  await expect(tree).toContainText("util.py");
  await expect(page.getByLabel("Symbols")).toContainText("start_up");
  await expect(notice).toBeHidden();

  site.signal("SIGSTOP");
  await searchBox(page).fill("shut_down");
  await expect(notice).toHaveText([/The server is not answering/]);
  site.signal("SIGCONT");
  await expect(hits(page)).toContainText("def shut_down");
  await expect(notice).toBeHidden();
});

test("the progress of a working folder's first index has the folder's name", async ({ page, scratch }) => {
  // Enough text that indexing it outlasts the server's start. The test does not wait for the end.
  const words = (seed: number) => Array.from({ length: 100_000 }, (_, n) => `w${seed}x${n}`).join("\n");
  const files = Array.from({ length: 30 }, (_, n) => [`${n}.txt`, words(n)]);
  write(join(scratch.root, "shop"), Object.fromEntries(files));
  const site = await scratch.serve(["serve"], "shop");
  await page.goto(site.address);
  await expect(page.getByRole("complementary", { name: "Indexing" })).toContainText("indexing shop");
});
