//! Knowledge bases. Their chunks are memories, found by owner and facet.

mod frontier;

use jiff::Timestamp;
use scrubjay_core::{Error, Facet, Filter, JobId, Kind, ProjectId, Result, UserId, Visibility};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

pub use self::frontier::{Outcome, Stop, Visit};
use crate::{
    Reader, Selection, Writer,
    row::Row,
    sql::{Sql, sql},
};

/// It is stored as JSON, so a new field needs a default.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Base {
    pub id: Uuid,
    pub owner: UserId,
    pub name: String,
    pub description: String,
    pub visibility: Visibility,
    pub project: Option<ProjectId>,
    pub source_type: Option<SourceType>,
    /// Only ever added to, since a crawl refers to them by position.
    pub origins: Vec<Origin>,
    /// Its crawl, until that has ended.
    pub job: Option<JobId>,
    pub created_at: Timestamp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SourceType {
    Crawl,
    Scrape,
    File,
    Text,
}

/// A page or a site that a refresh fetches again.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    pub url: String,
    /// The most pages to take from a site. Nothing for a single page.
    pub page_limit: Option<usize>,
}

impl Base {
    /// Its chunks, as its owner sees them.
    pub fn chunks(&self, now: Timestamp) -> Selection {
        let labels = vec![vec![Facet::KnowledgeBase.label(&self.name)]];
        let filter = Filter { kinds: vec![Kind::Chunk], labels, ..Filter::default() };
        Selection { filter, only_own: true, ..Selection::all(&self.owner, now) }
    }
}

impl Reader {
    /// The base that `user` knows by this name: their own, or else a shared one.
    pub async fn base_named(&mut self, user: &UserId, name: &str) -> Result<Option<Base>> {
        let rest = sql!("AND name = ? ORDER BY owner <> ?, id LIMIT 1", name, user);
        Ok(self.select_bases(user, rest).await?.pop())
    }

    pub async fn base(&mut self, user: &UserId, id: Uuid) -> Result<Option<Base>> {
        Ok(self.select_bases(user, sql!("AND id = ?", id)).await?.pop())
    }

    /// The bases that `user` may see with ids below `before`, newest first.
    pub async fn bases(
        &mut self,
        user: &UserId,
        before: Option<Uuid>,
        limit: usize,
    ) -> Result<Vec<Base>> {
        let before = before.map(|id| sql!("AND id < ?", id)).unwrap_or_default();
        self.select_bases(user, sql!("? ORDER BY id DESC LIMIT ?", before, limit)).await
    }

    /// How many of a base's chunks `user` may see.
    pub async fn count_chunks(
        &mut self,
        base: &Base,
        user: &UserId,
        now: Timestamp,
    ) -> Result<i32> {
        let mut chunks = base.chunks(now);
        chunks.filter.visibility = (*user != base.owner).then_some(Visibility::Shared);
        self.count(&chunks).await
    }

    async fn select_bases(&mut self, user: &UserId, rest: Sql) -> Result<Vec<Base>> {
        let query = sql!(
            "SELECT body FROM knowledge_bases WHERE tenant = ? AND (visibility = 'shared' OR owner = ?) ?",
            &self.tenant,
            user,
            rest,
        );
        let read =
            |row: &mut Row| serde_json::from_str(&row.next::<String>()?).map_err(Error::internal);
        self.session.fetch(query, read).await
    }
}

impl Writer {
    pub async fn save_base(&mut self, base: &Base) -> Result<()> {
        self.register_tenant().await?;
        let statement = sql!(
            "INSERT INTO knowledge_bases (tenant, id, owner, name, visibility, body) VALUES (?, ?, ?, ?, ?, ?) \
             ON CONFLICT (tenant, id) DO UPDATE SET body = excluded.body",
            &self.tenant,
            base.id,
            &base.owner,
            &base.name,
            base.visibility,
            serde_json::to_string(base).map_err(Error::internal)?,
        );
        self.session.execute(statement).await.map(drop)
    }

    /// Its chunks are the caller's to erase.
    pub async fn delete_base(&mut self, id: Uuid) -> Result<()> {
        let statement =
            sql!("DELETE FROM knowledge_bases WHERE tenant = ? AND id = ?", &self.tenant, id);
        self.session.execute(statement).await.map(drop)
    }
}
