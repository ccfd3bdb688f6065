"""The program that NEARMISS names, driven by two of Zoekt's clients: zoektpy and zoekt-mcp."""

import json
import logging
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from urllib.parse import urlsplit

from mcp import ClientSession, StdioServerParameters, stdio_client
from zoektpy import ZoektClient
from zoektpy.exceptions import ZoektError
from zoektpy.models import SearchOptions

PROGRAM = str(Path(os.environ["NEARMISS"]).resolve())
CLIENTS = Path(sys.executable).parent
CACHE = "package pkg\n\nfunc (c *Cache) addPod(name string) {\n\tc.pods = append(c.pods)\n}\n"
FILES = {"app/cache.go": CACHE, "app/use.go": "package a\n\nvar x = c.addPod()\n", "notes/a.md": "é addPod\n"}


class Clients(unittest.IsolatedAsyncioTestCase):
    @classmethod
    def setUpClass(cls):
        """Serves the git repository `app` and the folder `notes`."""
        root = Path(cls.enterClassContext(tempfile.TemporaryDirectory())).resolve()
        cls.options = {"cwd": root, "env": {"PATH": os.environ["PATH"], "HOME": str(root)}}
        for name, text in FILES.items():
            (root / name).parent.mkdir(exist_ok=True)
            (root / name).write_bytes(text.encode())
        git = ["git", "-C", "app", "-c", "user.name=Test", "-c", "user.email=test@example.org"]
        for arguments in ["init -b main", "add .", "commit -m first"]:
            cls.output(*git, *arguments.split())
        cls.output(PROGRAM, "--index", "index", "add", (root / "app").as_uri(), "notes")
        serve = [PROGRAM, *"--index index serve --no-sync --listen 127.0.0.1:0 --log-level warn".split()]
        server = cls.enterClassContext(subprocess.Popen(serve, stdout=subprocess.PIPE, **cls.options))
        cls.addClassCleanup(server.terminate)
        cls.url = server.stdout.readline().decode().strip()
        cls.port = urlsplit(cls.url).port

    @classmethod
    def output(cls, *command):
        ended = subprocess.run(command, capture_output=True, text=True, timeout=60, **cls.options)
        assert ended.returncode == 0, ended.stdout + ended.stderr
        return ended.stdout

    def test_zoektpy_as_a_library(self):
        client = self.enterContext(ZoektClient(host="127.0.0.1", port=self.port, timeout=60))
        files = client.search("addPod", options=SearchOptions()).Files
        self.assertEqual((len(files), files[0].FileName, files[0].Branches), (3, "cache.go", ["main"]))
        self.assertEqual(files[0].ChunkMatches[0].get_decoded_content(), CACHE)
        [file] = client.search("addPod lang:markdown", options={"ChunkMatches": False}).Files
        self.assertEqual(file.LineMatches[0].get_decoded_line(), "é addPod\n")
        self.assertEqual([file.FileName for file in client.search("sym:addPod").Files], ["cache.go"])
        self.assertEqual(client.search("nowhere").Files, [])
        with self.assertRaisesRegex(ZoektError, "not a valid regex"):
            client.search("addPod(")

        listed = [entry.Repository for entry in client.list_repositories().Repos]
        self.assertEqual([repository.Name for repository in listed], ["app", "notes"])
        self.assertEqual(client.search("addPod", repo_ids=[listed[1].ID]).FileCount, 1)
        self.assertEqual(len(client.list_repositories(options={"Field": 2}).ReposMap), 2)

    def test_zoektpy_as_a_command(self):
        command = [CLIENTS / "zoekt-py", "--host", "127.0.0.1", "--port", str(self.port), "--no-pager"]
        self.assertRegex(self.output(*command, "search", "addPod"), r"(?s)cache.go.*func \(c.*a.md")
        self.assertRegex(self.output(*command, "list"), r"(?s)app.*notes")

    async def test_zoekt_mcp(self):
        server = StdioServerParameters(command=str(CLIENTS / "zoekt-mcp"), env={"ZOEKT_URL": self.url})
        quiet = self.enterContext(open(os.devnull, "w"))
        async with stdio_client(server, quiet) as streams, ClientSession(*streams) as session:
            await session.initialize()

            async def call(tool, **arguments):
                result = await session.call_tool(tool, arguments)
                self.assertFalse(result.isError, result.content)
                return json.loads(result.content[0].text)

            [file] = (await call("search_code", query="sym:addPod"))["files"]
            self.assertEqual((file["repo"], file["file"], file["matches"][0]["line"]), ("app", "cache.go", 3))
            self.assertEqual((await call("list_repos"))["count"], 2)
            for name, text in FILES.items():
                repo, path = name.split("/")
                self.assertEqual((await call("get_file", repo=repo, path=path))["content"], text)
            self.assertTrue((await session.call_tool("get_file", {"repo": "app", "path": "no"})).isError)


if __name__ == "__main__":
    # unittest has asyncio report every slow step.
    logging.getLogger("asyncio").setLevel(logging.ERROR)
    unittest.main()
