//! Which memories name which entities, and by what other names those go.

use itertools::Itertools as _;
use scrubjay_core::{
    Kind, MemoryId, Result,
    graph::{EntityKey, Statements},
};

use super::selection::walks_tenant;
use crate::{
    Lens, Reader, Writer,
    row::Row,
    sql::{Sql, sql},
};

/// Each size of statement is prepared once, so there should be few sizes.
const ENTITIES_PER_STATEMENT: usize = 8;
const MOST_ALIASES: usize = 1_000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mention {
    pub memory_id: MemoryId,
    pub entity: EntityKey,
    pub name: String,
    pub r#type: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Alias {
    pub alias: EntityKey,
    pub entity: EntityKey,
    /// The alias as it was written.
    pub name: String,
}

impl Reader {
    /// The newest `limit` mentions of each entity, so one that is named everywhere costs no more.
    pub async fn mentions_of(
        &mut self,
        lens: &Lens,
        entities: &[EntityKey],
        limit: usize,
    ) -> Result<Vec<Mention>> {
        let mut mentions = Vec::new();
        for entities in entities.chunks(ENTITIES_PER_STATEMENT) {
            let newest = |entity: &EntityKey| {
                sql!(
                    "SELECT * FROM (SELECT ? ? AND x.entity = ? ORDER BY x.memory_id DESC LIMIT ?) AS newest",
                    columns(),
                    self.by_entity(lens),
                    entity,
                    limit,
                )
            };
            let query = Sql::join(" UNION ALL ", entities.iter().map(newest));
            mentions.extend(self.session.fetch(query, read).await?);
        }
        Ok(mentions)
    }

    /// The memories of these kinds, or of any, that mention an entity, with ids below `before`, newest first.
    pub async fn mentioning(
        &mut self,
        lens: &Lens,
        entity: &EntityKey,
        kinds: &[Kind],
        before: Option<MemoryId>,
        limit: usize,
    ) -> Result<Vec<Mention>> {
        let query = sql!(
            "SELECT ? ? AND x.entity = ? ? ? ORDER BY x.memory_id DESC LIMIT ?",
            columns(),
            self.by_entity(lens),
            entity,
            if kinds.is_empty() { sql!("") } else { sql!("AND m.kind IN ?", Sql::list(kinds)) },
            before.map(|id| sql!("AND x.memory_id < ?", id)).unwrap_or_default(),
            limit,
        );
        self.session.fetch(query, read).await
    }

    /// Whether anybody in the tenant has a memory of this kind. It only spares a longer search.
    pub async fn has_any(&mut self, kind: Kind) -> Result<bool> {
        let query = sql!(
            "SELECT 1 FROM memories m WHERE m.tenant = ? AND m.kind = ? AND ? LIMIT 1",
            &self.tenant,
            kind,
            walks_tenant()
        );
        Ok(!self.session.fetch(query, |_| Ok(())).await?.is_empty())
    }

    /// What these memories mention. Access is the caller's to check.
    pub async fn mentions_in(&mut self, ids: &[MemoryId]) -> Result<Vec<Mention>> {
        let tenant = &self.tenant;
        let query = |ids| {
            sql!(
                "SELECT ? FROM mentions x WHERE x.tenant = ? AND x.memory_id IN ?",
                columns(),
                tenant,
                ids
            )
        };
        self.session.fetch_by(ids, query, read).await
    }

    /// The mentions in the newest memories, each with a name for its memory's pool and project.
    pub async fn newest_mentions(
        &mut self,
        lens: &Lens,
        limit: usize,
    ) -> Result<Vec<(Mention, String)>> {
        let query = sql!(
            "SELECT ?, m.visibility || ' ' || m.project FROM mentions x ? AND x.tenant = ? AND x.type <> '' \
             ORDER BY x.memory_id DESC LIMIT ?",
            columns(),
            lens.over(sql!("x.memory_id")),
            &self.tenant,
            limit,
        );
        self.session.fetch(query, |row| Ok((read(row)?, row.next()?))).await
    }

