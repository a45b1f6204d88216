//! Who may see a memory, as SQL. Every query that answers a caller goes through here.

use jiff::Timestamp;
use scrubjay_core::{Moment, ProjectFilter, UserId};

use crate::sql::{Sql, sql};

/// What one user sees of the graph: the memories that its rows must come from.
#[derive(Debug, Clone)]
pub struct Lens {
    pub user: UserId,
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
        let (user, moment) = (Sql::from(&self.user), &self.moment);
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

/// The condition that `user` may see the row `memory` at `now`.
pub(super) fn visible(memory: &Sql, user: &Sql, now: Timestamp) -> Sql {
    let row = || memory.clone();
    sql!(
        "(?.visibility = 'shared' OR ?.owner = ?) AND (?.expires_at IS NULL OR ?.expires_at > ?)",
        row(),
        row(),
        user.clone(),
        row(),
        row(),
        now,
    )
}

/// The `FROM` and `WHERE` of the supersessions `s` of the memory `m` that stood at a moment, by any
/// memory `n` that `user` may see.
pub(super) fn replacements(user: &Sql, moment: &Moment) -> Sql {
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

pub(super) fn is_replaced(user: &Sql, moment: &Moment) -> Sql {
    sql!("EXISTS (SELECT 1 ? AND s.effective_at <= ?)", replacements(user, moment), moment.at())
}
