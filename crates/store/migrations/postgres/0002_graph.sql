-- Null where it is `occurred_at`.
ALTER TABLE memories ADD COLUMN holds_from BIGINT;

-- `stated` by a writer, `inferred` from the two texts, or left by a `merge`.
ALTER TABLE supersessions ADD COLUMN cause TEXT NOT NULL DEFAULT 'stated';

-- Links gain a relation. One that is `inferred` goes when either text changes. A contradiction
-- leads from the newer memory to the older, and stays once it is `settled` so as not to be found again.
ALTER TABLE links
    ADD COLUMN relation TEXT COLLATE "C" NOT NULL DEFAULT 'relates_to',
    ADD COLUMN inferred BIGINT NOT NULL DEFAULT 1,
    ADD COLUMN settled BIGINT NOT NULL DEFAULT 0,
    ADD COLUMN created_at BIGINT NOT NULL DEFAULT 0,
    DROP CONSTRAINT links_pkey,
    ADD PRIMARY KEY (source_id, target_id, relation);
CREATE INDEX links_in_conflict ON links (tenant, source_id, target_id)
    WHERE relation = 'contradicts' AND settled = 0;

-- What the graph found in each memory. The rows take their memory's access when they are read, and
-- go when it does, so an entity lasts just as long as something mentions it.
CREATE TABLE mentions (
    tenant TEXT COLLATE "C" NOT NULL,
    memory_id TEXT COLLATE "C" NOT NULL,
    entity TEXT COLLATE "C" NOT NULL,
    name TEXT NOT NULL,
    type TEXT NOT NULL,
    PRIMARY KEY (memory_id, entity),
    FOREIGN KEY (tenant, memory_id) REFERENCES memories (tenant, id) ON DELETE CASCADE
);
CREATE INDEX mentions_by_entity ON mentions (tenant, entity, memory_id) WHERE name <> '';
CREATE INDEX mentions_by_tenant ON mentions (tenant, memory_id) WHERE type <> '';

CREATE TABLE aliases (
    tenant TEXT COLLATE "C" NOT NULL,
    memory_id TEXT COLLATE "C" NOT NULL,
    alias TEXT COLLATE "C" NOT NULL,
    entity TEXT COLLATE "C" NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (memory_id, alias),
    FOREIGN KEY (tenant, memory_id) REFERENCES memories (tenant, id) ON DELETE CASCADE
);
CREATE INDEX aliases_by_alias ON aliases (alias);
CREATE INDEX aliases_by_entity ON aliases (entity);

-- A time is null where the memory's own applies.
CREATE TABLE facts (
    tenant TEXT COLLATE "C" NOT NULL,
    memory_id TEXT COLLATE "C" NOT NULL,
    position BIGINT NOT NULL,
    subject TEXT NOT NULL,
    relation TEXT NOT NULL,
    object TEXT NOT NULL,
    valid_from BIGINT,
    valid_to BIGINT,
    PRIMARY KEY (memory_id, position),
    FOREIGN KEY (tenant, memory_id) REFERENCES memories (tenant, id) ON DELETE CASCADE
);
CREATE INDEX facts_by_tenant ON facts (tenant, memory_id, position) WHERE relation <> '';

-- A job that has not finished has a row in the outbox, which says how it stands. `progress` is JSON,
-- and holds no memory's text.
CREATE TABLE jobs (
    tenant TEXT COLLATE "C" NOT NULL,
    id TEXT COLLATE "C" NOT NULL,
    owner TEXT COLLATE "C" NOT NULL,
    created_at BIGINT NOT NULL,
    finished_at BIGINT,
    progress TEXT NOT NULL,
    PRIMARY KEY (id, tenant)
);
CREATE INDEX jobs_by_owner ON jobs (owner, tenant, id);

-- `role` is `source` or `result`.
CREATE TABLE job_memories (
    tenant TEXT COLLATE "C" NOT NULL,
    job_id TEXT COLLATE "C" NOT NULL,
    role TEXT COLLATE "C" NOT NULL,
    memory_id TEXT COLLATE "C" NOT NULL,
    PRIMARY KEY (job_id, role, memory_id),
    FOREIGN KEY (tenant, job_id) REFERENCES jobs (tenant, id) ON DELETE CASCADE,
    FOREIGN KEY (tenant, memory_id) REFERENCES memories (tenant, id) ON DELETE CASCADE
);
CREATE INDEX job_memories_by_memory ON job_memories (memory_id);

-- Language model tokens. `reserved` is held for calls under way, and lapses at `reserved_until` in
-- case their workers die.
CREATE TABLE model_usage (
    tenant TEXT COLLATE "C" NOT NULL,
    day TEXT COLLATE "C" NOT NULL,
    tokens BIGINT NOT NULL,
    calls BIGINT NOT NULL,
    reserved BIGINT NOT NULL,
    reserved_until BIGINT NOT NULL,
    PRIMARY KEY (tenant, day)
);

CALL isolate_tenants('mentions');
CALL isolate_tenants('aliases');
CALL isolate_tenants('facts');
CALL isolate_tenants('jobs');
CALL isolate_tenants('job_memories');
CALL isolate_tenants('model_usage');
