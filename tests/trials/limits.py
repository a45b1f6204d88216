#!/usr/bin/env python3
"""Each stated limit: under it, at it, just over and far over, under a cap on memory and time."""

import asyncio
import io
import json
import sys
import time

from document_limits import document_limits, largest_upload, serving_site
from server import Server, User, serving
from stated_limits import LIMITS, PREPARED, totals

# Well within the gibibyte that the manifests give to ingest.
MOST_MEGABYTES = 800
MOST_SECONDS = 30
# "Far over" is a hundred times the limit, where that fits in a request.
FAR_OVER = 100
REQUEST_BYTES = 32 << 20


async def requests(server: Server, user: User, site: str):
    for name, (limit, request) in (LIMITS | PREPARED).items():
        for count in (limit - 1, limit, limit + 1, FAR_OVER * limit):
            made = await request(user, count) if name in PREPARED else request(count)
            yield name, limit, count, user, made
    # In a tenant of their own, so that nothing above counts towards them.
    admin = server.user(tenant="egret", role="admin")
    for name, (limit, request) in totals(site).items():
        for count in range(1, limit + 3):
            yield name, limit, count, admin, request(count)
    for name, (limit, far_over, request) in document_limits(site).items():
        for count in (limit - 1, limit, limit + 1, far_over):
            yield name, limit, count, user, request(count)


def names_limit(detail: str, limit: int) -> bool:
    return str(limit) in detail or f"{limit / (1 << 20):g} MiB" in detail


async def try_request_sizes(server: Server, user: User) -> None:
    """A body is padded with spaces, so that no other limit applies.

    The client waits for leave to send it, or a refusal would race with a broken pipe.
    """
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
            server.session.post(
                "/v1/recall", data=body, headers=headers, expect100=True
            ) as reply,
        ):
            assert reply.status == (200 if size <= REQUEST_BYTES else 413), (
                size,
                reply,
            )
    async with asyncio.timeout(MOST_SECONDS):
        await user.ok(*largest_upload())


async def main(binary: str) -> None:
    flags = ("--embedder", "none", "--crawl-allow", "127.0.0.1/32")
    async with serving(binary, *flags) as server, serving_site() as site:
        user, tried, faults, slowest = server.user(), set(), [], 0.0
        async for name, limit, count, caller, request in requests(server, user, site):
            tried.add(name)
            began = time.monotonic()
            async with asyncio.timeout(MOST_SECONDS):
                status, reply = await caller.call(*request)
            if count > limit:
                slowest = max(slowest, time.monotonic() - began)
            # Far over, a wider limit may come first.
            is_explained = status == 400 and (
                count > limit + 1 or names_limit(reply["detail"], limit)
            )
            if not (status == 200 if count <= limit else is_explained):
                faults.append(f"{name} at {count}: {status} {str(reply)[:200]}")
        assert not faults, "\n".join(faults)
        await try_request_sizes(server, user)
        await user.settle()
        peak = server.megabytes("VmHWM")
        assert peak < MOST_MEGABYTES, f"{peak} MB"
        count = len(tried) + 1
        print(f"ok: {count} limits, slowest refusal {slowest:.2f} s, at most {peak} MB")


asyncio.run(main(sys.argv[1]))
