"""The official MCP client signs in to the program that NEARMISS names, which asks a small OpenID provider."""

import asyncio
import html
import json
import logging
import os
import re
import socket
import subprocess
import tempfile
import threading
import time
import unittest
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

import httpx2
import jwt
from cryptography.hazmat.primitives.asymmetric import ec
from mcp import Client
from mcp.client.oauth import BrowserAuth
from mcp.client.streamable_http import streamable_http_client

PROGRAM = str(Path(os.environ["NEARMISS"]).resolve())
KEY = ec.generate_private_key(ec.SECP256R1())
SETTINGS = """
index = "index"
source = [{{ location = "engine" }}, {{ location = "payroll" }}]
[login.oidc]
issuer = "{issuer}"
client_id = "search"
url = "{url}"
[[permissions.grant]]
users = ["user@example.com"]
repos = ["engine"]
"""


class Provider(BaseHTTPRequestHandler):
    """Signs everybody in as one user. Its code is the nonce, so it keeps nothing."""

    @property
    def issuer(self):
        return f"http://127.0.0.1:{self.server.server_port}"

    def do_GET(self):
        address = urlsplit(self.path)
        if address.path == "/authorize":
            asked = dict(parse_qsl(address.query))
            answer = urlencode({"code": asked["nonce"], "state": asked["state"]})
            self.send_response(303)
            self.send_header("Location", f"{asked['redirect_uri']}?{answer}")
            self.end_headers()
        elif address.path == "/keys":
            self.reply(keys=[jwt.algorithms.ECAlgorithm.to_jwk(KEY.public_key(), as_dict=True)])
        else:
            self.reply(
                issuer=self.issuer,
                authorization_endpoint=f"{self.issuer}/authorize",
                token_endpoint=f"{self.issuer}/token",
                jwks_uri=f"{self.issuer}/keys",
                response_types_supported=["code"],
                subject_types_supported=["public"],
                id_token_signing_alg_values_supported=["ES256"],
            )

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        now = int(time.time())
        claims = {"iss": self.issuer, "aud": "search", "iat": now, "exp": now + 600, "nonce": form["code"]}
        claims |= {"sub": "1", "email": "user@example.com", "email_verified": True}
        self.reply(access_token="a", token_type="Bearer", id_token=jwt.encode(claims, KEY, "ES256"))

    def reply(self, **fields):
        body = json.dumps(fields).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class SignIn(unittest.IsolatedAsyncioTestCase):
    def serve(self, prefix):
        provider = self.enterContext(ThreadingHTTPServer(("127.0.0.1", 0), Provider))
        threading.Thread(target=provider.serve_forever).start()
        self.addCleanup(provider.shutdown)
        # The configuration has to name the address before the server starts.
        with socket.create_server(("127.0.0.1", 0)) as free:
            address = f"127.0.0.1:{free.getsockname()[1]}"
        url, root = f"http://{address}{prefix}/", Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name in ["engine", "payroll"]:
            (root / name).mkdir()
            (root / name / "main.py").write_text(f"def start_{name}():\n    pass\n")
        issuer = f"http://127.0.0.1:{provider.server_port}"
        (root / "nearmiss.toml").write_text(SETTINGS.format(issuer=issuer, url=url))
        program, environment = [PROGRAM, "--config", root / "nearmiss.toml"], {"HOME": str(root)}
        subprocess.run([*program, "sync"], env=environment, check=True, capture_output=True)
        command = [*program, "serve", "--listen", address, "--log-level", "error"]
        command += ["--path-prefix", prefix] if prefix else []
        process = self.enterContext(subprocess.Popen(command, env=environment, stdout=subprocess.PIPE))
        self.addCleanup(process.terminate)
        process.stdout.readline()
        return url

    async def allow(self, browser, url):
        """What the user does in the browser."""
        page = await browser.get(url)
        self.assertIn("Test agent", page.text)
        ticket = re.search(r'name="ticket" value="(.*?)"', page.text)[1]
        page = await browser.post(page.url.join("consent"), data={"ticket": ticket, "answer": "allow"})
        await browser.get(html.unescape(re.search(r'url=(.*?)"', page.text)[1]))

    async def check(self, prefix):
        url, visits = self.serve(prefix), []
        browser = await self.enterAsyncContext(httpx2.AsyncClient(follow_redirects=True, trust_env=False))

        async def open_url(address):
            visits.append(asyncio.create_task(self.allow(browser, address)))

        auth = BrowserAuth("Test agent", open_url=open_url)
        http = await self.enterAsyncContext(httpx2.AsyncClient(auth=auth, trust_env=False, timeout=60))
        account = auth.for_server(url + "mcp")

        async def search(sign_ins):
            async with Client(streamable_http_client(url + "mcp", http_client=http)) as client:
                found = (await client.call_tool("grep", {"query": "start_"})).content[0].text
            self.assertIn("start_engine", found)
            self.assertNotIn("payroll", found)
            await asyncio.gather(*visits)
            self.assertEqual(len(visits), sign_ins)

        await search(sign_ins=1)
        first = await account.get_tokens()
        self.assertNotEqual((await account.refresh()).refresh_token, first.refresh_token)
        await search(sign_ins=1)

        # Signing out in the browser ends both tokens, and the client asks again.
        await browser.post(url + "auth/logout", headers={"X-Requested-With": "test"})
        await search(sign_ins=2)

        bearer = {"Authorization": f"Bearer {await account.get_access_token()}"}
        self.assertTrue(await account.delete_tokens())
        self.assertEqual((await browser.post(url + "mcp", headers=bearer)).status_code, 401)

    async def test_at_the_root(self):
        await self.check("")

    async def test_under_a_path_prefix(self):
        await self.check("/code")


if __name__ == "__main__":
    # unittest has asyncio report every slow step.
    logging.getLogger("asyncio").setLevel(logging.ERROR)
    unittest.main()
