-- A project is open to its tenant until it is restricted to its members.
ALTER TABLE projects ADD COLUMN restricted INTEGER NOT NULL DEFAULT 0;
CREATE TABLE members (
    tenant TEXT NOT NULL,
    project TEXT NOT NULL,
    owner TEXT NOT NULL,
    role TEXT NOT NULL,
    PRIMARY KEY (tenant, project, owner)
) STRICT, WITHOUT ROWID;

ALTER TABLE knowledge_bases ADD COLUMN project TEXT NOT NULL DEFAULT '';

-- A user has a row once they store something or an admin names them. `bytes` is the size of the
-- bodies of their memories and versions.
CREATE TABLE accounts (
    tenant TEXT NOT NULL,
    owner TEXT NOT NULL,
    suspended INTEGER NOT NULL DEFAULT 0,
    highest_role TEXT NOT NULL DEFAULT 'admin',
    bytes INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (tenant, owner)
) STRICT, WITHOUT ROWID;

-- Tokens that the server issued, and others that were revoked. Of those, little may be known.
CREATE TABLE tokens (
    tenant TEXT NOT NULL,
    id TEXT NOT NULL,
    owner TEXT,
    name TEXT NOT NULL,
    role TEXT,
    project TEXT,
    parent TEXT,
    created_at INTEGER NOT NULL,
    expires_at INTEGER,
    revoked_at INTEGER,
    PRIMARY KEY (tenant, id)
) STRICT;

-- Rows are only ever added, until they are old. `targets` are between line feeds.
CREATE TABLE audit (
    tenant TEXT NOT NULL,
    id TEXT NOT NULL,
    recorded_at INTEGER NOT NULL,
    owner TEXT NOT NULL,
    token TEXT,
    action TEXT NOT NULL,
    targets TEXT NOT NULL,
    PRIMARY KEY (tenant, id)
) STRICT;

-- What a user may see now turns on the project too.
DROP INDEX memories_by_kind;
CREATE INDEX memories_by_kind ON memories (tenant, kind, id, visibility, owner, expires_at, project);

-- Sweeps take the tenants in turn.
DROP INDEX outbox_due;
CREATE INDEX outbox_due ON outbox (step, parked, tenant, due_at);

UPDATE knowledge_bases SET project = coalesce(body ->> 'project', '');
INSERT INTO accounts (tenant, owner, bytes)
SELECT tenant, owner, sum(octet_length(body) + coalesce(
    (SELECT sum(octet_length(v.body)) FROM versions v WHERE v.tenant = m.tenant AND v.memory_id = m.id), 0))
FROM memories m GROUP BY tenant, owner;
