#!/usr/bin/env python3
"""A full disk refuses writes, keeps reads working, and recovers. Needs `unshare`."""

import asyncio
import contextlib
import sys

from server import PATIENCE_SECONDS, serving

DISK_BYTES = 32 << 20
MOUNT = f'mount -t tmpfs -o size={DISK_BYTES} tmpfs "$SCRUBJAY_DATA" && exec "$@"'
OWN_DISK = ["unshare", "--map-root-user", "--mount", "sh", "-c", MOUNT, "sh"]
REFUSALS = 20


async def main(binary: str) -> None:
    async with serving(binary, "--embedder", "none", wrapper=OWN_DISK) as server:
        user, stored, causes = server.user(), set(), []

        async def write() -> bool:
            content = f"ledger entry{len(stored)} " + "padding " * 2_000
            status, reply = await user.call("POST /v1/memories", {"content": content})
            if status == 200:
                stored.add(reply["id"])
            else:
                assert (status, reply["reason"]) == (503, "database_unavailable"), reply
                causes.append(reply["detail"])
            return status == 200

        async def read_all() -> None:
            reader = server.user()
            page = await reader.ok("GET /v1/memories?page_size=1000")
            assert {memory["id"] for memory in page["memories"]} == stored
            found = await reader.ok(
                "POST /v1/recall", {"query": "ledger", "limit": 100}
            )
            assert {hit["memory"]["id"] for hit in found["hits"]} == stored

        for _ in range(10):
            assert await write()
        await user.settle()

        ballast = server.data / "ballast"
        with contextlib.suppress(OSError):
            ballast.write_bytes(bytes(DISK_BYTES))
        while len(causes) < REFUSALS:
            await write()
        assert "full" in causes[-1], causes[-1]
        # Long enough for timed work, such as the record of recalls, to meet the full disk too.
        for _ in range(6):
            await read_all()
            await asyncio.sleep(1)

        ballast.unlink()
        async with asyncio.timeout(PATIENCE_SECONDS):
            while not await write():
                await asyncio.sleep(0.1)
        await user.settle()
        await read_all()
        print(f"ok: {len(causes)} writes refused with {causes[-1]!r}, and none lost")


asyncio.run(main(sys.argv[1]))
