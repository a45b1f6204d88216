#!/usr/bin/env python3
"""Mixed load from 50 tenants, and then three times what the server can take."""

import argparse
import asyncio
import random
import statistics
import time
from collections import Counter, deque

from server import Server, User, serving

TENANTS = 50
# A tenant erases its oldest memory past this many, so that the store stops growing.
KEPT = 40
# The last quarter's median over the second's.
MOST_GROWTH = 1.15
CAPACITY_CLIENTS = 16
WORDS = [
    "kiln",
    "glaze",
    "shelf",
    "cobalt",
    "clay",
    "wheel",
    "bowl",
    "firing",
    "cone",
    "slip",
    "oxide",
    "ash",
    "jar",
    "lid",
]


def sentence(chance: random.Random) -> str:
    return " ".join(chance.choices(WORDS, k=9)) + f" {chance.randrange(10**6)}"


async def live(
    user: User, seed: int, seconds: float, pause: float, calls: Counter
) -> None:
    chance, ids, end = random.Random(seed), deque(), time.monotonic() + seconds
    while time.monotonic() < end:
        await asyncio.sleep(chance.uniform(0, 2 * pause))
        text, own = sentence(chance), f"/v1/memories/{chance.choice(ids or [''])}"
        choices = [
            (45, "POST /v1/recall", {"query": text}),
            (25, "POST /v1/memories", {"content": text}),
            (6, f"PATCH {own}", {"content": text}),
            (4, f"PATCH {own}", {"visibility": chance.choice(["shared", "private"])}),
            (6, "GET /v1/memories", None),
            (5, "GET /v1/brief", None),
            (4, "POST /v1/graph/search", {"query": text}),
            (2, "GET /v1/graph/map", None),
            (2, "POST /v1/activity/events", {"app": "Notes", "window": text}),
            (1, "POST /v1/runs", {"own": True, "dry_run": True}),
        ]
        weights = [weight for weight, _, _ in choices]
        _, route, body = chance.choices(choices, weights)[0] if ids else choices[1]
        reply = await user.ok(route, body)
        calls["all"] += 1
        if route == "POST /v1/memories":
            ids.append(reply["id"])
        if len(ids) > KEPT:
            await user.ok(f"DELETE /v1/memories/{ids.popleft()}")
            calls["all"] += 1


async def soak(server: Server, users: list[User], seconds: float, rate: float) -> None:
    calls, resident, pause = Counter(), [], TENANTS / rate
    lives = asyncio.gather(
        *(live(user, seed, seconds, pause, calls) for seed, user in enumerate(users))
    )
    while not lives.done():
        await asyncio.wait([lives], timeout=seconds / 100)
        resident.append(server.megabytes())
    await lives
    ended = time.monotonic()
    for user in users:
        await user.settle()
    size = len(resident) // 4
    quarters = [statistics.median(resident[at * size :][:size]) for at in range(4)]
    print(
        f"{calls['all']} calls with no error, drained in {time.monotonic() - ended:.1f} s"
    )
    print(f"resident MB by quarter: {quarters}")
    assert quarters[3] <= MOST_GROWTH * quarters[1], "memory grows"


async def overload(server: Server, users: list[User], seconds: float) -> None:
    chance, outcomes = random.Random(0), Counter()

    async def recall() -> None:
        status, reply = await chance.choice(users).call(
            "POST /v1/recall", {"query": sentence(chance)}
        )
        outcomes["ok" if status == 200 else f"{status} {reply['reason']}"] += 1

    async def capacity() -> float:
        outcomes.clear()
        span = seconds / 3
        end = time.monotonic() + span

        async def client() -> None:
            while time.monotonic() < end:
                await recall()

        await asyncio.gather(*(client() for _ in range(CAPACITY_CLIENTS)))
        assert set(outcomes) == {"ok"}, outcomes
        return outcomes["ok"] / span

    before = await capacity()
    outcomes.clear()
    began = time.monotonic()
    async with asyncio.TaskGroup() as sent:
        for number in range(int(3 * before * seconds)):
            await asyncio.sleep(began + number / (3 * before) - time.monotonic())
            sent.create_task(recall())
    served = outcomes["ok"] / (time.monotonic() - began)
    print(f"at three times {before:.0f} recalls a second: {dict(outcomes)}")
    assert set(outcomes) == {"ok", "503 overloaded"}, outcomes
    print(
        f"it served {served / before:.2f} of its capacity, and {await capacity() / before:.2f} after"
    )
    print(f"resident at most {server.megabytes('VmHWM')} MB")


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("--minutes", type=float, default=20, help="of mixed load")
    parser.add_argument("--rate", type=float, default=40, help="calls a second")
    parser.add_argument("--overload", type=float, default=30, help="seconds, or 0")
    arguments = parser.parse_args()
    async with serving(arguments.binary) as server:
        users = [server.user(f"tenant{number}") for number in range(TENANTS)]
        if arguments.minutes:
            await soak(server, users, 60 * arguments.minutes, arguments.rate)
        if arguments.overload:
            await overload(server, users, arguments.overload)


asyncio.run(main())
