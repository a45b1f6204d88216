//! Records of the tokens that the server issued, and of others that were revoked.

use jiff::Timestamp;
use scrubjay_core::{ProjectId, Result, Role, TokenId, UserId};

use crate::{
    Reader, Writer,
    row::Row,
    sql::{Sql, sql},
};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TokenRecord {
    pub id: TokenId,
    pub user: Option<UserId>,
    pub name: String,
    pub role: Option<Role>,
    pub project: Option<ProjectId>,
    /// The token that asked for it.
    pub parent: Option<TokenId>,
    pub created_at: Timestamp,
    pub expires_at: Option<Timestamp>,
    pub revoked_at: Option<Timestamp>,
}

impl Reader {
    pub async fn token(&mut self, id: &TokenId) -> Result<Option<TokenRecord>> {
        Ok(self.select_tokens(sql!("AND id = ?", id)).await?.pop())
    }

    /// One user's or all, newest first, from below a time of creation and an id.
    pub async fn tokens(
        &mut self,
        user: Option<&UserId>,
        before: Option<&(Timestamp, TokenId)>,
        limit: usize,
    ) -> Result<Vec<TokenRecord>> {
        let rest = sql!(
            "? ? ORDER BY created_at DESC, id DESC LIMIT ?",
            user.map(|user| sql!("AND owner = ?", user)).unwrap_or_default(),
            before
                .map(|(time, id)| sql!("AND (created_at, id) < (?, ?)", *time, id))
                .unwrap_or_default(),
            limit,
        );
        self.select_tokens(rest).await
    }

    pub async fn count_live_tokens(&mut self, user: &UserId, now: Timestamp) -> Result<usize> {
        let query = sql!(
            "SELECT count(*) FROM tokens WHERE tenant = ? AND owner = ? AND revoked_at IS NULL AND expires_at > ?",
            &self.tenant,
            user,
            now,
        );
        self.session.fetch_one(query, Row::next).await
    }

    async fn select_tokens(&mut self, rest: Sql) -> Result<Vec<TokenRecord>> {
        let query = sql!("SELECT ? FROM tokens WHERE tenant = ? ?", columns(), &self.tenant, rest);
        let read = |row: &mut Row| {
            Ok(TokenRecord {
                id: row.next()?,
                user: row.next()?,
                name: row.next()?,
                role: row.next()?,
                project: row.next()?,
                parent: row.next()?,
                created_at: row.next()?,
                expires_at: row.next()?,
                revoked_at: row.next()?,
            })
        };
        self.session.fetch(query, read).await
    }
}

impl Writer {
    pub async fn insert_token(&mut self, token: &TokenRecord) -> Result<()> {
        self.register_tenant().await?;
        let statement = sql!(
            "INSERT INTO tokens (tenant, ?) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            columns(),
            &self.tenant,
            &token.id,
            token.user.as_ref(),
            &token.name,
            token.role,
            token.project.as_ref(),
            token.parent.as_ref(),
            token.created_at,
            token.expires_at,
            token.revoked_at,
        );
        self.session.execute(statement).await.map(drop)
    }

    /// Revokes a recorded token and those that it issued, and returns the ids of any that were live.
    pub async fn revoke_token(&mut self, id: &TokenId, now: Timestamp) -> Result<Vec<TokenId>> {
        let statement = sql!(
            "UPDATE tokens SET revoked_at = ? \
             WHERE tenant = ? AND (id = ? OR parent = ?) AND revoked_at IS NULL RETURNING id",
            now,
            &self.tenant,
            id,
            id,
        );
        self.session.fetch(statement, Row::next).await
    }

    pub async fn delete_tokens_expired_before(&mut self, time: Timestamp) -> Result<()> {
        let statement =
            sql!("DELETE FROM tokens WHERE tenant = ? AND expires_at < ?", &self.tenant, time);
        self.session.execute(statement).await.map(drop)
    }
}

fn columns() -> Sql {
    sql!("id, owner, name, role, project, parent, created_at, expires_at, revoked_at")
}