    /// The entities that begin with `prefix` and come after `after`, in order.
    pub async fn entities(
        &mut self,
        lens: &Lens,
        prefix: &str,
        after: Option<&EntityKey>,
        limit: usize,
    ) -> Result<Vec<EntityKey>> {
        let start = after.map_or_else(|| sql!(">= ?", prefix), |key| sql!("> ?", key));
        let query = sql!(
            "SELECT DISTINCT x.entity ? AND x.entity ? AND x.entity < ? ORDER BY x.entity LIMIT ?",
            self.by_entity(lens),
            start,
            format!("{prefix}{}", char::MAX),
            limit,
        );
        self.session.fetch(query, Row::next).await
    }

    /// The aliases in which any of `keys` is on either side.
    pub async fn aliases(&mut self, lens: &Lens, keys: &[EntityKey]) -> Result<Vec<Alias>> {
        let tenant = &self.tenant;
        let query = |keys: Sql| {
            let on = |side| {
                sql!(
                    "SELECT x.alias, x.entity, x.name FROM aliases x ? AND x.tenant = ? AND ? IN ?",
                    lens.over(sql!("x.memory_id")),
                    tenant,
                    side,
                    keys.clone(),
                )
            };
            sql!("? UNION ? LIMIT ?", on(sql!("x.alias")), on(sql!("x.entity")), MOST_ALIASES)
        };
        let read = |row: &mut Row| {
            Ok(Alias { alias: row.next()?, entity: row.next()?, name: row.next()? })
        };
        self.session.fetch_by(keys, query, read).await
    }

    /// The `FROM` and `WHERE` of a walk in order of entity. Its last condition always holds, and
    /// opens that index in PostgreSQL.
    pub(super) fn by_entity(&self, lens: &Lens) -> Sql {
        sql!(
            "FROM mentions x ? AND x.tenant = ? AND x.name <> ''",
            lens.over(sql!("x.memory_id")),
            &self.tenant,
        )
    }
}

impl Writer {
    /// Replaces what the graph holds for each of these memories, which must exist.
    pub async fn save_statements(&mut self, found: &[(MemoryId, Statements)]) -> Result<()> {
        self.drop_statements(&found.iter().map(|&(id, _)| id).collect_vec()).await?;
        let (mut mentions, mut aliases) = (Vec::new(), Vec::new());
        for (id, Statements { entities, .. }) in found {
            for entity in entities {
                let (tenant, key) = (&self.tenant, entity.key());
                mentions.push(sql!(
                    "(?, ?, ?, ?, ?)",
                    tenant,
                    id,
                    &key,
                    &entity.name,
                    &entity.r#type
                ));
                let others = entity.aliases.iter().map(|name| (EntityKey::of(name), name));
                let row = |(alias, name)| sql!("(?, ?, ?, ?, ?)", tenant, id, &alias, &key, name);
                aliases.extend(others.filter(|(alias, _)| *alias != key).map(row));
            }
        }
        for (table, rows) in [
            (sql!("mentions (tenant, memory_id, entity, name, type)"), mentions),
            (sql!("aliases (tenant, memory_id, alias, entity, name)"), aliases),
        ] {
            let statement =
                |rows| sql!("INSERT INTO ? VALUES ? ON CONFLICT DO NOTHING", table.clone(), rows);
            self.session.insert(rows, statement).await?;
        }
        self.insert_facts(found).await
    }

    pub async fn drop_statements(&mut self, ids: &[MemoryId]) -> Result<()> {
        let tenant = self.tenant.clone();
        for table in [sql!("mentions"), sql!("aliases"), sql!("facts")] {
            let statement = |ids| {
                sql!(
                    "DELETE FROM ? WHERE tenant = ? AND memory_id IN ?",
                    table.clone(),
                    &tenant,
                    ids
                )
            };
            self.session.execute_by(ids, statement).await?;
        }
        Ok(())
    }
}

fn columns() -> Sql {
    sql!("x.memory_id, x.entity, x.name, x.type")
}

fn read(row: &mut Row) -> Result<Mention> {
    Ok(Mention {
        memory_id: row.next()?,
        entity: row.next()?,
        name: row.next()?,
        r#type: row.next()?,
    })
}
