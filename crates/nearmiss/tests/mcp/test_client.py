"""The program that NEARMISS names, driven by the official MCP client over both transports."""

import logging
import os
import re
import subprocess
import tempfile
import unittest
from contextlib import asynccontextmanager
from pathlib import Path

from mcp import Client, MCPError, StdioServerParameters
from mcp.types import ListRootsResult, Root

PROGRAM = str(Path(os.environ["NEARMISS"]).resolve())
FILES = {
    "pkg/cache.go": "package pkg\n\nfunc (c *Cache) addPod(name string) {\n\tc.pods = append(c.pods)\n}\n",
    "a/use.go": 'package a\n\nfunc run() {\n\tc.addPod("a")\n}\n',
    "windows.txt": "\ufefffirst\r\nsecond\r\n",
    "long.txt": "".join(f"naïve row {number}\n" for number in range(1, 1001)),
    "wide.txt": "x" * 9000 + " needle " + "y" * 9000 + "\nafter\n",
    "logo.png": "\0\1",
    **{f"many/file{n}.py": f"def shared_name():\n    return {n}\n" for n in range(60)},
}


class Tools:
    """What holds over both transports."""

    def setUp(self):
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.folder = self.root / "app"
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(self.root)}
        for name, text in FILES.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(text.encode())

    @asynccontextmanager
    async def session(self, *options, mode="auto"):
        async with Client(self.server(*options), mode=mode, read_timeout_seconds=60) as self.client:
            yield

    async def call(self, tool, fails=False, **arguments):
        result = await self.client.call_tool(tool, arguments)
        [content] = result.content
        self.assertEqual(bool(result.is_error), fails, content.text)
        self.assertLessEqual(len(content.text), 4000 if fails else arguments.get("max_chars", 4000))
        # The tests read paths as from the folder, however the transport writes them.
        return content.text.replace(f"Folder: {self.folder}\n", "").replace(self.prefix(), "")

    async def pages(self, tool, **arguments):
        """Follows each reply's own advice to the end."""
        pages = [await self.call(tool, max_chars=1500, **arguments)]
        while more := re.search(r"^More: repeat with (\w+)=(\d+)", pages[-1], re.M):
            pages.append(await self.call(tool, max_chars=1500, **arguments, **{more[1]: int(more[2])}))
        self.assertGreater(len(pages), 1)
        return "\n".join(pages)

    async def test_each_tool_answers(self):
        async with self.session():
            tools = (await self.client.list_tools()).tools
            names = "search grep read_file find_definition find_references outline history list_repos"
            self.assertEqual([tool.name for tool in tools], names.split())
            self.assertTrue(all(tool.annotations.read_only_hint for tool in tools))

            found = await self.call("search", query="adPod", offset=None)
            self.assertIn("Corrected: adPod -> addPod", found)
            self.assertRegex(found, r"(?s)\npkg/cache.go:3 \(definition, near miss, .*\na/use.go:4")
            self.assertIn("Nothing found", await self.call("search", query="qqqzzzqqq"))
            self.assertEqual(
                await self.call("grep", query='addPod("', literal=True, context=1),
                'Found 1 line in 1 file.\na/use.go:4\n3- func run() {\n4: \tc.addPod("a")\n5- }',
            )
            found = await self.call("find_definition", name="adPod")
            self.assertIn("adPod -> addPod.\npkg/cache.go:3 (method, in Cache, to line 5)", found)
            found = await self.call("find_references", name="addPod")
            self.assertRegex(found, r"(?s)\nDefined at pkg/cache.go:3\n.*\na/use.go:4 \(in run\)")
            self.assertRegex(await self.call("list_repos"), r"app: folder .*, 65 files, 1 left out")

            for path in ["app/windows.txt:2", "./windows.txt:2", f"{self.folder}/windows.txt:2"]:
                found = await self.call("read_file", path=path)
                self.assertEqual(found, "windows.txt:2 (2 lines)\n2: second")
            found = await self.call("read_file", repo="app", path="windows.txt", end_line=1)
            self.assertEqual(found, "windows.txt:1 (2 lines)\n1: first")
            self.assertIn("\npkg/\n", await self.call("read_file", path="app"))
            self.assertIn("\n3-5: func (c *Cache) addPod", await self.call("outline", path="pkg/cache.go"))

    async def test_a_client_of_an_older_protocol_is_served(self):
        async with self.session(mode="legacy"):
            self.assertEqual(len((await self.client.list_tools()).tools), 8)
            found = await self.call("find_definition", name="Cache.addPod")
            self.assertIn("\npkg/cache.go:3", found)

    async def test_pages_lose_and_repeat_nothing(self):
        async with self.session():
            for tool, arguments in [("grep", {"query": "row"}), ("read_file", {"path": "app/long.txt"})]:
                rows = re.findall(r"^(\d+): naïve row \1$", await self.pages(tool, **arguments), re.M)
                self.assertEqual(rows, [str(number) for number in range(1, 1001)])
            for tool in ["search", "find_definition", "find_references"]:
                found = await self.pages(tool, query="shared_name")
                files = re.findall(r"^many/file(\d+)", found, re.M)
                self.assertEqual(sorted(map(int, files)), list(range(60)))
            self.assertIn("x needle y", await self.call("grep", query="needle"))
            self.assertRegex(await self.pages("read_file", path="app/wide.txt"), r"(?s)\(cut; .*2: after")

    async def test_errors_say_how_to_fix_the_call(self):
        async with self.session():
            for tool, arguments, advice in [
                ("search", {}, "missing field `query`"),
                ("search", {"q": "x"}, "search takes: "),
                ("search", {"query": "x", "limit": -1}, "limit: "),
                ("search", {"query": "x", "max_chars": 1}, "from 1500 to 100000"),
                ("search", {"query": " "}, "type a name"),
                ("grep", {"query": "[" + "a" * 9000}, "set literal to true"),
                ("grep", {"query": "x", "context": 101}, "limit of 100"),
                ("read_file", {"path": "app/pkg/cahce.go:3"}, "did you mean pkg/cache.go"),
                ("read_file", {"path": "app/long.txt", "start_line": 2000}, "has 1000 lines"),
                ("read_file", {"path": "app/long.txt:5", "end_line": 2}, "raise it"),
                ("read_file", {"path": "app/logo.png"}, "is not in the index"),
                ("find_definition", {"name": "addPod", "repo": "other"}, "list_repos"),
            ]:
                self.assertIn(advice, await self.call(tool, fails=True, **arguments))
            with self.assertRaisesRegex(MCPError, "use one of search, grep"):
                await self.client.call_tool("find", {})

    async def test_edits_are_seen_at_once(self):
        async with self.session():
            for number in range(10):
                (self.folder / "new.py").write_text(f"def fresh_{number}():\n    pass\n")
                found = await self.call("grep", query="fresh_")
                self.assertEqual(found, f"Found 1 line in 1 file.\nnew.py:1\n1: def fresh_{number}():")
            self.assertIn("\nnew.py:1", await self.call("find_definition", name="fresh_9"))
            (self.folder / "new.py").unlink()
            self.assertIn("No line matches", await self.call("grep", query="fresh_"))

    async def test_an_index_with_a_slash_in_a_name(self):
        index = ["--index", str(self.root / "index")]
        for name, folder in [("org/one", "pkg"), ("org/two", "a")]:
            add = [PROGRAM, *index, "add", self.folder / folder, "--name", name]
            subprocess.run(add, env=self.environment, check=True, capture_output=True)
        async with self.session(*index):
            place = re.search(r"^org/\S+", await self.call("search", query="add_pod"), re.M)[0]
            self.assertEqual(place, "org/one/cache.go:3")
            self.assertIn("\n3: func (c *Cache) addPod", await self.call("read_file", path=place))
            self.assertRegex(await self.call("list_repos", query="TWO"), r"1 of 2.\norg/two: ")


