//! Jobs. How one stands is read from the outbox, so none can look busy after its worker has gone.

use jiff::Timestamp;
use scrubjay_core::{Error, JobId, MemoryId, Result, UserId, bus::Step};
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    Reader, Work, Writer,
    row::Row,
    sql::{Sql, json, sql},
};

/// `Progress` is the runner's own, and must hold no memory's text.
#[derive(Debug, Clone, PartialEq)]
pub struct Job<Progress> {
    pub id: JobId,
    pub owner: UserId,
    pub created_at: Timestamp,
    pub standing: JobStanding,
    pub progress: Progress,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum JobStanding {
    /// With the last try's error, if there was one.
    Queued(Option<String>),
    Running,
    Failed(String),
    Finished(Timestamp),
}

/// What a memory is to a job.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum JobRole {
    Source,
    Result,
}

impl Reader {
    pub async fn job<Progress: DeserializeOwned>(
        &mut self,
        owner: &UserId,
        id: JobId,
        now: Timestamp,
    ) -> Result<Option<Job<Progress>>> {
        Ok(self.select_jobs(owner, sql!("AND j.id = ?", id), now).await?.pop())
    }

    /// A user's jobs with ids below `before`, newest first.
    pub async fn jobs<Progress: DeserializeOwned>(
        &mut self,
        owner: &UserId,
        only_unfinished: bool,
        before: Option<JobId>,
        limit: usize,
        now: Timestamp,
    ) -> Result<Vec<Job<Progress>>> {
        let rest = sql!(
            "? ? ORDER BY j.id DESC LIMIT ?",
            if only_unfinished { sql!("AND j.finished_at IS NULL") } else { sql!("") },
            before.map(|id| sql!("AND j.id < ?", id)).unwrap_or_default(),
            limit,
        );
        self.select_jobs(owner, rest, now).await
    }

    /// A job's memories that still exist, oldest first.
    pub async fn job_memories(&mut self, id: JobId, role: JobRole) -> Result<Vec<MemoryId>> {
        let query = sql!(
            "SELECT memory_id FROM job_memories WHERE tenant = ? AND job_id = ? AND role = ? ORDER BY memory_id",
            &self.tenant,
            id,
            role,
        );
        self.session.fetch(query, Row::next).await
    }

    /// Those of `ids` that a job has taken as sources, each with that job.
    pub async fn jobs_reading(&mut self, ids: &[MemoryId]) -> Result<Vec<(MemoryId, JobId)>> {
        let tenant = &self.tenant;
        let query = |ids| {
            sql!(
                "SELECT memory_id, job_id FROM job_memories WHERE tenant = ? AND memory_id IN ? AND role = ?",
                tenant,
                ids,
                JobRole::Source,
            )
        };
        self.session.fetch_by(ids, query, |row| Ok((row.next()?, row.next()?))).await
    }

    async fn select_jobs<Progress: DeserializeOwned>(
        &mut self,
        owner: &UserId,
        rest: Sql,
        now: Timestamp,
    ) -> Result<Vec<Job<Progress>>> {
        let query = sql!(
            "SELECT j.id, j.created_at, j.progress, j.finished_at, o.parked, o.leased_until, o.reason \
             FROM jobs j LEFT JOIN outbox o ON o.step IN ? AND o.memory_id = j.id \
             WHERE j.tenant = ? AND j.owner = ? ?",
            Sql::list([Step::Job, Step::Crawl]),
            &self.tenant,
            owner,
            rest,
        );
        let read = |row: &mut Row| {
            let (id, created_at, progress): (_, _, String) =
                (row.next()?, row.next()?, row.next()?);
            let outbox: (_, _, Option<Timestamp>, Option<String>) =
                (row.next()?, row.next()?, row.next()?, row.next()?);
            let standing = match outbox {
                (Some(finished_at), ..) => JobStanding::Finished(finished_at),
                (None, Some(true), _, reason) => JobStanding::Failed(reason.unwrap_or_default()),
                (None, _, Some(leased_until), _) if leased_until > now => JobStanding::Running,
                (None, _, _, reason) => JobStanding::Queued(reason),
            };
            let progress = serde_json::from_str(&progress).map_err(Error::internal)?;
            Ok(Job { id, owner: owner.clone(), created_at, standing, progress })
        };
        self.session.fetch(query, read).await
    }
}

impl Writer {
    /// Stores a job, or its progress. Of its standing, only whether it has finished is kept.
    pub async fn save_job<Progress: Serialize>(&mut self, job: &Job<Progress>) -> Result<()> {
        let finished_at = match job.standing {
            JobStanding::Finished(time) => Some(time),
            _ => None,
        };
        let statement = sql!(
            "INSERT INTO jobs (tenant, id, owner, created_at, finished_at, progress) VALUES (?, ?, ?, ?, ?, ?) \
             ON CONFLICT (tenant, id) DO UPDATE SET finished_at = excluded.finished_at, progress = excluded.progress",
            &self.tenant,
            job.id,
            &job.owner,
            job.created_at,
            finished_at,
            json(&job.progress)?,
        );
        self.session.execute(statement).await.map(drop)
    }

    /// Puts a job in the outbox, with all of its tries ahead of it.
    pub async fn queue_job<Progress>(
        &mut self,
        step: Step,
        job: &Job<Progress>,
        trace: String,
        now: Timestamp,
    ) -> Result<()> {
        let (tenant, owner) = (self.tenant.clone(), job.owner.clone());
        self.enqueue([Work { step, memory_id: MemoryId(job.id.0), tenant, owner, trace }], now)
            .await
    }

    pub async fn add_to_job(
        &mut self,
        id: JobId,
        role: JobRole,
        memories: &[MemoryId],
    ) -> Result<()> {
        let rows = memories
            .iter()
            .map(|memory| sql!("(?, ?, ?, ?)", &self.tenant, id, role, memory))
            .collect();
        let statement = |rows| {
            sql!(
                "INSERT INTO job_memories (tenant, job_id, role, memory_id) VALUES ? ON CONFLICT DO NOTHING",
                rows
            )
        };
        self.session.insert(rows, statement).await
    }

    pub async fn delete_jobs_finished_before(&mut self, cutoff: Timestamp) -> Result<()> {
        let statement =
            sql!("DELETE FROM jobs WHERE tenant = ? AND finished_at < ?", &self.tenant, cutoff);
        self.session.execute(statement).await.map(drop)
    }
}
