-- A project is open to its tenant until it is restricted to its members.
ALTER TABLE projects ADD COLUMN restricted BIGINT NOT NULL DEFAULT 0;
CREATE TABLE members (
    tenant TEXT COLLATE "C" NOT NULL,
    project TEXT COLLATE "C" NOT NULL,
    owner TEXT COLLATE "C" NOT NULL,
    role TEXT COLLATE "C" NOT NULL,
    PRIMARY KEY (tenant, project, owner)
);

ALTER TABLE knowledge_bases ADD COLUMN project TEXT COLLATE "C" NOT NULL DEFAULT '';

-- A user has a row once they store something or an admin names them. `bytes` is the size of the
-- bodies of their memories and versions.
CREATE TABLE accounts (
    tenant TEXT COLLATE "C" NOT NULL,
    owner TEXT COLLATE "C" NOT NULL,
    suspended BIGINT NOT NULL DEFAULT 0,
    highest_role TEXT COLLATE "C" NOT NULL DEFAULT 'admin',
    bytes BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (tenant, owner)
);

-- Tokens that the server issued, and others that were revoked. Of those, little may be known.
CREATE TABLE tokens (
    tenant TEXT COLLATE "C" NOT NULL,
    id TEXT COLLATE "C" NOT NULL,
    owner TEXT COLLATE "C",
    name TEXT NOT NULL,
    role TEXT COLLATE "C",
    project TEXT COLLATE "C",
    parent TEXT COLLATE "C",
    created_at BIGINT NOT NULL,
    expires_at BIGINT,
    revoked_at BIGINT,
    PRIMARY KEY (tenant, id)
);

-- Rows are only ever added, until they are old. `targets` are between line feeds.
CREATE TABLE audit (
    tenant TEXT COLLATE "C" NOT NULL,
    id TEXT COLLATE "C" NOT NULL,
    recorded_at BIGINT NOT NULL,
    owner TEXT COLLATE "C" NOT NULL,
    token TEXT COLLATE "C",
    action TEXT COLLATE "C" NOT NULL,
    targets TEXT NOT NULL,
    PRIMARY KEY (tenant, id)
);

-- What a user may see now turns on the project too.
DROP INDEX memories_by_kind;
CREATE INDEX memories_by_kind ON memories (tenant, kind, id) INCLUDE (visibility, owner, expires_at, project)
    WHERE kind <> '';

-- Sweeps take the tenants in turn.
DROP INDEX outbox_due;
CREATE INDEX outbox_due ON outbox (step, tenant, due_at) WHERE parked = 0;

-- The tables' owner sees every tenant's rows only while the policy is not forced on it.
ALTER TABLE knowledge_bases NO FORCE ROW LEVEL SECURITY;
ALTER TABLE memories NO FORCE ROW LEVEL SECURITY;
ALTER TABLE versions NO FORCE ROW LEVEL SECURITY;
UPDATE knowledge_bases SET project = coalesce(body::json ->> 'project', '');
INSERT INTO accounts (tenant, owner, bytes)
SELECT tenant, owner, sum(octet_length(body) + coalesce(
    (SELECT sum(octet_length(v.body)) FROM versions v WHERE v.tenant = m.tenant AND v.memory_id = m.id), 0))
FROM memories m GROUP BY tenant, owner;
ALTER TABLE knowledge_bases FORCE ROW LEVEL SECURITY;
ALTER TABLE memories FORCE ROW LEVEL SECURITY;
ALTER TABLE versions FORCE ROW LEVEL SECURITY;

CALL isolate_tenants('members');
CALL isolate_tenants('accounts');
CALL isolate_tenants('tokens');
CALL isolate_tenants('audit');
