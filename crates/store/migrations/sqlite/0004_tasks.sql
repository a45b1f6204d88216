-- `project` and `assignee` are empty for none. Only a task in progress has a lease.
CREATE TABLE tasks (
    tenant TEXT NOT NULL,
    id TEXT NOT NULL,
    title TEXT NOT NULL,
    description TEXT NOT NULL,
    project TEXT NOT NULL,
    status TEXT NOT NULL,
    assignee TEXT NOT NULL,
    retry_count INTEGER NOT NULL,
    version INTEGER NOT NULL,
    creator TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    lease_expires_at INTEGER,
    PRIMARY KEY (tenant, id)
) STRICT;
CREATE INDEX tasks_by_age ON tasks (tenant, created_at, id);
CREATE INDEX tasks_open ON tasks (tenant, created_at, id) WHERE status IN ('todo', 'in_progress');

-- `depends_on` may name a task that has yet to be imported.
CREATE TABLE task_dependencies (
    tenant TEXT NOT NULL,
    task_id TEXT NOT NULL,
    depends_on TEXT NOT NULL,
    PRIMARY KEY (tenant, task_id, depends_on)
) STRICT;
CREATE INDEX task_dependants ON task_dependencies (tenant, depends_on);

-- A lock is held until it is released or its lease ends. Its row stays.
CREATE TABLE task_locks (
    tenant TEXT NOT NULL,
    task_id TEXT NOT NULL,
    id TEXT NOT NULL,
    path TEXT NOT NULL,
    released INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    expires_at INTEGER,
    PRIMARY KEY (tenant, task_id, id)
) STRICT;
CREATE INDEX task_locks_held ON task_locks (tenant, path) WHERE released = 0;

-- Rows are only ever added. `actor` is what the writer claimed, and `writer` the verified user.
CREATE TABLE task_events (
    tenant TEXT NOT NULL,
    task_id TEXT NOT NULL,
    position INTEGER NOT NULL,
    id TEXT NOT NULL,
    event_type TEXT NOT NULL,
    actor TEXT NOT NULL,
    writer TEXT NOT NULL,
    payload TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    PRIMARY KEY (tenant, task_id, position)
) STRICT;
