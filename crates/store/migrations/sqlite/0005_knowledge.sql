-- A base's chunks are the memories of its owner that have its name as a facet. `body` is JSON.
CREATE TABLE knowledge_bases (
    tenant TEXT NOT NULL,
    id TEXT NOT NULL,
    owner TEXT NOT NULL,
    name TEXT NOT NULL,
    visibility TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (tenant, id)
) STRICT;
CREATE UNIQUE INDEX knowledge_bases_by_name ON knowledge_bases (name, owner, tenant);

-- The pages that a base's crawl has found, in order. `outcome` is null until one has been fetched,
-- and `staged` is what a refresh will swap in. An address can be too long for an index, so
-- `url_digest` stands for it.
CREATE TABLE frontier (
    tenant TEXT NOT NULL,
    base_id TEXT NOT NULL,
    place INTEGER NOT NULL,
    url TEXT NOT NULL,
    url_digest TEXT NOT NULL,
    origin INTEGER NOT NULL,
    depth INTEGER NOT NULL,
    outcome TEXT,
    thread TEXT,
    text_digest TEXT,
    staged TEXT,
    PRIMARY KEY (base_id, place),
    FOREIGN KEY (tenant, base_id) REFERENCES knowledge_bases (tenant, id) ON DELETE CASCADE
) STRICT;
CREATE INDEX frontier_by_url ON frontier (url_digest, base_id);
CREATE INDEX frontier_by_thread ON frontier (thread, base_id) WHERE thread IS NOT NULL;
CREATE INDEX frontier_by_text ON frontier (text_digest, base_id) WHERE text_digest IS NOT NULL;
