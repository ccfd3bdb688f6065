import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

import { test as base, expect, type Page } from "@playwright/test";

import { writeProjects } from "./projects";

export const binary =
  process.env.NEARMISS_BINARY ??
  resolve(import.meta.dirname, "../..", process.env.CARGO_TARGET_DIR ?? "target", "debug/nearmiss");

export async function serve(words: string[]) {
  const server = spawn(binary, words, { stdio: ["ignore", "pipe", "ignore"] });
  const [address] = await once(createInterface(server.stdout), "line");
  return { address, stop: () => (server.kill(), once(server, "exit")) };
}

export const test = base.extend<{ watch: undefined }, { server: string }>({
  /** The real binary, under a path prefix so that every test also checks that links keep to it. */
  server: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const root = mkdtempSync(join(tmpdir(), "nearmiss-web-"));
      const { repository, folder } = writeProjects(root);
      const index = ["--index", join(root, "index")];
      execFileSync(
        binary,
        [
          ...index,
          "add",
          pathToFileURL(repository).href,
          "--name",
          "acme/scheduler",
          "--branch",
          "main",
          "--branch",
          "try/**",
          "--history",
        ],
        { stdio: "pipe" },
      );
      execFileSync(binary, [...index, "add", folder], { stdio: "pipe" });
      const server = await serve([...index, "serve", "--listen", "127.0.0.1:0", "--path-prefix", "/code"]);
      await use(server.address);
      await server.stop();
      rmSync(root, { recursive: true });
    },
    { scope: "worker", timeout: 120_000 },
  ],

  baseURL: ({ server }, use) => use(server),

  /** Fails any test in which a script throws or alerts, the security policy objects, or a request leaves the prefix. */
  watch: [
    async ({ page, server }, use) => {
      const problems: string[] = [];
      page.on("pageerror", (error) => problems.push(error.message));
      page.on("dialog", (dialog) => (problems.push(`dialog: ${dialog.message()}`), dialog.dismiss()));
      page.on(
        "console",
        (message) => message.text().includes("Content Security Policy") && problems.push(message.text()),
      );
      page.on("request", (request) => request.url().startsWith(server) || problems.push(request.url()));
      await use(undefined);
      expect(problems).toEqual([]);
    },
    { auto: true },
  ],
});

export const searchFor = (page: Page, query: string) => page.goto(`./?q=${encodeURIComponent(query)}`);
export const searchBox = (page: Page) => page.getByRole("combobox", { name: "Search code" });
export const hits = (page: Page) => page.getByRole("article");
export const selectedLines = (page: Page) => page.locator(".line.selected");
