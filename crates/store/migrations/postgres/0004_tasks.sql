-- `project` and `assignee` are empty for none. Only a task in progress has a lease.
CREATE TABLE tasks (
    tenant TEXT COLLATE "C" NOT NULL,
    id TEXT COLLATE "C" NOT NULL,
    title TEXT NOT NULL,
    description TEXT NOT NULL,
    project TEXT COLLATE "C" NOT NULL,
    status TEXT COLLATE "C" NOT NULL,
    assignee TEXT NOT NULL,
    retry_count BIGINT NOT NULL,
    version BIGINT NOT NULL,
    creator TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    lease_expires_at BIGINT,
    PRIMARY KEY (tenant, id)
);
CREATE INDEX tasks_by_age ON tasks (tenant, created_at, id);
CREATE INDEX tasks_open ON tasks (tenant, created_at, id) WHERE status IN ('todo', 'in_progress');

-- `depends_on` may name a task that has yet to be imported.
CREATE TABLE task_dependencies (
    tenant TEXT COLLATE "C" NOT NULL,
    task_id TEXT COLLATE "C" NOT NULL,
    depends_on TEXT COLLATE "C" NOT NULL,
    PRIMARY KEY (tenant, task_id, depends_on)
);
CREATE INDEX task_dependants ON task_dependencies (tenant, depends_on);

-- A lock is held until it is released or its lease ends. Its row stays.
CREATE TABLE task_locks (
    tenant TEXT COLLATE "C" NOT NULL,
    task_id TEXT COLLATE "C" NOT NULL,
    id TEXT COLLATE "C" NOT NULL,
    path TEXT COLLATE "C" NOT NULL,
    released BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT,
    PRIMARY KEY (tenant, task_id, id)
);
CREATE INDEX task_locks_held ON task_locks (tenant, path) WHERE released = 0;

-- Rows are only ever added. `actor` is what the writer claimed, and `writer` the verified user.
CREATE TABLE task_events (
    tenant TEXT COLLATE "C" NOT NULL,
    task_id TEXT COLLATE "C" NOT NULL,
    position BIGINT NOT NULL,
    id TEXT NOT NULL,
    event_type TEXT NOT NULL,
    actor TEXT NOT NULL,
    writer TEXT NOT NULL,
    payload TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (tenant, task_id, position)
);

CALL isolate_tenants('tasks');
CALL isolate_tenants('task_dependencies');
CALL isolate_tenants('task_locks');
CALL isolate_tenants('task_events');
