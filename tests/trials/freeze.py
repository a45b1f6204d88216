#!/usr/bin/env python3
"""Keeps a data folder and a backup that later versions must open: `freeze.py BINARY DIR`."""

import asyncio
import json
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from server import User, serving


async def fill(ilse: User) -> list[str]:
    """Stores nothing that changes with time, and returns the routes that show it."""

    async def store(content, **fields):
        return (await ilse.ok("POST /v1/memories", {"content": content, **fields}))[
            "id"
        ]

    glaze = await store(
        "The glaze needs cobalt", tags=["glaze"], metadata={"batch": "7"}
    )
    await ilse.ok(f"PATCH /v1/memories/{glaze}", {"content": "The glaze needs copper"})
    old = await store("Osk lives in Tartu", occurred_at="2020-01-01")
    new = await store("Osk lives in Oslo", occurred_at="2022-01-01", replaces=[old])
    await store(
        "Fire the bowls", kind="commitment", details={"creditor": "Osk"}, pinned=True
    )
    await store("Tšau, 钥匙 🐦", kind="message", thread="chat", speaker="Osk")
    await store("Sell the wheel", kind="decision", project="kiln", visibility="shared")
    for route, body in [
        (
            "POST /v1/links",
            {"source_id": new, "target_id": glaze, "relation": "contradicts"},
        ),
        ("POST /v1/projects/kiln/members", {"user": "ilse", "role": "admin"}),
        ("PATCH /v1/projects/kiln", {"restricted": True}),
        ("PATCH /v1/users/bram", {"suspended": True}),
        ("POST /v1/insights", {"text": "Always wedge twice"}),
        ("POST /v1/knowledge/guide/learn", {"content": "# Firing\nCool slowly."}),
        ("POST /v1/topics", {"file_name": "shelves.md", "text": "They are oak."}),
        ("POST /v1/tasks", {"id": "mend", "title": "Mend the shelf"}),
        ("POST /v1/tasks/claim", {"id": "mend", "paths": ["shelf"]}),
        ("POST /v1/lifecycle", {"key": "decay.growth_factor", "value": "3"}),
        ("POST /v1/activity/settings", {"time_zone": "Europe/Tallinn"}),
    ]:
        await ilse.ok(route, body)
    await ilse.settle()
    return [
        f"/v1/{path}"
        for path in [
            "memories?states=active,superseded",
            f"memories/{glaze}/versions",
            "conflicts",
            "graph/facts?history=true",
            "projects",
            "users",
            "knowledge",
            "topics/shelves.md",
            "tasks",
            "tasks/mend/events",
            "locks",
        ]
    ]


async def main(binary: str, destination: str) -> None:
    kept = Path(destination)
    (kept / "folder").mkdir(parents=True)
    async with serving(binary) as server:
        ilse = server.user(role="admin")
        answers = {path: await ilse.ok(f"GET {path}") for path in await fill(ilse)}
        shutil.copytree(server.run("backup", "create"), kept / "backup")
        shutil.copytree(server.data / "index", kept / "folder/index")
        with closing(sqlite3.connect(server.data / "scrubjay.db")) as database:
            database.execute("VACUUM INTO ?", [str(kept / "folder/scrubjay.db")])
    (kept / "answers.json").write_text(json.dumps(answers, indent=1) + "\n")


asyncio.run(main(*sys.argv[1:]))
