//! Erasing all that a memory, a user or a tenant has, and counting what is left. No pool is asked.

mod rules;

use scrubjay_core::{MemoryId, Result, UserId};

pub use self::rules::{Rule, Subject, WITH_MEMORY};
use super::{accounts::Weighing, selection::walks_tenant};
use crate::{
    Reader, Writer,
    row::Row,
    sql::{ROWS_PER_STATEMENT, Sql, sql},
};

/// Stands for an editor who has been erased. With none, the edit would pass for the owner's.
const ERASED_EDITOR: &str = "erased";

impl Reader {
    /// The ids of one user's memories or of all, expired ones too, in order.
    pub async fn memory_ids(
        &mut self,
        owner: Option<&UserId>,
        after: Option<MemoryId>,
        limit: usize,
    ) -> Result<Vec<MemoryId>> {
        let query = sql!(
            "SELECT m.id FROM memories m WHERE m.tenant = ? AND ? ? ? ORDER BY m.id LIMIT ?",
            &self.tenant,
            walks_tenant(),
            owner.map(|owner| sql!("AND m.owner = ?", owner)).unwrap_or_default(),
            after.map(|id| sql!("AND m.id > ?", id)).unwrap_or_default(),
            limit,
        );
        self.session.fetch(query, Row::next).await
    }

    /// The memories that name `user` as the editor of any version.
    pub async fn edited_by(&mut self, user: &UserId) -> Result<Vec<MemoryId>> {
        let edited = self.is_edited_by(user);
        let query = sql!(
            "SELECT id FROM memories WHERE ? UNION SELECT memory_id FROM versions WHERE ?",
            edited.clone(),
            edited,
        );
        self.session.fetch(query, Row::next).await
    }

    /// How many rows a rule has yet to deal with.
    pub async fn count_ruled(&mut self, rule: &Rule) -> Result<usize> {
        self.count_rows(rule.table, rule.rows.clone()).await
    }

    /// For each table of [`WITH_MEMORY`], how many of its rows belong to these memories.
    pub async fn count_with(&mut self, ids: &[MemoryId]) -> Result<Vec<(&'static str, usize)>> {
        let mut counts = Vec::new();
        for (table, columns) in WITH_MEMORY {
            let mut count = 0;
            for ids in ids.chunks(ROWS_PER_STATEMENT) {
                // A row with two ends is counted by the first that matches.
                let mut unmatched = Sql::default();
                for column in columns.iter().map(|column| Sql::new(column, [])) {
                    let matches = sql!("? IN ?", column, Sql::list(ids));
                    count += self
                        .count_rows(table, sql!("? ?", matches.clone(), unmatched.clone()))
                        .await?;
                    unmatched = sql!("? AND NOT ?", unmatched, matches);
                }
            }
            counts.push((table, count));
        }
        Ok(counts)
    }

    /// The same for the subject's memories. A row whose memory is gone counts as theirs.
    pub async fn count_left(&mut self, subject: &Subject) -> Result<Vec<(&'static str, usize)>> {
        let mut counts = Vec::new();
        for (table, columns) in WITH_MEMORY {
            let is_theirs = |column: &&'static str| match subject {
                Subject::Tenant => rules::every_row(),
                Subject::User(user) => sql!(
                    "NOT EXISTS (SELECT 1 FROM memories m \
                        WHERE m.tenant = x.tenant AND m.id = x.? AND m.owner <> ?)",
                    Sql::new(column, []),
                    user,
                ),
            };
            let mut count = 0;
            for rows in columns.iter().map(is_theirs).collect::<Vec<_>>() {
                count = count.max(self.count_rows(table, rows).await?);
            }
            counts.push((table, count));
        }
        Ok(counts)
    }

    async fn count_rows(&mut self, table: &'static str, rows: Sql) -> Result<usize> {
        let table = Sql::new(table, []);
        let query =
            sql!("SELECT count(*) FROM ? x WHERE tenant = ? AND ?", table, &self.tenant, rows);
        self.session.fetch_one(query, Row::next).await
    }

    /// The search of the text spares parsing nearly every row.
    fn is_edited_by(&self, user: &UserId) -> Sql {
        sql!(
            "tenant = ? AND CASE WHEN body LIKE ? THEN ? ->> 'editor' END = ?",
            &self.tenant,
            format!("%{}%", editor_field(user.as_str())),
            self.session.dialect.json(sql!("body")),
            user,
        )
    }
}

impl Writer {
    /// Deals with up to `limit` of a rule's rows, and returns how many that was.
    pub async fn apply_rule(&mut self, rule: &Rule, limit: usize) -> Result<usize> {
        let (table, key) = (Sql::new(rule.table, []), Sql::new(rule.key, []));
        let verb = match &rule.blanks {
            Some(columns) => sql!("UPDATE ? SET ?", table.clone(), columns.clone()),
            None => sql!("DELETE FROM ?", table.clone()),
        };
        let some = sql!(
            "FROM ? x WHERE tenant = ? AND ? LIMIT ?",
            table,
            &self.tenant,
            rule.rows.clone(),
            limit
        );
        let statement = sql!(
            "? WHERE tenant = ? AND ?",
            verb,
            &self.tenant,
            self.session.dialect.among(key, some)
        );
        self.session.execute(statement).await
    }

    /// Takes a user's name off the versions of these memories that they made.
    pub async fn erase_editor(&mut self, user: &UserId, ids: &[MemoryId]) -> Result<()> {
        let edited = self.is_edited_by(user);
        self.weigh(ids, Weighing::Removed).await?;
        for (table, id) in [(sql!("memories"), sql!("id")), (sql!("versions"), sql!("memory_id"))] {
            let statement = |ids| {
                sql!(
                    "UPDATE ? SET body = replace(body, ?, ?) WHERE ? IN ? AND ?",
                    table.clone(),
                    editor_field(user.as_str()),
                    editor_field(ERASED_EDITOR),
                    id.clone(),
                    ids,
                    edited.clone(),
                )
            };
            self.session.execute_by(ids, statement).await?;
        }
        self.weigh(ids, Weighing::Added).await
    }
}

fn editor_field(name: &str) -> String {
    format!(r#""editor":"{name}""#)
}
