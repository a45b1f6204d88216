//! The handle on a database, which opens sessions on it.

mod dialect;
mod fault;
mod migrations;
mod postgres;
mod scrub;
mod sqlite;
mod turns;
pub(crate) mod whole;

use std::{
    future::pending,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use scrubjay_core::{Principal, Result, TenantId, access::Quotas};
use sqlx::AnyPool;
use tokio::sync::watch;

use self::turns::Turns;
pub(crate) use self::{dialect::Dialect, fault::answer, turns::Turn};
use crate::{Durability, Reader, Writer, session::Session, sql::sql};

/// A handle on the database. Clones share its connections.
#[derive(Debug, Clone)]
pub struct Store {
    readers: AnyPool,
    /// Apart from the readers, so that writers who wait for their turn hold up no read.
    writers: AnyPool,
    turns: Turns,
    engine: Engine,
    quotas: Quotas,
}

#[derive(Debug, Clone)]
enum Engine {
    Sqlite(Commits),
    Postgres(postgres::Transactions),
}

/// Counts the transactions of a database that only this process writes.
pub(crate) type Commits = Arc<AtomicU64>;

impl Store {
    fn new(readers: AnyPool, writers: AnyPool, engine: Engine) -> Self {
        Self { readers, writers, turns: Turns::default(), engine, quotas: Quotas::default() }
    }

    #[must_use]
    pub fn with_quotas(self, quotas: Quotas) -> Self {
        Self { quotas, ..self }
    }

    /// A number that is the same only if nothing has been committed meanwhile, so that what was read
    /// after taking it is still true. Nothing, if other processes can write too.
    pub fn revision(&self) -> Option<u64> {
        match &self.engine {
            Engine::Sqlite(commits) => Some(commits.load(Ordering::SeqCst)),
            Engine::Postgres(_) => None,
        }
    }

    /// Each query of a reader sees all that was committed before it.
    pub async fn read(&self, tenant: &TenantId) -> Result<Reader> {
        Ok(Reader::new(self.read_session(Some(tenant)).await?, tenant, self.quotas))
    }

    /// Begins a transaction, once the tenant has no other. Dropping it without a commit rolls it
    /// back.
    pub async fn write(&self, tenant: &TenantId, durability: Durability) -> Result<Writer> {
        let turn = self.turns.wait(tenant).await?;
        Writer::enter(Reader::new(self.write_across(durability).await?, tenant, self.quotas), turn)
            .await
    }

    /// The same for a caller. If they are making a public call, the commit adds it to the audit log.
    pub async fn write_as(&self, caller: &Principal, durability: Durability) -> Result<Writer> {
        Ok(self.write(&caller.tenant, durability).await?.answering_to(caller))
    }

    /// Fails unless the database answers.
    pub async fn ping(&self) -> Result<()> {
        self.read_across().await?.execute(sql!("SELECT 1")).await.map(drop)
    }

    /// Competes for `name` with every process on this database, and keeps `leading` up to date.
    /// It never returns. Dropping it gives up the lead.
    pub async fn lead(self, name: &'static str, leading: watch::Sender<bool>) {
        let leading = ResignOnDrop(leading);
        match self.engine {
            // One process holds the file, so it has no rival.
            Engine::Sqlite(_) => {
                leading.0.send_replace(true);
                pending().await
            }
            Engine::Postgres(_) => {
                postgres::lead(&self.writers.connect_options(), name, &leading.0).await;
            }
        }
    }

    /// Waits for open sessions to end, and closes the connections.
    pub async fn close(&self) {
        self.readers.close().await;
        self.writers.close().await;
    }

    /// A session for the tables that belong to no tenant.
    pub(crate) async fn read_across(&self) -> Result<Session> {
        self.read_session(None).await
    }

    /// A transaction for the tables that belong to no tenant.
    pub(crate) async fn write_across(&self, durability: Durability) -> Result<Session> {
        match &self.engine {
            Engine::Sqlite(commits) => {
                Ok(sqlite::write(&self.writers, durability).await?.counted_in(commits))
            }
            Engine::Postgres(transactions) => transactions.write(&self.writers, durability).await,
        }
    }

    async fn read_session(&self, tenant: Option<&TenantId>) -> Result<Session> {
        match &self.engine {
            Engine::Sqlite(_) => sqlite::read(&self.readers).await,
            Engine::Postgres(transactions) => transactions.read(&self.readers, tenant).await,
        }
    }
}

struct ResignOnDrop(watch::Sender<bool>);

impl Drop for ResignOnDrop {
    fn drop(&mut self) {
        self.0.send_replace(false);
    }
}
