"""Has the real memory-access write a database at each schema version, and imports it.

Usage: python memory_access_import.py PATH_TO_SCRUBJAY
"""

import asyncio
import json
import sqlite3
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

import numpy
from memory_access.models import Insight, KbChunk, TaskState
from memory_access.storage import InsightStore
from memory_access.task_store import TaskStore

NEWEST = 8
VECTOR = numpy.ones(1536, dtype=numpy.float32)


async def write_old(path: Path, version: int) -> None:
    """Its own migrations take a first row up to `version`."""
    store = InsightStore(path)
    migrations, store._migrations = store._migrations, []
    await store.initialize()
    with sqlite3.connect(path) as database:
        database.execute(
            "INSERT INTO insights (id, text, normalized_text, frame, domains, entities,"
            " created_at, updated_at) VALUES ('00000000-0000-4000-8000-000000000001',"
            " 'pools run dry', '', 'causal', '[\"Ops\"]', '[\"pool\"]', '2026-01-01', '2026-01-01')"
        )
    store._migrations = migrations[:version]
    await store.initialize()


async def write_whole(path: Path) -> None:
    store = InsightStore(path)
    await store.initialize()
    lists = {"entities": ["Redis"], "problems": ["stale cache"], "domains": ["Ops"]}
    first = Insight(
        text="redis went stale", normalized_text="Redis serves old values", **lists
    )
    await store.insert(
        first, VECTOR, repo="hive", pr="7", author="Ilse", project="hive"
    )
    await store.insert(
        Insight(text="Expire keys", resolutions=["expiry"], **lists), VECTOR
    )
    await store.delete(
        await store.insert(Insight(text="Gone", contexts=["ci"], **lists))
    )
    await store.add_subject_relation("7", "pr", "stale cache", "problem", "resolves")
    base = await store.create_kb("manual", "The manual", "crawl")
    await store.create_kb("empty")
    for text in ["Kilns cool slowly", "Glaze dries overnight"]:
        await store.insert_kb_chunk(
            KbChunk(kb_id=base, text=text, source_url="kiln.md"), VECTOR
        )
    tasks = TaskStore(str(path))
    for name in ["fire", "wedge"]:
        await tasks.create_task(name.title(), "ilse", name)
    await tasks.add_dependencies("fire", ["wedge"])
    await tasks.assign_locks("wedge", ["shed/clay", "shed/wheel"])
    await tasks.release_locks("wedge", ["shed/wheel"])
    await tasks.transition("wedge", TaskState.TODO, TaskState.IN_PROGRESS, "ilse", 0)
    await tasks.append_event("wedge", "note", "ilse", {"kilos": 3})


class Server:
    def __init__(self, binary: str, data: Path):
        self.binary, self.data = binary, data

    def get(self, path: str):
        url = (self.data / "address").read_text().strip() + "/v1/" + path
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            url
        ) as reply:
            return json.load(reply)

    def take(self, path: Path):
        command = [self.binary, "import", "--json", "--data", self.data, path]
        report = json.loads(subprocess.check_output(command))
        deadline = time.monotonic() + 60
        while self.get("status")["pending"]:
            assert time.monotonic() < deadline, "the import did not settle"
            time.sleep(0.05)
        return report


def check_old(server: Server, folder: Path) -> None:
    for version in range(NEWEST + 1):
        path = folder / f"version{version}.db"
        asyncio.run(write_old(path, version))
        assert server.take(path)["added"]["memories"] == 1, version
        [memory] = server.get("graph/mentions?name=pool&type=entity")["memories"]
        assert (memory["content"], memory["tags"]) == ("pools run dry", ["Ops"]), memory
        subprocess.check_output(
            [server.binary, "forget", "--data", server.data, memory["id"]]
        )
        print(f"ok: schema {version}")


def check_whole(server: Server, folder: Path) -> None:
    path = folder / "memory.db"
    asyncio.run(write_whole(path))
    server.take(path)
    again = server.take(path)
    assert not any(again["added"].values()), again
    database = sqlite3.connect(path)
    names = {name for (name,) in database.execute("SELECT name FROM subjects")}
    relations = (
        server.get(f"graph/relations?name={name.replace(' ', '+')}") for name in names
    )
    tasks = server.get("tasks")["tasks"]
    events = (server.get(f"tasks/{task['id']}/events")["events"] for task in tasks)
    for table, ours in {
        "insights": len(server.get("memories?kinds=insight")["memories"]),
        "subject_relations": sum(len(each["relations"]) for each in relations),
        "knowledge_bases": len(server.get("knowledge")["knowledge_bases"]),
        "kb_chunks": server.get("knowledge/manual")["chunk_count"],
        "tasks": len(tasks),
        "task_dependencies": sum(len(task["depends_on"]) for task in tasks),
        "task_locks": len(server.get("locks?history=true")["locks"]),
        "task_events": sum(map(len, events)),
    }.items():
        (theirs,) = database.execute(f"SELECT count(*) FROM {table}").fetchone()
        assert ours == theirs > 0, (table, ours, theirs)
        print(f"ok: {ours} {table}")


def main(binary: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        server = Server(binary, Path(scratch) / "data")
        serve = [
            binary,
            "serve",
            "--data",
            server.data,
            "--listen",
            "127.0.0.1:0",
            "--no-auth",
        ]
        with subprocess.Popen(
            [*serve, "--embedder", "none"], stderr=subprocess.PIPE
        ) as process:
            try:
                assert any(b"listening on" in line for line in process.stderr), (
                    "it did not start"
                )
                check_old(server, Path(scratch))
                check_whole(server, Path(scratch))
            finally:
                process.kill()


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
