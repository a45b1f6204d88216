//! Settings, tenants and projects.

use itertools::Itertools as _;
use scrubjay_core::{Pool, ProjectId, Result, TenantId, UserId, bus::Step};
use uuid::Uuid;

use super::projects::is_open_to;
use crate::{
    Durability, Reader, Store,
    row::Row,
    sql::{Sql, sql},
};

impl Store {
    pub async fn tenants(&self) -> Result<Vec<TenantId>> {
        let query = sql!("SELECT id FROM tenants ORDER BY id");
        self.read_across().await?.fetch(query, Row::next).await
    }

    /// Names this database, so that an index can tell whether it was filled from another.
    pub async fn epoch(&self) -> Result<String> {
        loop {
            if let Some(epoch) = self.stored_epoch().await? {
                return Ok(epoch);
            }
            let mut session = self.write_across(Durability::Synced).await?;
            let statement = sql!(
                "INSERT INTO settings (name, value) VALUES ('epoch', ?) ON CONFLICT DO NOTHING",
                Uuid::now_v7(),
            );
            session.execute(statement).await?;
            session.commit().await?;
        }
    }

    pub async fn setting(&self, name: &str) -> Result<Option<String>> {
        let query = sql!("SELECT value FROM settings WHERE name = ?", name);
        Ok(self.read_across().await?.fetch(query, Row::next).await?.pop())
    }

    pub async fn set_setting(&self, name: &str, value: &str) -> Result<()> {
        let mut session = self.write_across(Durability::Synced).await?;
        let statement = sql!(
            "INSERT INTO settings (name, value) VALUES (?, ?) \
             ON CONFLICT (name) DO UPDATE SET value = excluded.value",
            name,
            value,
        );
        session.execute(statement).await?;
        session.commit().await
    }

    async fn stored_epoch(&self) -> Result<Option<String>> {
        let mut session = self.read_across().await?;
        let incarnation = session.dialect.incarnation();
        let query = sql!("SELECT value || ? FROM settings WHERE name = 'epoch'", incarnation);
        Ok(session.fetch(query, Row::next).await?.pop())
    }
}

impl Reader {
    /// Every pool that `user` may see.
    pub async fn pools(&mut self, user: &UserId) -> Result<Vec<Pool>> {
        Ok(self.outlook(user).await?.pools)
    }

    /// What every recall has to know first, in one round trip.
    pub async fn outlook(&mut self, user: &UserId) -> Result<Outlook> {
        let query = sql!(
            "SELECT id FROM projects p WHERE tenant = ? AND ? \
             UNION ALL SELECT NULL WHERE EXISTS (\
                SELECT 1 FROM outbox WHERE tenant = ? AND owner = ? AND step IN ?)",
            &self.tenant,
            is_open_to(user),
            &self.tenant,
            user,
            Sql::list([Step::Index, Step::Embed, Step::Graph]),
        );
        let rows: Vec<Option<ProjectId>> = self.session.fetch(query, Row::next).await?;
        let is_behind = rows.contains(&None);
        let projects = rows.into_iter().flatten().sorted().map(Pool::Project);
        let pools = projects.chain([Pool::User(user.clone()), Pool::Tenant]).collect();
        Ok(Outlook { pools, is_behind })
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Outlook {
    pub pools: Vec<Pool>,
    /// Some of the user's memories await indexing, embedding or graph work.
    pub is_behind: bool,
}
