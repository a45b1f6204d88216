//! What an erasure does to each table. A test fails for a table that is not accounted for.

use scrubjay_core::{EventId, TenantId, UserId, bus::Step};

use crate::sql::{Sql, sql};

/// The tables whose rows go when a memory is deleted, each with the columns that name one.
pub const WITH_MEMORY: [(&str, &[&str]); 10] = [
    ("memories", &["id"]),
    ("versions", &["memory_id"]),
    ("vectors", &["memory_id"]),
    ("mentions", &["memory_id"]),
    ("aliases", &["memory_id"]),
    ("facts", &["memory_id"]),
    ("topic_files", &["memory_id"]),
    ("job_memories", &["memory_id"]),
    ("links", &["source_id", "target_id"]),
    ("supersessions", &["old_id", "new_id"]),
];

/// Whose rows go, within a session's tenant.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Subject {
    User(UserId),
    Tenant,
}

/// Some rows of one table, to be deleted or to have a name taken out.
#[derive(Debug)]
pub struct Rule {
    pub table: &'static str,
    /// The columns that tell the tenant's rows apart.
    pub(super) key: &'static str,
    /// The condition on the row `x`, which stops holding once the row is dealt with.
    pub(super) rows: Sql,
    /// The assignments, if the rows stay.
    pub(super) blanks: Option<Sql>,
}

impl Rule {
    /// A user's raw activity, by id.
    pub fn events(owner: &UserId, ids: &[EventId]) -> Self {
        let rows = sql!("owner = ? AND id IN ?", owner, Sql::list(ids.iter().copied()));
        Self::delete("events", "id", rows)
    }

    fn delete(table: &'static str, key: &'static str, rows: Sql) -> Self {
        Self { table, key, rows, blanks: None }
    }

    fn blank(table: &'static str, key: &'static str, rows: Sql, blanks: Sql) -> Self {
        Self { table, key, rows, blanks: Some(blanks) }
    }
}

impl Subject {
    pub fn user(&self) -> Option<&UserId> {
        match self {
            Self::User(user) => Some(user),
            Self::Tenant => None,
        }
    }

    /// For every table but those of [`WITH_MEMORY`], in the order that they are to be applied.
    pub fn rules(&self, tenant: &TenantId) -> Vec<Rule> {
        let owned = || self.named_in(sql!("owner"));
        let of_base = self.hangs_on(sql!("knowledge_bases"), sql!("base_id"), sql!("owner"));
        let of_task = || self.hangs_on(sql!("tasks"), sql!("task_id"), sql!("creator"));
        // The other steps hold only ids, and have to run to clear the index and the files.
        let writing_steps = Sql::list([Step::Job, Step::Crawl, Step::Activity]);
        let mut rules = vec![
            Rule::delete("jobs", "id", owned()),
            Rule::delete("events", "id", owned()),
            Rule::delete(
                "outbox",
                "step, memory_id",
                sql!("? AND step IN ?", owned(), writing_steps),
            ),
            Rule::delete("frontier", "base_id, place", of_base),
            Rule::delete("knowledge_bases", "id", owned()),
            Rule::delete("habits", "owner", owned()),
            Rule::delete("preferences", "owner, name", owned()),
            Rule::delete("receipts", "owner, request_id", owned()),
            Rule::delete("actions", "run_id, id", owned()),
            Rule::delete("runs", "id", owned()),
            Rule::delete("task_dependencies", "task_id, depends_on", of_task()),
            Rule::delete("task_locks", "task_id, id", of_task()),
            Rule::delete("task_events", "task_id, position", of_task()),
        ];
        rules.extend(self.user().into_iter().flat_map(|user| in_others_tasks(tenant, user)));
        rules.extend([
            Rule::delete("tasks", "id", self.named_in(sql!("creator"))),
            Rule::delete("members", "project, owner", owned()),
            // A record stays so that a revoked token stays revoked, and a live one can be.
            Rule::blank("tokens", "id", sql!("? AND name <> ''", owned()), sql!("name = ''")),
            // So does an admin's ruling on a user.
            Rule::delete(
                "accounts",
                "owner",
                sql!("? AND bytes = 0 AND suspended = 0 AND highest_role = 'admin'", owned()),
            ),
        ]);
        if *self == Self::Tenant {
            rules.push(Rule::delete("model_usage", "day", every_row()));
            // A project that still holds anything has to stay as restricted as it was.
            let holds_nothing = ["memories", "knowledge_bases", "tasks"].map(|table| {
                let table = Sql::new(table, []);
                sql!("id NOT IN (SELECT DISTINCT project FROM ? WHERE tenant = ?)", table, tenant)
            });
            rules.push(Rule::delete("projects", "id", Sql::join(" AND ", holds_nothing)));
        }
        rules
    }

    fn named_in(&self, column: Sql) -> Sql {
        self.user().map_or_else(every_row, |user| sql!("? = ?", column, user))
    }

    /// The row's parent is the subject's, or is gone.
    fn hangs_on(&self, parents: Sql, reference: Sql, owner: Sql) -> Sql {
        self.user().map_or_else(every_row, |user| {
            sql!(
                "NOT EXISTS (SELECT 1 FROM ? p WHERE p.tenant = x.tenant AND p.id = x.? AND p.? <> ?)",
                parents,
                reference,
                owner,
                user,
            )
        })
    }
}

/// A teammate's task stays, without the user's entries or name, and no longer waits for theirs.
fn in_others_tasks(tenant: &TenantId, user: &UserId) -> [Rule; 5] {
    let (events, key) = ("task_events", "task_id, position");
    let own_tasks = sql!("SELECT id FROM tasks WHERE tenant = ? AND creator = ?", tenant, user);
    let unassigned =
        sql!(r#"replace(payload, ?, '"assignee":""')"#, format!(r#""assignee":"{user}""#));
    [
        Rule::delete(
            "task_dependencies",
            "task_id, depends_on",
            sql!("depends_on IN (?)", own_tasks),
        ),
        Rule::delete(events, key, sql!("writer = ?", user)),
        Rule::blank(
            events,
            key,
            sql!("actor = ? AND writer <> actor", user),
            sql!("actor = writer"),
        ),
        Rule::blank(
            events,
            key,
            sql!("event_type = 'lease_lapsed' AND payload <> ?", unassigned.clone()),
            sql!("payload = ?", unassigned),
        ),
        Rule::blank(
            "tasks",
            "id",
            sql!("assignee = ? AND creator <> assignee", user),
            sql!("assignee = '', version = version + 1"),
        ),
    ]
}

pub(super) fn every_row() -> Sql {
    sql!("1 = 1")
}
