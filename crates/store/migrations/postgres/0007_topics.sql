-- The folders of topics: a row for each topic that is in one, derived from its memory. `folder` is
-- the memory's pool, and `file_key` is the file name without its case. The name and description are
-- here so that an index is made without reading any body.
CREATE TABLE topic_files (
    tenant TEXT COLLATE "C" NOT NULL,
    memory_id TEXT COLLATE "C" NOT NULL,
    folder TEXT COLLATE "C" NOT NULL,
    file_key TEXT COLLATE "C" NOT NULL,
    file_name TEXT COLLATE "C" NOT NULL,
    name TEXT NOT NULL,
    description TEXT NOT NULL,
    PRIMARY KEY (memory_id),
    FOREIGN KEY (tenant, memory_id) REFERENCES memories (tenant, id) ON DELETE CASCADE
);

CREATE UNIQUE INDEX topic_files_by_name ON topic_files (folder, tenant, file_key);

-- The table's owner sees every tenant's rows only while the policy is not forced on it.
ALTER TABLE memories NO FORCE ROW LEVEL SECURITY;
INSERT INTO topic_files
SELECT tenant, id, CASE project WHEN '' THEN 'user:' || owner ELSE 'project:' || project END,
    'topic_' || id || '.md', 'topic_' || id || '.md', body::json ->> 'title', ''
FROM memories WHERE kind = 'topic' AND archived = 0 AND (visibility = 'private') = (project = '');
ALTER TABLE memories FORCE ROW LEVEL SECURITY;

CALL isolate_tenants('topic_files');