class Stdio(Tools, unittest.IsolatedAsyncioTestCase):
    def prefix(self):
        return ""

    def server(self, *options):
        return StdioServerParameters(
            command=PROGRAM, args=[*options, "mcp"], cwd=self.folder, env=self.environment
        )


class Http(Tools, unittest.IsolatedAsyncioTestCase):
    def prefix(self):
        return f"{self.folder}/"

    async def test_paths_are_whole_and_no_other_folder_is_searched(self):
        async with self.session():
            [content] = (await self.client.call_tool("grep", {"query": "func run"})).content
            self.assertIn(f"\n{self.folder}/a/use.go:3\n", content.text)
            await self.call("grep", query="run", folder=str(self.folder))
            self.assertIn("searches only", await self.call("grep", fails=True, query="run", folder=".."))

    def server(self, *options):
        command = [PROGRAM, *options, "serve", "--listen", "127.0.0.1:0", "--log-level", "warn"]
        process = self.enterContext(
            subprocess.Popen(command, cwd=self.folder, env=self.environment, stdout=subprocess.PIPE)
        )
        self.addCleanup(process.terminate)
        return process.stdout.readline().decode().strip() + "mcp"


class Roots(unittest.IsolatedAsyncioTestCase):
    """The server starts in the home folder, and the client says which folders are open."""

    def setUp(self):
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        for name in ["one", "twö words"]:
            (self.home / name).mkdir()
            (self.home / name / "a.txt").write_text("needle\n")

    def client(self, mode, *folders):
        async def list_roots(_):
            return ListRootsResult(roots=[Root(uri=(self.home / name).as_uri()) for name in self.roots])

        server = StdioServerParameters(
            command=PROGRAM, args=["mcp", *folders], cwd=self.home, env={"HOME": str(self.home)}
        )
        return Client(server, mode=mode, list_roots_callback=list_roots, read_timeout_seconds=60)

    async def searched(self, client, **arguments):
        [content] = (await client.call_tool("grep", {"query": "needle", **arguments})).content
        return re.findall(f"^{re.escape(str(self.home))}/(.*)/a.txt:1$", content.text, re.M)

    async def test_follows_the_roots_as_they_change(self):
        for mode in ["auto", "legacy"]:
            self.roots = ["one", "gone"]
            async with self.client(mode) as client:
                self.assertEqual(await self.searched(client), ["one"])
                self.assertEqual(await self.searched(client, folder=str(self.home / "twö words")), [])
                for self.roots, expected in [(["one", "twö words"],) * 2, (["."], []), ([], [])]:
                    if mode == "legacy":
                        await client.send_roots_list_changed()
                    self.assertEqual(await self.searched(client), expected, mode)

    async def test_named_folders_come_before_roots(self):
        self.roots = ["twö words"]
        async with self.client("legacy", "one") as client:
            self.assertEqual(await self.searched(client), ["one"])

    def test_a_named_folder_must_exist(self):
        command, environment = [PROGRAM, "mcp", "no"], {"HOME": str(self.home)}
        ended = subprocess.run(command, cwd=self.home, env=environment, capture_output=True, text=True)
        self.assertEqual((ended.returncode, ended.stdout), (2, ""))
        self.assertIn("not a folder", ended.stderr)


if __name__ == "__main__":
    # unittest has asyncio report every slow step.
    logging.getLogger("asyncio").setLevel(logging.ERROR)
    unittest.main()
