//! Which memories a list, a count or a bulk change is about.

use jiff::Timestamp;
use scrubjay_core::{Filter, MemoryId, Moment, Principal, ProjectFilter, State, UserId};

use super::access::{Viewer, in_project, is_replaced, visible};
use crate::{
    Lens, Sieve,
    sql::{Sql, sql},
};

/// Some of the memories that one user may see.
#[derive(Debug, Clone)]
pub struct Selection {
    pub caller: Principal,
    pub now: Timestamp,
    pub filter: Filter,
    /// Any of these; empty for all.
    pub states: Vec<State>,
    /// Any of these; empty for all.
    pub ids: Vec<MemoryId>,
    /// Of its id, or the one that it was imported with.
    pub id_prefix: Option<String>,
    pub thread: Option<String>,
    pub owner: Option<UserId>,
    pub only_pinned: bool,
    /// Leaves out what has a `valid_to` in the past.
    pub only_holding: bool,
    /// Leaves out what was not true at this time.
    pub as_of: Option<Timestamp>,
    pub sieve: Sieve,
}

impl Selection {
    /// Everything that the caller may see.
    pub fn all(caller: &Principal, now: Timestamp) -> Self {
        Self {
            caller: caller.clone(),
            now,
            filter: Filter::default(),
            states: Vec::new(),
            ids: Vec::new(),
            id_prefix: None,
            thread: None,
            owner: None,
            only_pinned: false,
            only_holding: false,
            as_of: None,
            sieve: Sieve::default(),
        }
    }

    /// Those of them that the caller owns.
    pub fn own(caller: &Principal, now: Timestamp) -> Self {
        Self { owner: Some(caller.user.clone()), ..Self::all(caller, now) }
    }

    /// The condition on the memory `m`.
    pub(super) fn condition(&self) -> Sql {
        let Filter { project, kinds, labels, visibility, since, until } = &self.filter;
        let states = self.states.iter().map(|&state| self.in_state(state));
        let conditions = [
            Some(visible(&sql!("m"), &Viewer::from(&self.caller), self.now)),
            self.ids.is_empty().then(walks_tenant),
            in_project(project),
            (!kinds.is_empty()).then(|| sql!("m.kind IN ?", Sql::list(kinds))),
            visibility.map(|visibility| sql!("m.visibility = ?", visibility)),
            since.map(|since| sql!("m.occurred_at >= ?", since)),
            until.map(|until| sql!("m.occurred_at <= ?", until)),
            (!self.states.is_empty()).then(|| sql!("(?)", Sql::join(" OR ", states))),
            (!self.ids.is_empty()).then(|| sql!("m.id IN ?", Sql::list(&self.ids))),
            self.id_prefix.as_ref().map(|prefix| {
                let range = sql!("BETWEEN ? AND ?", prefix, format!("{prefix}{}", char::MAX));
                sql!("(m.id ? OR m.former_id ?)", range.clone(), range)
            }),
            self.thread.as_ref().map(|thread| sql!("m.thread = ?", thread)),
            self.owner.as_ref().map(|owner| sql!("m.owner = ?", owner)),
            self.only_pinned.then(|| sql!("m.pinned = 1")),
            self.only_holding.then(|| sql!("(m.valid_to IS NULL OR m.valid_to > ?)", self.now)),
            self.as_of.map(|time| self.held_at(time)),
        ];
        // `replace` finds a substring alike in both databases, and has no wildcards to escape.
        let has_any = |group: &Vec<String>| {
            let has = |label| sql!("replace(m.tags, ?, '') <> m.tags", tag_column([label]));
            sql!("(?)", Sql::join(" OR ", group.iter().map(has)))
        };
        Sql::join(" AND ", conditions.into_iter().flatten().chain(labels.iter().map(has_any)))
    }

    fn held_at(&self, time: Timestamp) -> Sql {
        let moment = Moment { as_of: Some(time), ..Moment::present(self.now) };
        Lens { caller: self.caller.clone(), moment, project: ProjectFilter::Any }.admits()
    }

    fn in_state(&self, state: State) -> Sql {
        let replaced = is_replaced(&Viewer::from(&self.caller), &Moment::present(self.now));
        match state {
            State::Active => sql!("m.archived = 0 AND NOT ?", replaced),
            State::Superseded => sql!("m.archived = 0 AND ?", replaced),
            State::Archived => sql!("m.archived = 1"),
        }
    }
}

/// Holds for every memory `m`. Stating it lets PostgreSQL use the indexes that start with the
/// tenant, which are closed to lookups by id.
pub(super) fn walks_tenant() -> Sql {
    sql!("m.kind <> ''")
}

/// Labels between line feeds, which no label can hold.
pub(super) fn tag_column(labels: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    labels.into_iter().fold(String::from("\n"), |column, label| column + label.as_ref() + "\n")
}
