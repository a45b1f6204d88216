-- Raw activity, which is private to its owner and lasts two days. `scene` is JSON.
CREATE TABLE events (
    tenant TEXT NOT NULL,
    id TEXT NOT NULL,
    owner TEXT NOT NULL,
    project TEXT NOT NULL,
    request_id TEXT,
    occurred_at INTEGER NOT NULL,
    recorded_at INTEGER NOT NULL,
    has_screenshot INTEGER NOT NULL,
    scene TEXT NOT NULL,
    PRIMARY KEY (tenant, id)
) STRICT;
CREATE INDEX events_by_owner ON events (tenant, owner, occurred_at, id);
CREATE INDEX events_by_age ON events (tenant, recorded_at);
CREATE UNIQUE INDEX events_by_request ON events (request_id, owner, tenant) WHERE request_id IS NOT NULL;

-- A user's time zone and deny rules, as JSON.
CREATE TABLE habits (
    tenant TEXT NOT NULL,
    owner TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (tenant, owner)
) STRICT;
