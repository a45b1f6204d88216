-- Raw activity, which is private to its owner and lasts two days. `scene` is JSON.
CREATE TABLE events (
    tenant TEXT COLLATE "C" NOT NULL,
    id TEXT COLLATE "C" NOT NULL,
    owner TEXT COLLATE "C" NOT NULL,
    project TEXT COLLATE "C" NOT NULL,
    request_id TEXT COLLATE "C",
    occurred_at BIGINT NOT NULL,
    recorded_at BIGINT NOT NULL,
    has_screenshot BIGINT NOT NULL,
    scene TEXT NOT NULL,
    PRIMARY KEY (tenant, id)
);
CREATE INDEX events_by_owner ON events (tenant, owner, occurred_at, id);
CREATE INDEX events_by_age ON events (tenant, recorded_at);
CREATE UNIQUE INDEX events_by_request ON events (request_id, owner, tenant) WHERE request_id IS NOT NULL;

-- A user's time zone and deny rules, as JSON.
CREATE TABLE habits (
    tenant TEXT COLLATE "C" NOT NULL,
    owner TEXT COLLATE "C" NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (tenant, owner)
);

CALL isolate_tenants('events');
CALL isolate_tenants('habits');
