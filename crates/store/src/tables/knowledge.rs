//! Knowledge bases. Their chunks are memories, found by owner and facet.

mod frontier;

use jiff::Timestamp;
use scrubjay_core::{Facet, Filter, JobId, Kind, Principal, ProjectId, Result, UserId, Visibility};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

pub use self::frontier::{Outcome, Stop, Visit};
use super::access::Viewer;
use crate::{
    Reader, Selection, Writer,
    row::Row,
    sql::{Sql, json, sql},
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
    pub fn audience(&self) -> (Visibility, Option<&ProjectId>) {
        (self.visibility, self.project.as_ref())
    }

    /// Those of its chunks that the caller may see.
    pub fn chunks(&self, caller: &Principal, now: Timestamp) -> Selection {
        let labels = vec![vec![Facet::KnowledgeBase.label(&self.name)]];
        let filter = Filter { kinds: vec![Kind::Chunk], labels, ..Filter::default() };
        Selection { filter, owner: Some(self.owner.clone()), ..Selection::all(caller, now) }
    }
}

impl Reader {
    /// The base that the caller knows by this name: their own, or else a shared one.
    pub async fn base_named(&mut self, caller: &Principal, name: &str) -> Result<Option<Base>> {
        let rest = sql!("AND name = ? ORDER BY owner <> ?, id LIMIT 1", name, &caller.user);
        Ok(self.select_bases(caller, rest).await?.pop())
    }

    pub async fn base(&mut self, caller: &Principal, id: Uuid) -> Result<Option<Base>> {
        Ok(self.select_bases(caller, sql!("AND id = ?", id)).await?.pop())
    }

    /// The bases that the caller may see with ids below `before`, newest first.
    pub async fn bases(
        &mut self,
        caller: &Principal,
        before: Option<Uuid>,
        limit: usize,
    ) -> Result<Vec<Base>> {
        let before = before.map(|id| sql!("AND id < ?", id)).unwrap_or_default();
        self.select_bases(caller, sql!("? ORDER BY id DESC LIMIT ?", before, limit)).await
    }

    async fn select_bases(&mut self, caller: &Principal, rest: Sql) -> Result<Vec<Base>> {
        let query = sql!(
            "SELECT body FROM knowledge_bases b WHERE tenant = ? AND ? ?",
            &self.tenant,
            Viewer::from(caller).sees(&sql!("b")),
            rest,
        );
        self.session.fetch(query, Row::next).await
    }
}

impl Writer {
    pub async fn save_base(&mut self, base: &Base) -> Result<()> {
        self.register_tenant().await?;
        self.touch("knowledge_base", [base.id]);
        let statement = sql!(
            "INSERT INTO knowledge_bases (tenant, id, owner, name, visibility, project, body) VALUES (?, ?, ?, ?, ?, ?, ?) \
             ON CONFLICT (tenant, id) DO UPDATE SET owner = excluded.owner, body = excluded.body",
            &self.tenant,
            base.id,
            &base.owner,
            &base.name,
            base.visibility,
            base.project.as_ref().map_or("", ProjectId::as_str),
            json(base)?,
        );
        self.session.execute(statement).await.map(drop)
    }

    /// Its chunks are the caller's to erase.
    pub async fn delete_base(&mut self, id: Uuid) -> Result<()> {
        self.touch("knowledge_base", [id]);
        let statement =
            sql!("DELETE FROM knowledge_bases WHERE tenant = ? AND id = ?", &self.tenant, id);
        self.session.execute(statement).await.map(drop)
    }
}
