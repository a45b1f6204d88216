#!/usr/bin/env python3
"""Each limit in `docs/api.md`: at it, just over and far over, under a cap on memory and time."""

import asyncio
import sys
import time
import uuid

from server import serving

MOST_MEGABYTES = 600
MOST_SECONDS = 30
# "Far over" is a hundred times the limit, or what fits in a request.
FAR_OVER, MOST_CHARS, MOST_ITEMS = 100, 30_000_000, 400_000


def text(count):
    return ("kiln " * (count // 5 + 1))[: count - 1] + "s"


def names(count):
    return [f"n{number}" for number in range(count)]


def memory(**fields):
    return "POST /v1/memories", {"content": f"A note {uuid.uuid4()}", **fields}


def recall(**fields):
    return "POST /v1/recall", {"query": "kiln", **fields}


def event(**fields):
    return "POST /v1/activity/events", {"app": "Notes", **fields}


def rules(**fields):
    return "POST /v1/activity/settings", {"own_rules": fields}


def fact(subject="a", relation="has", value="b"):
    return {"subject": subject, "relation": relation, "object": value}


LIMITS = {
    "batch": (
        1_000,
        lambda n: (
            "POST /v1/memories/batch",
            {"memories": [{"content": c} for c in names(n)]},
        ),
    ),
    "content": (200_000, lambda n: memory(content=text(n))),
    "title": (500, lambda n: memory(title=text(n))),
    "project": (100, lambda n: memory(project="p" * n)),
    "tag": (200, lambda n: memory(tags=[text(n)])),
    "speaker": (200, lambda n: memory(speaker=text(n))),
    "thread": (200, lambda n: memory(thread=text(n))),
    "facet": (200, lambda n: memory(facets={"domain": text(n)})),
    "request id": (200, lambda n: memory(request_id=text(n))),
    "source.uri": (4_000, lambda n: memory(source={"uri": text(n)})),
    "tags": (64, lambda n: memory(tags=names(n))),
    "metadata entries": (64, lambda n: memory(metadata=dict.fromkeys(names(n), "v"))),
    "metadata size": (32_000, lambda n: memory(metadata={"k": text(n - 1)})),
    "attendees": (
        100,
        lambda n: memory(kind="meeting", details={"attendees": names(n)}),
    ),
    "entities": (64, lambda n: memory(entities=[{"name": name} for name in names(n)])),
    "aliases": (16, lambda n: memory(entities=[{"name": "a", "aliases": names(n)}])),
    "entity name": (200, lambda n: memory(entities=[{"name": text(n)}])),
    "facts": (64, lambda n: memory(facts=[fact(value=name) for name in names(n)])),
    "fact part": (200, lambda n: memory(facts=[fact(relation=text(n))])),
    "event text": (16_000, lambda n: event(text=text(n))),
    "event window": (2_000, lambda n: event(window=text(n))),
    "denied apps": (200, lambda n: rules(apps=names(n))),
    "denied titles": (200, lambda n: rules(titles=names(n))),
    "query": (10_000, lambda n: recall(query=text(n))),
    "hits": (100, lambda n: recall(limit=n)),
    "context": (5, lambda n: recall(context=n)),
    "page": (1_000, lambda n: (f"GET /v1/memories?page_size={n}", None)),
    "map": (2_000, lambda n: (f"GET /v1/graph/map?limit={n}", None)),
    "token days": (3_650, lambda n: ("POST /v1/tokens", {"days": n})),
}


async def main(binary: str) -> None:
    async with serving(binary, "--embedder", "none") as server:
        user, faults, slowest = server.user(), [], 0.0
        for name, (limit, request) in LIMITS.items():
            far = min(FAR_OVER * limit, MOST_ITEMS if name == "batch" else MOST_CHARS)
            for count in (limit - 1, limit, limit + 1, far):
                route, body = request(count)
                began = time.monotonic()
                async with asyncio.timeout(MOST_SECONDS):
                    status, reply = await user.call(route, body)
                if count > limit:
                    slowest = max(slowest, time.monotonic() - began)
                is_explained = status == 400 and (
                    count == far or str(limit) in reply["detail"]
                )
                if not (status == 200 if count <= limit else is_explained):
                    faults.append(f"{name} at {count}: {status} {str(reply)[:200]}")
        await user.settle()
        peak = server.megabytes("VmHWM")
        assert not faults, "\n".join(faults)
        assert peak < MOST_MEGABYTES, f"{peak} MB"
        print(
            f"ok: {len(LIMITS)} limits, slowest refusal {slowest:.2f} s, at most {peak} MB"
        )


asyncio.run(main(sys.argv[1]))
