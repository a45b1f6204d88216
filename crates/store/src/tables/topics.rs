//! The folders of topics. Every write of a memory keeps them in step, whatever its route.
//!
//! A folder is named by its pool. Access is the caller's to check, by the pool that it asks for.

use jiff::Timestamp;
use scrubjay_core::{Kind, Memory, MemoryId, Moment, Pool, Result, Visibility};
use scrubjay_topics::{FileName, index::Line};

use super::{
    access::Viewer,
    memories::{columns, read},
};
use crate::{
    Reader, Writer,
    row::Row,
    sql::{Sql, sql},
};

impl Reader {
    /// The topic with this file name in any case, and the name as it is spelt.
    pub async fn topic(
        &mut self,
        folder: &Pool,
        file_name: &FileName,
        now: Timestamp,
    ) -> Result<Option<(FileName, Memory)>> {
        Ok(self.topics_where(folder, sql!("t.file_key = ?", file_name.key()), now).await?.pop())
    }

    /// The topics whose [`FileName::key`] comes after `after`, in that order, without the index.
    pub async fn topics(
        &mut self,
        folder: &Pool,
        after: &str,
        limit: usize,
        now: Timestamp,
    ) -> Result<Vec<(FileName, Memory)>> {
        let page =
            sql!("? AND t.file_key > ? ORDER BY t.file_key LIMIT ?", is_not_index(), after, limit);
        self.topics_where(folder, page, now).await
    }

    /// What the index says of each topic, the latest write last.
    pub async fn topic_lines(&mut self, folder: &Pool, now: Timestamp) -> Result<Vec<Line>> {
        let query = sql!(
            "SELECT t.file_name, t.name, t.description ? AND ? ORDER BY m.updated_at, m.id",
            self.in_folder(folder, now),
            is_not_index(),
        );
        let line = |row: &mut Row| {
            Ok(Line { file_name: file_name(row)?, name: row.next()?, description: row.next()? })
        };
        self.session.fetch(query, line).await
    }

    async fn topics_where(
        &mut self,
        folder: &Pool,
        condition: Sql,
        now: Timestamp,
    ) -> Result<Vec<(FileName, Memory)>> {
        let query = sql!(
            "SELECT t.file_name, ? ? AND ?",
            columns(&Viewer::owner(), &Moment::present(now)),
            self.in_folder(folder, now),
            condition,
        );
        let tenant = &self.tenant;
        self.session.fetch(query, |row| Ok((file_name(row)?, read(tenant, row)?))).await
    }

    /// The `FROM` and `WHERE` of a folder's files `t` and their memories `m`.
    fn in_folder(&self, folder: &Pool, now: Timestamp) -> Sql {
        sql!(
            "FROM topic_files t CROSS JOIN memories m \
             WHERE t.folder = ? AND t.tenant = ? AND m.tenant = t.tenant AND m.id = t.memory_id \
             AND (m.expires_at IS NULL OR m.expires_at > ?)",
            folder.to_string(),
            &self.tenant,
            now,
        )
    }
}

impl Writer {
    /// Puts a memory in its folder, if it has one. Where the name that it wants is taken, it keeps
    /// its former one, or else gets one that is marked with its id.
    pub(super) async fn file_topic(
        &mut self,
        memory: &Memory,
        former_name: Option<FileName>,
    ) -> Result<()> {
        let Some(folder) = folder_of(memory) else { return Ok(()) };
        let wanted = FileName::wanted_by(&memory.body);
        let mut names = [Some(wanted.clone()), former_name];
        // A name that was only made up does not follow later edits.
        if memory.body.details.file_name.is_empty() {
            names.reverse();
        }
        let marked =
            (0_u64..).map(|attempt| wanted.marked_for(&format!("{} {attempt}", memory.id)));
        for name in names.into_iter().flatten().chain(marked) {
            if self.claim(&folder, &name, memory).await? {
                break;
            }
        }
        Ok(())
    }

    /// Takes a memory out of its folder, and returns the name that it had there.
    pub(super) async fn unfile_topic(&mut self, id: MemoryId) -> Result<Option<FileName>> {
        let statement = sql!(
            "DELETE FROM topic_files WHERE tenant = ? AND memory_id = ? RETURNING file_name",
            &self.tenant,
            id,
        );
        Ok(self.session.fetch(statement, file_name).await?.pop())
    }

    /// False if the name is taken. A topic that has expired gives way.
    async fn claim(&mut self, folder: &Pool, name: &FileName, memory: &Memory) -> Result<bool> {
        let statement = sql!(
            "INSERT INTO topic_files (tenant, memory_id, folder, file_key, file_name, name, description) \
             VALUES (?, ?, ?, ?, ?, ?, ?) \
             ON CONFLICT (folder, tenant, file_key) DO UPDATE SET memory_id = excluded.memory_id, \
             file_name = excluded.file_name, name = excluded.name, description = excluded.description \
             WHERE EXISTS (SELECT 1 FROM memories m \
             WHERE m.tenant = topic_files.tenant AND m.id = topic_files.memory_id AND m.expires_at <= ?)",
            &self.tenant,
            memory.id,
            folder.to_string(),
            name.key(),
            name.as_str(),
            &memory.body.title,
            &memory.body.details.description,
            memory.updated_at,
        );
        Ok(self.session.execute(statement).await? > 0)
    }
}

/// A project's shared topics are its folder, and a user's private ones with no project are theirs.
fn folder_of(memory: &Memory) -> Option<Pool> {
    let body = &memory.body;
    let has_folder = (body.visibility == Visibility::Shared) == body.project.is_some();
    (body.kind == Kind::Topic && !body.archived && has_folder).then(|| memory.pool())
}

fn is_not_index() -> Sql {
    sql!("t.file_key <> ?", FileName::index().key())
}

fn file_name(row: &mut Row) -> Result<FileName> {
    row.next::<String>()?.parse()
}
