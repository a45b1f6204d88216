"""Each stated limit, with the request that has a given count of what it limits."""

import uuid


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


def task(**fields):
    return "POST /v1/tasks", {"title": "Fire the kiln", **fields}


def topic(file_name=None, **parts):
    body = {"file_name": file_name or f"{uuid.uuid4()}.md"}
    parts = {"name": "Kiln", "description": "Firing", "type": "bug", **parts}
    return "POST /v1/topics", body | {"parts": parts}


def cited(paths):
    return memory(source={"commit": "a" * 40, "paths": paths})


def unique(count):
    return uuid.uuid4().hex.ljust(count, "x")


async def stored_ids(user, count):
    """Past the limit, made-up ids must be refused for their number."""
    if count > 1_000:
        return [str(uuid.uuid4()) for _ in range(count)]
    return [(await user.ok(*memory()))["id"] for _ in range(count)]


async def replacing(user, count):
    return memory(replaces=await stored_ids(user, count))


async def derived(user, count):
    return memory(source={"derived_from": await stored_ids(user, count)})


async def depending(user, count):
    if count > 1_000:
        return task(depends_on=names(count))
    return task(depends_on=[(await user.ok(*task()))["id"] for _ in range(count)])


def on_task(route, fields):
    async def request(user, count):
        made = await user.ok(*task(project=unique(0)))
        return f"POST /v1/tasks/{made['id']}/{route}", fields(count)

    return request


# These need something stored first.
PREPARED = {
    "replaced memories": (100, replacing),
    "sources": (100, derived),
    "dependencies": (1_000, depending),
    "locked paths": (1_000, on_task("locks", lambda n: {"paths": names(n)})),
    "locked path": (1_000, on_task("locks", lambda n: {"paths": ["p" * n]})),
    "lease": (
        604_800,
        on_task("locks", lambda n: {"paths": ["p"], "lease_seconds": n}),
    ),
    "event type": (200, on_task("events", lambda n: {"event_type": text(n)})),
    "reason": (
        32_000,
        on_task("transition", lambda n: {"status": "blocked", "reason": text(n)}),
    ),
}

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
    "concepts": (16, lambda n: memory(facets={"concepts": names(n)})),
    "rationale": (
        4_000,
        lambda n: memory(kind="decision", details={"rationale": text(n)}),
    ),
    "cited paths": (32, lambda n: cited(names(n))),
    "cited path": (1_000, lambda n: cited(["p" * n])),
    "imported rows": (
        1_000,
        lambda n: (
            "POST /v1/memories/import",
            {"rows": [{"memory": {"memory": {"content": c}}} for c in names(n)]},
        ),
    ),
    "task id": (200, lambda n: task(id=unique(n))),
    "task title": (32_000, lambda n: task(title=text(n))),
    "task description": (32_000, lambda n: task(description=text(n))),
    "assignee": (200, lambda n: task(assignee=text(n))),
    "topic name": (500, lambda n: topic(name=text(n))),
    "topic description": (4_000, lambda n: topic(description=text(n))),
    "topic type": (200, lambda n: topic(type=text(n))),
    "topic body": (200_000, lambda n: topic(body=text(n))),
    "file name": (200, lambda n: topic(unique(n - 3) + ".md")),
    "base name": (100, lambda n: ("POST /v1/knowledge", {"name": unique(n)})),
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


def totals(site):
    """These are reached one request at a time."""
    return {
        "members": (
            1_000,
            lambda n: (
                "POST /v1/projects/quill/members",
                {"user": f"u{n}", "role": "reader"},
            ),
        ),
        "live tokens": (200, lambda _: ("POST /v1/tokens", {})),
        "sources of a base": (
            1_000,
            lambda n: ("POST /v1/knowledge/wide/learn", {"url": f"{site}/hops/0?{n}"}),
        ),
    }
