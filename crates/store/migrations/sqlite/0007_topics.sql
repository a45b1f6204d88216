-- The folders of topics: a row for each topic that is in one, derived from its memory. `folder` is
-- the memory's pool, and `file_key` is the file name without its case. The name and description are
-- here so that an index is made without reading any body.
CREATE TABLE topic_files (
    tenant TEXT NOT NULL,
    memory_id TEXT NOT NULL,
    folder TEXT NOT NULL,
    file_key TEXT NOT NULL,
    file_name TEXT NOT NULL,
    name TEXT NOT NULL,
    description TEXT NOT NULL,
    PRIMARY KEY (tenant, memory_id),
    FOREIGN KEY (tenant, memory_id) REFERENCES memories ON DELETE CASCADE
) STRICT;

CREATE UNIQUE INDEX topic_files_by_name ON topic_files (folder, tenant, file_key);

INSERT INTO topic_files
SELECT tenant, id, iif(project = '', 'user:' || owner, 'project:' || project),
    'topic_' || id || '.md', 'topic_' || id || '.md', body ->> 'title', ''
FROM memories WHERE kind = 'topic' AND archived = 0 AND (visibility = 'private') = (project = '');
