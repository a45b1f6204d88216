//! What dreams ask about memories: who has been active, who names a topic, and what cites a source.

use itertools::Itertools as _;
use jiff::Timestamp;
use scrubjay_core::{
    Body, Kind, Memory, MemoryId, ProjectId, Result, UserId, Visibility,
    graph::{Entity, EntityKey},
};

use super::{access::Viewer, memories::select, selection::walks_tenant};
use crate::{
    Reader, Selection,
    row::Row,
    sql::{Sql, sql},
};

/// The `source.client` of the reflections that dreams write.
pub const CLIENT: &str = "dream";
const SOURCES_PER_STATEMENT: usize = 32;

/// One memory's naming of a topic.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Naming {
    pub memory_id: MemoryId,
    pub name: String,
    pub is_shared: bool,
}

/// Whether a dream wrote it.
pub fn is_dreamt(memory: &Memory) -> bool {
    memory.body.kind == Kind::Reflection && memory.body.source.client == CLIENT
}

/// Whether a dream may cite it. Nothing cites a reflection, so a withdrawal is never a chain.
pub fn is_citable(memory: &Memory) -> bool {
    memory.body.kind.is_record() && memory.body.kind != Kind::Reflection
}

impl Reader {
    /// Who has a new decision or meeting, or a commitment that is new, changed or newly overdue, and
    /// in which projects.
    pub async fn active_since(
        &mut self,
        time: Timestamp,
        now: Timestamp,
    ) -> Result<Vec<(UserId, Option<ProjectId>)>> {
        let millis = time.as_millisecond().unsigned_abs();
        let first_id = uuid::Builder::from_unix_timestamp_millis(millis, &[0; 10]).into_uuid();
        let having = |(kind, condition): (Kind, Sql)| {
            sql!(
                "SELECT m.owner, nullif(m.project, '') FROM memories m \
                 WHERE m.tenant = ? AND m.kind = ? AND ? AND ?",
                &self.tenant,
                kind,
                walks_tenant(),
                condition,
            )
        };
        let changes = [
            (Kind::Decision, sql!("m.id >= ?", first_id)),
            (Kind::Meeting, sql!("m.id >= ?", first_id)),
            (Kind::Commitment, sql!("m.updated_at >= ?", time)),
        ];
        let query = Sql::join(" UNION ", changes.map(having));
        let mut active = self.session.fetch(query, |row| Ok((row.next()?, row.next()?))).await?;

        let commitments = sql!(
            "SELECT m.owner, m.body FROM memories m WHERE m.tenant = ? AND m.kind = ? AND ? AND m.archived = 0",
            &self.tenant,
            Kind::Commitment,
            walks_tenant(),
        );
        let newly_overdue = |row: &mut Row| {
            let (owner, body): (_, Body) = (row.next()?, row.next()?);
            Ok((body.is_overdue(now) && !body.is_overdue(time)).then_some((owner, body.project)))
        };
        active.extend(self.session.fetch(commitments, newly_overdue).await?.into_iter().flatten());
        Ok(active.into_iter().unique().collect())
    }

    /// The projects of the selected memories, the one with the newest first.
    pub async fn projects_of(
        &mut self,
        selection: &Selection,
        limit: usize,
    ) -> Result<Vec<Option<ProjectId>>> {
        let query = sql!(
            "SELECT nullif(m.project, '') FROM memories m WHERE m.tenant = ? AND ? \
             GROUP BY m.project ORDER BY max(m.id) DESC LIMIT ?",
            &self.tenant,
            selection.condition(),
            limit,
        );
        self.session.fetch(query, Row::next).await
    }

    /// Every naming of these topics by a selected memory that the graph has read.
    pub async fn namings(
        &mut self,
        selection: &Selection,
        topics: &[EntityKey],
    ) -> Result<Vec<Naming>> {
        let tenant = &self.tenant;
        let query = |topics| {
            sql!(
                "SELECT x.memory_id, x.name, m.visibility FROM mentions x CROSS JOIN memories m \
                 WHERE x.tenant = ? AND x.entity IN ? AND x.name <> '' AND x.type = ? \
                 AND m.tenant = x.tenant AND m.id = x.memory_id AND ?",
                tenant,
                topics,
                Entity::TOPIC,
                selection.condition(),
            )
        };
        let read = |row: &mut Row| {
            let (memory_id, name) = (row.next()?, row.next()?);
            let is_shared = row.next::<String>()?.parse() == Ok(Visibility::Shared);
            Ok(Naming { memory_id, name, is_shared })
        };
        self.session.fetch_by(topics, query, read).await
    }

    /// The reflections, of any owner and in any state, that dreams drew from these memories.
    pub async fn dreamt_from(&mut self, sources: &[Memory], now: Timestamp) -> Result<Vec<Memory>> {
        let mut found = Vec::new();
        let sources = sources.iter().filter(|source| is_citable(source)).collect_vec();
        for sources in sources.chunks(SOURCES_PER_STATEMENT) {
            let query = sql!(
                "? AND m.kind = ? AND ? AND ?",
                select(&self.tenant, &Viewer::owner(), now),
                Kind::Reflection,
                walks_tenant(),
                may_cite(sources),
            );
            let mut reflections = self.fetch_memories(query).await?;
            reflections.retain(|each| {
                let cited = &each.body.source.derived_from;
                is_dreamt(each) && sources.iter().any(|source| cited.contains(&source.id))
            });
            found.extend(reflections);
        }
        Ok(found.into_iter().unique_by(|each| each.id).collect())
    }
}

/// The memory `m` holds one of their ids. Only its owner can have cited a private memory, which
/// spares reading anybody else's rows.
fn may_cite(sources: &[&Memory]) -> Sql {
    let holds = |source: &&Memory| sql!("m.body LIKE ?", format!("%{}%", source.id));
    let holds_any = sql!("(?)", Sql::join(" OR ", sources.iter().map(holds)));
    if sources.iter().any(|source| source.body.visibility == Visibility::Shared) {
        return holds_any;
    }
    let owners = Sql::list(sources.iter().map(|source| &source.owner).unique());
    sql!("m.owner IN ? AND ?", owners, holds_any)
}
