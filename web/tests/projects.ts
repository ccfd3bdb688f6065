// The code that the tests search: a git repository with two branches, and a plain folder.

import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export const MARKUP = "<script>alert(1)</script>";
export const MARKUP_PATH = `odd/${MARKUP} 100% #?.html`;
export const MARKUP_BRANCH = `try/${MARKUP}`;
export const WIDGET_FILES = 45;

const lines = (count: number, line: (number: number) => string) =>
  Array.from({ length: count }, (_, index) => `${line(index + 1)}\n`).join("");

const LICENCE = "Permission is granted to frobnicate this software.\n";

const scheduler = {
  "cache/cache.go": `package cache\n\n${lines(80, (n) => `// Note ${n} on caching.`)}\n// Cache holds pods.\ntype Cache struct {\n\tpods []string\n}\n\nfunc (c *Cache) addPod(name string) {\n\tc.pods = append(c.pods, name)\n}\n`,
  "queue/queue.go":
    "package queue\n\nfunc drain(c *Cache, names []string) {\n\tfor _, name := range names {\n\t\tc.addPod(name)\n\t}\n}\n",
  "queue/queue_test.go": 'package queue\n\nfunc TestDrain(c *Cache) {\n\tc.addPod("first")\n}\n',
  [MARKUP_PATH]: `${MARKUP}\n<img src=x onerror=alert(2)>\n`,
  "billing.txt": "bill once\nretry_declined\n",
  LICENSE: LICENCE,
};

const tools = {
  "pods.py": "def add_pod(name):\n    return name\n\n\ndef add_pot(name):\n    return name\n",
  "shapes/shapes.go":
    'package shapes\n\ntype Shape interface {\n\tArea() int\n}\n\ntype Box struct{}\n\nfunc (b Box) Area() int { return 1 }\n\ntype Town struct{}\n\nfunc (t Town) Area() string { return "" }\n',
  "shapes/total.go":
    'package shapes\n\n// Area is printed.\nfunc report(b Box, t Town) {\n\tprintln("世界世界世界世界", b.Area(), t.Area())\n\tprintln(t.Area())\n}\n',
  "shapes/plot.lua": "print(plot.Area())\n",
  "twice.c": "int twice(int);\n\nint twice(int n) { return 2 * n; }\n",
  "greeting.js":
    '\uFEFF// Saved on Windows.\r\nconst text = "héllo 世界 🎉" + salutation;\r\nconst Salutation = "a/b (c)";\r\n',
  "record.rb": "def save\nend\n\ndef save!\nend\n\nsave! if count!=0\n",
  "long.c": lines(50_000, (n) => `int counter_${n} = ${n};`),
  "bundle.min.js": `${lines(40_000, (n) => `var v${n}=${n};`).replaceAll("\n", "")}lastCall();\n`,
  "picture.bin": "\0\x01\x02",
  LICENSE: LICENCE,
  ...Object.fromEntries(
    Array.from({ length: WIDGET_FILES }, (_, n) => [
      `widgets/w${n}.rs`,
      `fn draw_${n}() {\n    paint_widget(${n});\n}\n`,
    ]),
  ),
};

function write(root: string, files: Record<string, string>) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
}

export function writeProjects(root: string) {
  const [repository, folder] = [join(root, "scheduler"), join(root, "tools")];
  const env = { ...process.env, GIT_CONFIG_GLOBAL: "/dev/null" };
  const git = (...words: string[]) =>
    execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...words], {
      cwd: repository,
      env,
    });
  const commit = (files: Record<string, string>, message = "Add files") => {
    write(repository, files);
    git("add", ".");
    git("commit", "-qm", message);
  };
  mkdirSync(repository);
  git("init", "-qb", "main");
  commit(scheduler);
  commit({ "billing.txt": "bill once\ngive up\n" }, `Stop retrying ${MARKUP}\n\nIt charged twice.`);
  git("checkout", "-qb", MARKUP_BRANCH);
  commit({ "experiment.go": "package main\n\nfunc onlyOnTheBranch() {}\n" });
  git("checkout", "-q", "main");
  write(folder, tools);
  return { repository, folder };
}
