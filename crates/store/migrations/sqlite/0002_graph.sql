-- Null where it is `occurred_at`.
ALTER TABLE memories ADD COLUMN holds_from INTEGER;

-- `stated` by a writer, `inferred` from the two texts, or left by a `merge`.
ALTER TABLE supersessions ADD COLUMN cause TEXT NOT NULL DEFAULT 'stated';

-- Links gain a relation. One that is `inferred` goes when either text changes. A contradiction
-- leads from the newer memory to the older, and stays once it is `settled` so as not to be found again.
CREATE TABLE typed_links (
    tenant TEXT NOT NULL,
    source_id TEXT NOT NULL,
    target_id TEXT NOT NULL,
    relation TEXT NOT NULL,
    strength REAL NOT NULL,
    inferred INTEGER NOT NULL,
    settled INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    PRIMARY KEY (tenant, source_id, target_id, relation),
    FOREIGN KEY (tenant, source_id) REFERENCES memories ON DELETE CASCADE,
    FOREIGN KEY (tenant, target_id) REFERENCES memories ON DELETE CASCADE
) STRICT, WITHOUT ROWID;
INSERT INTO typed_links SELECT tenant, source_id, target_id, 'relates_to', strength, 1, 0, 0 FROM links;
DROP TABLE links;
ALTER TABLE typed_links RENAME TO links;
CREATE INDEX links_by_target ON links (tenant, target_id);
CREATE INDEX links_in_conflict ON links (tenant, source_id, target_id)
    WHERE relation = 'contradicts' AND settled = 0;

-- What the graph found in each memory. The rows take their memory's access when they are read, and
-- go when it does, so an entity lasts just as long as something mentions it.
CREATE TABLE mentions (
    tenant TEXT NOT NULL,
    memory_id TEXT NOT NULL,
    entity TEXT NOT NULL,
    name TEXT NOT NULL,
    type TEXT NOT NULL,
    PRIMARY KEY (tenant, memory_id, entity),
    FOREIGN KEY (tenant, memory_id) REFERENCES memories ON DELETE CASCADE
) STRICT, WITHOUT ROWID;
CREATE INDEX mentions_by_entity ON mentions (tenant, entity, memory_id);

CREATE TABLE aliases (
    tenant TEXT NOT NULL,
    memory_id TEXT NOT NULL,
    alias TEXT NOT NULL,
    entity TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (tenant, memory_id, alias),
    FOREIGN KEY (tenant, memory_id) REFERENCES memories ON DELETE CASCADE
) STRICT, WITHOUT ROWID;
CREATE INDEX aliases_by_alias ON aliases (tenant, alias);
CREATE INDEX aliases_by_entity ON aliases (tenant, entity);

-- A time is null where the memory's own applies.
CREATE TABLE facts (
    tenant TEXT NOT NULL,
    memory_id TEXT NOT NULL,
    position INTEGER NOT NULL,
    subject TEXT NOT NULL,
    relation TEXT NOT NULL,
    object TEXT NOT NULL,
    valid_from INTEGER,
    valid_to INTEGER,
    PRIMARY KEY (tenant, memory_id, position),
    FOREIGN KEY (tenant, memory_id) REFERENCES memories ON DELETE CASCADE
) STRICT, WITHOUT ROWID;

-- A job that has not finished has a row in the outbox, which says how it stands. `progress` is JSON,
-- and holds no memory's text.
CREATE TABLE jobs (
    tenant TEXT NOT NULL,
    id TEXT NOT NULL,
    owner TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    finished_at INTEGER,
    progress TEXT NOT NULL,
    PRIMARY KEY (tenant, id)
) STRICT;
CREATE INDEX jobs_by_owner ON jobs (tenant, owner, id);

-- `role` is `source` or `result`.
CREATE TABLE job_memories (
    tenant TEXT NOT NULL,
    job_id TEXT NOT NULL,
    role TEXT NOT NULL,
    memory_id TEXT NOT NULL,
    PRIMARY KEY (tenant, job_id, role, memory_id),
    FOREIGN KEY (tenant, job_id) REFERENCES jobs ON DELETE CASCADE,
    FOREIGN KEY (tenant, memory_id) REFERENCES memories ON DELETE CASCADE
) STRICT, WITHOUT ROWID;
CREATE INDEX job_memories_by_memory ON job_memories (tenant, memory_id);

-- Language model tokens. `reserved` is held for calls under way, and lapses at `reserved_until` in
-- case their workers die.
CREATE TABLE model_usage (
    tenant TEXT NOT NULL,
    day TEXT NOT NULL,
    tokens INTEGER NOT NULL,
    calls INTEGER NOT NULL,
    reserved INTEGER NOT NULL,
    reserved_until INTEGER NOT NULL,
    PRIMARY KEY (tenant, day)
) STRICT;
