-- How a memory has been used. `fading` is `off`, `asked` by its writer or by its tenant's `policy`.
ALTER TABLE memories ADD COLUMN fading TEXT NOT NULL DEFAULT 'off';
ALTER TABLE memories ADD COLUMN stability REAL NOT NULL DEFAULT 2;
ALTER TABLE memories ADD COLUMN recall_count INTEGER NOT NULL DEFAULT 0;
ALTER TABLE memories ADD COLUMN reinforced_at INTEGER;
-- The consolidator's two queues: when to look at its use again, and whether it has yet to be
-- compared with its like.
ALTER TABLE memories ADD COLUMN review_at INTEGER;
ALTER TABLE memories ADD COLUMN uncompared INTEGER NOT NULL DEFAULT 0;
ALTER TABLE memories ADD COLUMN former_id TEXT;
CREATE INDEX memories_by_use ON memories (tenant, reinforced_at) WHERE reinforced_at IS NOT NULL;
CREATE INDEX memories_to_review ON memories (tenant, review_at, id) WHERE review_at IS NOT NULL;
CREATE INDEX memories_to_compare ON memories (tenant, id) WHERE uncompared = 1;
CREATE INDEX memories_by_former_id ON memories (former_id, tenant) WHERE former_id IS NOT NULL;

ALTER TABLE supersessions ADD COLUMN strength REAL NOT NULL DEFAULT 1;

-- A user's life-cycle settings, each as JSON. The empty owner holds the tenant's.
CREATE TABLE preferences (
    tenant TEXT NOT NULL,
    owner TEXT NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    updated_at INTEGER NOT NULL,
    PRIMARY KEY (tenant, owner, name)
) STRICT;

-- A run with no owner covers its tenant. `finished_at` is 0 until it ends.
ALTER TABLE runs ADD COLUMN owner TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN reshapes INTEGER NOT NULL DEFAULT 0;

-- What each run did. It outlives the memories that it names, and holds none of their text.
-- `earlier` is what an undo needs.
CREATE TABLE actions (
    tenant TEXT NOT NULL,
    run_id TEXT NOT NULL,
    id TEXT NOT NULL,
    owner TEXT NOT NULL,
    kind TEXT NOT NULL,
    memory_id TEXT NOT NULL,
    deed TEXT NOT NULL,
    earlier TEXT,
    created_at INTEGER NOT NULL,
    undone_at INTEGER,
    PRIMARY KEY (tenant, run_id, id)
) STRICT;
CREATE INDEX actions_undone ON actions (memory_id, tenant) WHERE undone_at IS NOT NULL;
