//! Users' accounts: what an admin has ruled of them, and how much they keep.

use std::collections::HashMap;

use scrubjay_core::{
    MemoryId, Result, Role, UserId,
    access::{Quotas, Room},
};

use crate::{
    Reader, Writer,
    row::Row,
    sql::{Sql, sql},
};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Account {
    pub user: UserId,
    pub suspended: bool,
    pub highest_role: Role,
    pub bytes: usize,
}

/// Which way some memories, with their versions, count towards their owners' bytes.
#[derive(Clone, Copy)]
pub(super) enum Weighing {
    Added,
    Removed,
}

impl Reader {
    /// Everybody has one, whether or not it is stored.
    pub async fn account(&mut self, user: &UserId) -> Result<Account> {
        let fresh = || Account {
            user: user.clone(),
            suspended: false,
            highest_role: Role::Admin,
            bytes: 0,
        };
        Ok(self.select_accounts(sql!("AND owner = ?", user)).await?.pop().unwrap_or_else(fresh))
    }

    /// By name.
    pub async fn accounts(&mut self, after: Option<&UserId>, limit: usize) -> Result<Vec<Account>> {
        let after = after.map_or("", UserId::as_str);
        self.select_accounts(sql!("AND owner > ? ORDER BY owner LIMIT ?", after, limit)).await
    }

    pub async fn tenant_bytes(&mut self) -> Result<usize> {
        let query = sql!(
            "SELECT CAST(coalesce(sum(bytes), 0) AS BIGINT) FROM accounts WHERE tenant = ?",
            &self.tenant,
        );
        self.session.fetch_one(query, Row::next).await
    }

    /// The room that these users have. With no quota it costs no query.
    pub async fn room(&mut self, users: &[&UserId]) -> Result<Room> {
        let quotas @ Quotas { user, tenant } = self.quotas;
        let mut room = Room { quotas, tenant: 0, users: HashMap::new() };
        if tenant.is_some() {
            room.tenant = self.tenant_bytes().await?;
        }
        if user.is_some() {
            let these = sql!("AND owner IN ?", Sql::list(users.iter().copied()));
            let accounts = self.select_accounts(these).await?;
            room.users.extend(accounts.into_iter().map(|account| (account.user, account.bytes)));
        }
        Ok(room)
    }

    async fn select_accounts(&mut self, rest: Sql) -> Result<Vec<Account>> {
        let query = sql!(
            "SELECT owner, suspended, highest_role, bytes FROM accounts WHERE tenant = ? ?",
            &self.tenant,
            rest,
        );
        let read = |row: &mut Row| {
            Ok(Account {
                user: row.next()?,
                suspended: row.next()?,
                highest_role: row.next()?,
                bytes: row.next()?,
            })
        };
        self.session.fetch(query, read).await
    }
}

impl Writer {
    /// Saves all but the bytes, which only follow from writes.
    pub async fn save_account(&mut self, account: &Account) -> Result<()> {
        self.register_tenant().await?;
        let statement = sql!(
            "INSERT INTO accounts (tenant, owner, suspended, highest_role) VALUES (?, ?, ?, ?) \
             ON CONFLICT (tenant, owner) DO UPDATE \
             SET suspended = excluded.suspended, highest_role = excluded.highest_role",
            &self.tenant,
            &account.user,
            account.suspended,
            account.highest_role,
        );
        self.session.execute(statement).await.map(drop)
    }

    pub(super) async fn charge(&mut self, user: &UserId, bytes: usize) -> Result<()> {
        let statement = add_bytes(sql!("VALUES (?, ?, ?)", &self.tenant, user, bytes));
        self.session.execute(statement).await.map(drop)
    }

    pub(super) async fn weigh(&mut self, ids: &[MemoryId], weighing: Weighing) -> Result<()> {
        let tenant = self.tenant.clone();
        let sign = match weighing {
            Weighing::Added => 1,
            Weighing::Removed => -1,
        };
        let statement = |ids| {
            add_bytes(sql!(
                "SELECT tenant, owner, ? * sum(octet_length(body) + coalesce((\
                    SELECT sum(octet_length(v.body)) FROM versions v \
                    WHERE v.tenant = m.tenant AND v.memory_id = m.id), 0)) \
                 FROM memories m WHERE tenant = ? AND id IN ? GROUP BY tenant, owner",
                sign,
                &tenant,
                ids,
            ))
        };
        self.session.execute_by(ids, statement).await
    }
}

fn add_bytes(rows: Sql) -> Sql {
    sql!(
        "INSERT INTO accounts (tenant, owner, bytes) ? \
         ON CONFLICT (tenant, owner) DO UPDATE SET bytes = accounts.bytes + excluded.bytes",
        rows,
    )
}
