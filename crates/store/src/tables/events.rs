//! Raw activity. An event is read only by its owner.

use jiff::Timestamp;
use scrubjay_core::{
    EventId, ProjectId, Result, UserId,
    activity::{Event, KEPT_FOR},
    bus::Step,
};

use crate::{
    Reader, Writer,
    row::Row,
    sql::{Sql, json, sql},
};

/// Some of one user's events.
#[derive(Debug, Clone)]
pub struct EventFilter {
    pub owner: UserId,
    /// Events whose time is up are left out, though they may not be deleted yet.
    pub now: Timestamp,
    /// The inner nothing selects those with no project.
    pub project: Option<Option<ProjectId>>,
    /// Inclusive bounds on `occurred_at`.
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    pub only_screenshots: bool,
}

impl EventFilter {
    pub fn all(owner: &UserId, now: Timestamp) -> Self {
        Self {
            owner: owner.clone(),
            now,
            project: None,
            since: None,
            until: None,
            only_screenshots: false,
        }
    }

    fn condition(&self) -> Sql {
        let conditions = [
            Some(sql!("owner = ? AND recorded_at > ?", &self.owner, self.now - KEPT_FOR)),
            self.project.as_ref().map(|project| sql!("project = ?", column(project))),
            self.since.map(|since| sql!("occurred_at >= ?", since)),
            self.until.map(|until| sql!("occurred_at <= ?", until)),
            self.only_screenshots.then(|| sql!("has_screenshot = 1")),
        ];
        Sql::join(" AND ", conditions.into_iter().flatten())
    }
}

impl Reader {
    /// Newest first, from below the place `before`.
    pub async fn events(
        &mut self,
        filter: &EventFilter,
        before: Option<(Timestamp, EventId)>,
        limit: usize,
    ) -> Result<Vec<Event>> {
        let below = before.map(|(time, id)| sql!("AND (occurred_at, id) < (?, ?)", time, id));
        self.events_where(sql!(
            "? ? ORDER BY occurred_at DESC, id DESC LIMIT ?",
            filter.condition(),
            below.unwrap_or_default(),
            limit
        ))
        .await
    }

    pub async fn earliest_event(&mut self, filter: &EventFilter) -> Result<Option<Event>> {
        Ok(self
            .events_where(sql!("? ORDER BY occurred_at, id LIMIT 1", filter.condition()))
            .await?
            .pop())
    }

    pub async fn event(&mut self, owner: &UserId, id: EventId) -> Result<Option<Event>> {
        Ok(self.events_where(sql!("id = ? AND owner = ?", id, owner)).await?.pop())
    }

    pub async fn requested_event(
        &mut self,
        owner: &UserId,
        request_id: &str,
    ) -> Result<Option<Event>> {
        Ok(self.events_where(sql!("request_id = ? AND owner = ?", request_id, owner)).await?.pop())
    }

    async fn events_where(&mut self, condition: Sql) -> Result<Vec<Event>> {
        let query = sql!(
            "SELECT id, owner, project, occurred_at, recorded_at, scene FROM events WHERE tenant = ? AND ?",
            &self.tenant,
            condition
        );
        let read = |row: &mut Row| {
            let (id, owner, project): (_, _, String) = (row.next()?, row.next()?, row.next()?);
            let project = (!project.is_empty()).then(|| project.parse()).transpose()?;
            Ok(Event {
                id,
                owner,
                project,
                occurred_at: row.next()?,
                recorded_at: row.next()?,
                scene: row.next()?,
            })
        };
        self.session.fetch(query, read).await
    }
}

impl Writer {
    pub async fn insert_event(&mut self, event: &Event, request_id: Option<String>) -> Result<()> {
        self.register_tenant().await?;
        let statement = sql!(
            "INSERT INTO events (tenant, id, owner, project, request_id, occurred_at, recorded_at, has_screenshot, scene) \
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            &self.tenant,
            event.id,
            &event.owner,
            column(&event.project),
            request_id,
            event.occurred_at,
            event.recorded_at,
            event.scene.screenshot.is_some(),
            json(&event.scene)?,
        );
        self.session.execute(statement).await.map(drop)
    }

    /// Takes an event's enrichment off the queue, and says whether it was still to be done. A model
    /// words things anew each time, so doing that work twice would store them twice.
    pub async fn claim_enrichment(&mut self, id: EventId) -> Result<bool> {
        let statement =
            sql!("DELETE FROM outbox WHERE step = ? AND memory_id = ?", Step::Activity, id);
        Ok(self.session.execute(statement).await? > 0)
    }

    /// Returns how many there were.
    pub async fn delete_events(&mut self, filter: &EventFilter) -> Result<usize> {
        self.delete_events_where(filter.condition()).await
    }

    pub async fn delete_lapsed_events(&mut self, now: Timestamp) -> Result<()> {
        self.delete_events_where(sql!("recorded_at <= ?", now - KEPT_FOR)).await.map(drop)
    }

    async fn delete_events_where(&mut self, condition: Sql) -> Result<usize> {
        let rows = sql!("FROM events WHERE tenant = ? AND ?", &self.tenant, condition);
        let work = sql!(
            "DELETE FROM outbox WHERE step = ? AND memory_id IN (SELECT id ?)",
            Step::Activity,
            rows.clone()
        );
        self.session.execute(work).await?;
        self.session.execute(sql!("DELETE ?", rows)).await
    }
}

fn column(project: &Option<ProjectId>) -> &str {
    project.as_ref().map_or("", ProjectId::as_str)
}
