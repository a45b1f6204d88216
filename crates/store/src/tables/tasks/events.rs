//! Each task's log. No query changes or removes an entry.

use scrubjay_core::{
    Result,
    task::{TaskEvent, TaskId},
};

use crate::{Reader, Writer, row::Row, sql::sql};

impl Reader {
    /// Newest first, each with its position in the log.
    pub async fn task_events(
        &mut self,
        id: &TaskId,
        before: Option<usize>,
        limit: usize,
    ) -> Result<Vec<(usize, TaskEvent)>> {
        let query = sql!(
            "SELECT position, id, event_type, actor, writer, payload, created_at FROM task_events \
             WHERE tenant = ? AND task_id = ? AND position < ? ORDER BY position DESC LIMIT ?",
            &self.tenant,
            id,
            before.unwrap_or(usize::MAX),
            limit,
        );
        let read = |row: &mut Row| {
            let position = row.next()?;
            let event = TaskEvent {
                id: row.next()?,
                event_type: row.next()?,
                actor: row.next()?,
                user: row.next()?,
                payload: row.next()?,
                created_at: row.next()?,
            };
            Ok((position, event))
        };
        self.session.fetch(query, read).await
    }
}

impl Writer {
    pub async fn append_task_events(&mut self, id: &TaskId, events: &[TaskEvent]) -> Result<()> {
        let next = self.task_events(id, None, 1).await?.pop().map_or(0, |(last, _)| last + 1);
        let row = |(event, position): (&TaskEvent, usize)| {
            sql!(
                "(?, ?, ?, ?, ?, ?, ?, ?, ?)",
                &self.tenant,
                id,
                position,
                &event.id,
                &event.event_type,
                &event.actor,
                &event.user,
                &event.payload,
                event.created_at,
            )
        };
        let rows = events.iter().zip(next..).map(row).collect();
        let statement = |rows| {
            sql!(
                "INSERT INTO task_events \
                 (tenant, task_id, position, id, event_type, actor, writer, payload, created_at) VALUES ?",
                rows,
            )
        };
        self.session.insert(rows, statement).await
    }
}
