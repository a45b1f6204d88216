#!/usr/bin/env python3
"""Each stated limit: under it, at it, just over and far over, under a cap on memory and time."""

import asyncio
import io
import json
import sys
import time

from server import Server, User, serving
from stated_limits import LIMITS, PREPARED

MOST_MEGABYTES = 600
MOST_SECONDS = 30
# "Far over" is a hundred times the limit, which fits in a request.
FAR_OVER = 100
REQUEST_BYTES = 32 << 20


async def requests(user: User):
    for name, (limit, request) in (LIMITS | PREPARED).items():
        for count in (limit - 1, limit, limit + 1, FAR_OVER * limit):
            made = await request(user, count) if name in PREPARED else request(count)
            yield name, limit, count, made


async def try_request_sizes(server: Server, user: User) -> None:
    """A body is padded with spaces, so that no other limit applies."""
    headers = {
        "authorization": f"Bearer {user.token}",
        "content-type": "application/json",
    }
    for size in (
        REQUEST_BYTES - 1,
        REQUEST_BYTES,
        REQUEST_BYTES + 1,
        10 * REQUEST_BYTES,
    ):
        body = io.BytesIO(json.dumps({"query": "kiln"}).ljust(size).encode())
        async with (
            asyncio.timeout(MOST_SECONDS),
            server.session.post("/v1/recall", data=body, headers=headers) as reply,
        ):
            assert reply.status == (200 if size <= REQUEST_BYTES else 413), (
                size,
                reply,
            )


async def main(binary: str) -> None:
    async with serving(binary, "--embedder", "none") as server:
        user, faults, slowest = server.user(), [], 0.0
        async for name, limit, count, request in requests(user):
            began = time.monotonic()
            async with asyncio.timeout(MOST_SECONDS):
                status, reply = await user.call(*request)
            if count > limit:
                slowest = max(slowest, time.monotonic() - began)
            # Far over, a wider limit may come first.
            is_explained = status == 400 and (
                count > limit + 1 or str(limit) in reply["detail"]
            )
            if not (status == 200 if count <= limit else is_explained):
                faults.append(f"{name} at {count}: {status} {str(reply)[:200]}")
        assert not faults, "\n".join(faults)
        await try_request_sizes(server, user)
        await user.settle()
        peak = server.megabytes("VmHWM")
        assert peak < MOST_MEGABYTES, f"{peak} MB"
        tried = len(LIMITS | PREPARED) + 1
        print(f"ok: {tried} limits, slowest refusal {slowest:.2f} s, at most {peak} MB")


asyncio.run(main(sys.argv[1]))
