-- How a memory has been used. `fading` is `off`, `asked` by its writer or by its tenant's `policy`.
ALTER TABLE memories ADD COLUMN fading TEXT NOT NULL DEFAULT 'off';
ALTER TABLE memories ADD COLUMN stability DOUBLE PRECISION NOT NULL DEFAULT 2;
ALTER TABLE memories ADD COLUMN recall_count BIGINT NOT NULL DEFAULT 0;
ALTER TABLE memories ADD COLUMN reinforced_at BIGINT;
-- The consolidator's two queues: when to look at its use again, and whether it has yet to be
-- compared with its like.
ALTER TABLE memories ADD COLUMN review_at BIGINT;
ALTER TABLE memories ADD COLUMN uncompared BIGINT NOT NULL DEFAULT 0;
ALTER TABLE memories ADD COLUMN former_id TEXT COLLATE "C";
CREATE INDEX memories_by_use ON memories (tenant, reinforced_at) WHERE reinforced_at IS NOT NULL;
CREATE INDEX memories_to_review ON memories (tenant, review_at, id) WHERE review_at IS NOT NULL;
CREATE INDEX memories_to_compare ON memories (tenant, id) WHERE uncompared = 1;
CREATE INDEX memories_by_former_id ON memories (former_id, tenant) WHERE former_id IS NOT NULL;

ALTER TABLE supersessions ADD COLUMN strength DOUBLE PRECISION NOT NULL DEFAULT 1;

-- A user's life-cycle settings, each as JSON. The empty owner holds the tenant's.
CREATE TABLE preferences (
    tenant TEXT COLLATE "C" NOT NULL,
    owner TEXT COLLATE "C" NOT NULL,
    name TEXT COLLATE "C" NOT NULL,
    value TEXT NOT NULL,
    updated_at BIGINT NOT NULL,
    PRIMARY KEY (tenant, owner, name)
);

-- A run with no owner covers its tenant. `finished_at` is 0 until it ends.
ALTER TABLE runs ADD COLUMN owner TEXT COLLATE "C" NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN reshapes BIGINT NOT NULL DEFAULT 0;

-- What each run did. It outlives the memories that it names, and holds none of their text.
-- `earlier` is what an undo needs.
CREATE TABLE actions (
    tenant TEXT COLLATE "C" NOT NULL,
    run_id TEXT COLLATE "C" NOT NULL,
    id TEXT COLLATE "C" NOT NULL,
    owner TEXT COLLATE "C" NOT NULL,
    kind TEXT NOT NULL,
    memory_id TEXT COLLATE "C" NOT NULL,
    deed TEXT NOT NULL,
    earlier TEXT,
    created_at BIGINT NOT NULL,
    undone_at BIGINT,
    PRIMARY KEY (run_id, id, tenant)
);
CREATE INDEX actions_undone ON actions (memory_id, tenant) WHERE undone_at IS NOT NULL;

CALL isolate_tenants('preferences');
CALL isolate_tenants('actions');
