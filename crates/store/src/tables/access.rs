//! Who may see a memory, as SQL. Every query that answers a caller goes through here.

use jiff::Timestamp;
use scrubjay_core::{Moment, Principal, ProjectFilter, ProjectId, Role};

use crate::sql::{Sql, sql};

/// What one user sees of the graph: the memories that its rows must come from.
#[derive(Debug, Clone)]
pub struct Lens {
    pub caller: Principal,
    pub moment: Moment,
    pub project: ProjectFilter,
}

impl Lens {
    /// Joins the row `x` to its memory `m`, and begins a `WHERE`. SQLite keeps the order of a cross
    /// join, so the row's own index decides what is read.
    pub(super) fn over(&self, memory_id: Sql) -> Sql {
        sql!(
            "CROSS JOIN memories m WHERE m.tenant = x.tenant AND m.id = ? AND ?",
            memory_id,
            self.admits()
        )
    }

    /// The condition on the memory `m`.
    pub(super) fn admits(&self) -> Sql {
        let (user, moment) = (Viewer::from(&self.caller), &self.moment);
        let holding = || {
            sql!(
                "(m.valid_to IS NULL OR m.valid_to > ?) AND NOT ?",
                moment.at(),
                is_replaced(&user, moment),
            )
        };
        let conditions = [
            Some(sql!("m.archived = 0 AND ?", visible(&sql!("m"), &user, moment.now))),
            in_project(&self.project),
            moment.as_of.map(has_begun),
            moment.known_at.map(|time| sql!("m.recorded_at <= ?", time)),
            (!moment.history).then(holding),
        ];
        Sql::join(" AND ", conditions.into_iter().flatten())
    }
}

/// The memory `m`, or a fact that it states, had begun to hold.
fn has_begun(time: Timestamp) -> Sql {
    sql!(
        "(coalesce(m.holds_from, m.occurred_at) <= ? OR EXISTS (\
            SELECT 1 FROM facts f WHERE f.tenant = m.tenant AND f.memory_id = m.id AND f.valid_from <= ?))",
        time,
        time,
    )
}

pub(super) fn in_project(project: &ProjectFilter) -> Option<Sql> {
    match project {
        ProjectFilter::Any => None,
        ProjectFilter::Exactly(id) => Some(sql!("m.project = ?", id)),
        ProjectFilter::OrUnfiled(id) => Some(sql!("m.project IN (?, '')", id)),
    }
}

/// Whose eyes a query looks through.
pub(super) struct Viewer {
    user: Sql,
    only: Option<ProjectId>,
}

impl From<&Principal> for Viewer {
    fn from(caller: &Principal) -> Self {
        Self { user: Sql::from(&caller.user), only: caller.project.clone() }
    }
}

impl Viewer {
    /// The owner of the memory `m`.
    pub(super) fn owner() -> Self {
        Self { user: sql!("m.owner"), only: None }
    }

    /// The condition that a row with a visibility, an owner and a project is in one of their pools.
    pub(super) fn sees(&self, row: &Sql) -> Sql {
        sql!(
            "CASE ?.visibility WHEN 'shared' THEN ? ELSE ?.owner = ? END ?",
            row.clone(),
            self.is_let_into(row, Role::Reader),
            row.clone(),
            self.user.clone(),
            self.reaches(row),
        )
    }

    /// The condition that they have `role` for a row that belongs to its project.
    pub(super) fn has_role(&self, row: &Sql, role: Role) -> Sql {
        sql!("? ?", self.is_let_into(row, role), self.reaches(row))
    }

    fn is_let_into(&self, row: &Sql, role: Role) -> Sql {
        sql!(
            "(?.project = '' OR NOT EXISTS (SELECT 1 FROM projects p \
                WHERE p.tenant = ?.tenant AND p.id = ?.project AND p.restricted = 1 AND NOT EXISTS (\
                    SELECT 1 FROM members g WHERE g.tenant = p.tenant AND g.project = p.id AND g.owner = ? ?)))",
            row.clone(),
            row.clone(),
            row.clone(),
            self.user.clone(),
            if role > Role::Reader { sql!("AND g.role <> 'reader'") } else { Sql::default() },
        )
    }

    fn reaches(&self, row: &Sql) -> Sql {
        self.only
            .as_ref()
            .map(|only| sql!("AND ?.project = ?", row.clone(), only))
            .unwrap_or_default()
    }
}

/// The condition that `user` may see the row `memory` at `now`.
pub(super) fn visible(memory: &Sql, user: &Viewer, now: Timestamp) -> Sql {
    let row = || memory.clone();
    sql!("? AND (?.expires_at IS NULL OR ?.expires_at > ?)", user.sees(memory), row(), row(), now)
}

/// The `FROM` and `WHERE` of the supersessions `s` of the memory `m` that stood at a moment, by any
/// memory `n` that `user` may see.
pub(super) fn replacements(user: &Viewer, moment: &Moment) -> Sql {
    let standing = match moment.known_at {
        None => sql!("s.undone_at IS NULL"),
        Some(time) => {
            sql!("s.recorded_at <= ? AND (s.undone_at IS NULL OR s.undone_at > ?)", time, time)
        }
    };
    sql!(
        "FROM supersessions s JOIN memories n ON n.tenant = s.tenant AND n.id = s.new_id \
         WHERE s.tenant = m.tenant AND s.old_id = m.id AND ? AND ?",
        standing,
        visible(&sql!("n"), user, moment.now),
    )
}

pub(super) fn is_replaced(user: &Viewer, moment: &Moment) -> Sql {
    sql!("EXISTS (SELECT 1 ? AND s.effective_at <= ?)", replacements(user, moment), moment.at())
}
