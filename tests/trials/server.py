"""A server on a temporary folder, and its users."""

import asyncio
import os
import shutil
import subprocess
import tempfile
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import aiohttp

# Only there to turn a hang into a failure.
PATIENCE_SECONDS = 180


@dataclass
class User:
    session: aiohttp.ClientSession
    token: str

    async def call(self, route: str, body: Any = None) -> tuple[int, Any]:
        method, path = route.split(" ")
        headers = {"authorization": f"Bearer {self.token}"}
        async with self.session.request(
            method, path, json=body, headers=headers
        ) as reply:
            return reply.status, await reply.json(content_type=None)

    async def ok(self, route: str, body: Any = None) -> Any:
        status, reply = await self.call(route, body)
        assert status == 200, f"{route}: {reply}"
        return reply

    async def settle(self) -> None:
        async with asyncio.timeout(PATIENCE_SECONDS):
            while (status := await self.ok("GET /v1/status"))["pending"]:
                await asyncio.sleep(0.1)
        assert not status["failed"], status


@dataclass
class Server:
    binary: str
    env: dict[str, str]
    pid: int
    url: str
    data: Path
    log: Path
    session: aiohttp.ClientSession

    def user(self, tenant: str = "heron", role: str = "writer") -> User:
        claims = ["--user", "ilse", "--tenant", tenant, "--role", role]
        return User(self.session, self.run("token", "issue", *claims))

    def run(self, *command: str) -> str:
        return subprocess.check_output(
            [self.binary, *command], env=self.env, text=True
        ).strip()

    def megabytes(self, field: str = "VmRSS") -> int:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.split(f"{field}:")[1].split()[0]) * 1024 // 1_000_000


@asynccontextmanager
async def serving(
    binary: str, *flags: str, wrapper: Sequence[str] = (), holding: Path | None = None
) -> AsyncIterator[Server]:
    """`wrapper` must end by becoming the server. A panic or an early end fails the trial."""
    with tempfile.TemporaryDirectory() as scratch:
        data, log = Path(scratch, "data"), Path(scratch, "log")
        data.mkdir()
        if holding:
            shutil.copytree(holding, data, dirs_exist_ok=True)
        env = {
            name: value
            for name, value in os.environ.items()
            if name == "SCRUBJAY_MODELS" or not name.startswith(("SCRUBJAY_", "OTEL_"))
        }
        env |= {
            "SCRUBJAY_DATA": str(data),
            "SCRUBJAY_SECRET": "example-secret-not-for-use",
        }
        command = [*wrapper, binary, "serve", "--listen", "127.0.0.1:0", *flags]
        output = os.open(log, os.O_WRONLY | os.O_CREAT)
        process = await asyncio.create_subprocess_exec(*command, env=env, stderr=output)
        os.close(output)
        try:
            # The server may have mounts of its own.
            data = Path(f"/proc/{process.pid}/root{data}")
            async with asyncio.timeout(PATIENCE_SECONDS):
                while "listening on" not in log.read_text():
                    assert process.returncode is None, "the server did not start"
                    await asyncio.sleep(0.05)
            url = (data / "address").read_text().strip()
            connector = aiohttp.TCPConnector(limit=0)
            async with aiohttp.ClientSession(url, connector=connector) as session:
                yield Server(binary, env, process.pid, url, data, log, session)
            assert process.returncode is None and "panicked" not in log.read_text()
        except BaseException:
            print(log.read_text()[-4_000:])
            raise
        finally:
            if process.returncode is None:
                process.kill()
            await process.wait()
