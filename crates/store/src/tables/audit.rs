//! The audit log. An entry is committed with the change that it tells of, or not at all.

use std::fmt::Display;

use itertools::Itertools as _;
use jiff::Timestamp;
use scrubjay_core::{Principal, Result, TokenId, UserId, limits, time};
use uuid::Uuid;

use super::selection::tag_column;
use crate::{
    Reader, Writer,
    row::Row,
    sql::{Sql, sql},
};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct AuditEntry {
    pub id: Uuid,
    pub recorded_at: Timestamp,
    pub user: UserId,
    pub token: Option<TokenId>,
    pub call: String,
    /// Such as `memory:ID`. Names and ids, never text.
    pub targets: Vec<String>,
}

/// Each field that is set narrows the entries.
#[derive(Debug, Default, serde::Serialize)]
pub struct AuditFilter {
    pub user: Option<UserId>,
    pub call: Option<String>,
    pub target: Option<String>,
}

impl AuditEntry {
    /// Nothing for background work.
    pub fn of(caller: &Principal) -> Option<Self> {
        Some(Self {
            call: caller.call.as_deref()?.to_owned(),
            id: Uuid::now_v7(),
            recorded_at: time::now(),
            user: caller.user.clone(),
            token: caller.token.clone(),
            targets: Vec::new(),
        })
    }

    pub fn touch(&mut self, kind: &str, names: impl IntoIterator<Item = impl Display>) {
        let room = limits::BATCH_MEMORIES - self.targets.len();
        self.targets.extend(names.into_iter().take(room).map(|name| format!("{kind}:{name}")));
    }
}

impl Reader {
    /// Newest first, from below an id.
    pub async fn audit_entries(
        &mut self,
        AuditFilter { user, call, target }: &AuditFilter,
        before: Option<Uuid>,
        limit: usize,
    ) -> Result<Vec<AuditEntry>> {
        let conditions = [
            Some(sql!("tenant = ?", &self.tenant)),
            before.map(|id| sql!("id < ?", id)),
            user.as_ref().map(|user| sql!("owner = ?", user)),
            call.as_ref().map(|call| sql!("action = ?", call)),
            target
                .as_ref()
                .map(|one| sql!("replace(targets, ?, '') <> targets", tag_column([one]))),
        ];
        let query = sql!(
            "SELECT id, recorded_at, owner, token, action, targets FROM audit WHERE ? ORDER BY id DESC LIMIT ?",
            Sql::join(" AND ", conditions.into_iter().flatten()),
            limit,
        );
        let read = |row: &mut Row| {
            Ok(AuditEntry {
                id: row.next()?,
                recorded_at: row.next()?,
                user: row.next()?,
                token: row.next()?,
                call: row.next()?,
                targets: row.next::<String>()?.lines().skip(1).map(str::to_owned).collect(),
            })
        };
        self.session.fetch(query, read).await
    }
}

impl Writer {
    /// For a transaction that serves several calls. [`Store::write_as`](crate::Store::write_as) serves one.
    pub async fn audit(&mut self, entries: &[AuditEntry]) -> Result<()> {
        let row = |AuditEntry { id, recorded_at, user, token, call, targets }: &AuditEntry| {
            let targets = tag_column(targets.iter().unique());
            sql!(
                "(?, ?, ?, ?, ?, ?, ?)",
                &self.tenant,
                *id,
                *recorded_at,
                user,
                token.as_ref(),
                call,
                targets
            )
        };
        let rows = entries.iter().map(row).collect();
        let statement = |rows| {
            sql!(
                "INSERT INTO audit (tenant, id, recorded_at, owner, token, action, targets) VALUES ?",
                rows
            )
        };
        self.session.insert(rows, statement).await
    }

    pub async fn delete_audit_before(&mut self, time: Timestamp) -> Result<()> {
        // Ids rise with time, so the first entry that is young enough bounds the search.
        let statement = sql!(
            "DELETE FROM audit WHERE tenant = ? AND recorded_at < ? AND id < coalesce((\
                SELECT id FROM audit WHERE tenant = ? AND recorded_at >= ? ORDER BY id LIMIT 1), 'g')",
            &self.tenant,
            time,
            &self.tenant,
            time,
        );
        self.session.execute(statement).await.map(drop)
    }
}
