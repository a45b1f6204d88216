-- A base's chunks are the memories of its owner that have its name as a facet. `body` is JSON.
CREATE TABLE knowledge_bases (
    tenant TEXT COLLATE "C" NOT NULL,
    id TEXT COLLATE "C" NOT NULL,
    owner TEXT COLLATE "C" NOT NULL,
    name TEXT COLLATE "C" NOT NULL,
    visibility TEXT COLLATE "C" NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (tenant, id)
);
CREATE UNIQUE INDEX knowledge_bases_by_name ON knowledge_bases (name, owner, tenant);

-- The pages that a base's crawl has found, in order. `outcome` is null until one has been fetched,
-- and `staged` is what a refresh will swap in. An address can be too long for an index, so
-- `url_digest` stands for it.
CREATE TABLE frontier (
    tenant TEXT COLLATE "C" NOT NULL,
    base_id TEXT COLLATE "C" NOT NULL,
    place BIGINT NOT NULL,
    url TEXT NOT NULL,
    url_digest TEXT COLLATE "C" NOT NULL,
    origin BIGINT NOT NULL,
    depth BIGINT NOT NULL,
    outcome TEXT COLLATE "C",
    thread TEXT COLLATE "C",
    text_digest TEXT COLLATE "C",
    staged TEXT,
    PRIMARY KEY (base_id, place),
    FOREIGN KEY (tenant, base_id) REFERENCES knowledge_bases (tenant, id) ON DELETE CASCADE
);
CREATE INDEX frontier_by_url ON frontier (url_digest, base_id);
CREATE INDEX frontier_by_thread ON frontier (thread, base_id) WHERE thread IS NOT NULL;
CREATE INDEX frontier_by_text ON frontier (text_digest, base_id) WHERE text_digest IS NOT NULL;

CALL isolate_tenants('knowledge_bases');
CALL isolate_tenants('frontier');
