//! One test's share of the real servers: a database, some queues and perhaps a collection.

use std::{env, thread};

use lapin::{Channel, Connection, ConnectionProperties};
use qdrant_client::Qdrant;
use scrubjay_core::bus::Step;
use sqlx::{AssertSqlSafe, Connection as _, PgConnection};
use strum::VariantArray as _;
use tokio::runtime;
use url::Url;

use super::{until, within_patience};

/// The value of a variable that the test cannot do without.
pub(crate) fn required(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("{name} is not set; see docs/testing.md"))
}

/// All of it is removed when this is dropped.
pub(crate) struct Backends {
    name: String,
    postgres: Url,
    rabbitmq: Url,
    qdrant: Option<Url>,
}

impl Backends {
    pub(crate) async fn create() -> Self {
        let backends = Self {
            name: format!("e2e_{}", uuid::Uuid::now_v7().simple()),
            postgres: required("SCRUBJAY_TEST_POSTGRES_URL").parse().unwrap(),
            rabbitmq: required("SCRUBJAY_TEST_RABBITMQ_URL").parse().unwrap(),
            qdrant: env::var("SCRUBJAY_TEST_QDRANT_URL").ok().map(|url| url.parse().unwrap()),
        };
        backends.administer(format!("CREATE DATABASE {}", backends.name)).await;
        backends
    }

    pub(crate) fn database_url(&self) -> Url {
        self.named_within(&self.postgres)
    }

    /// Makes two plain roles, and returns their URLs: the database's owner, and one that owns nothing.
    pub(crate) async fn owner_and_service(&self) -> [Url; 2] {
        let (name, password) = (&self.name, uuid::Uuid::now_v7().to_string());
        self.administer(format!(
            "CREATE ROLE {name}_owner LOGIN PASSWORD '{password}'; \
             CREATE ROLE {name}_service LOGIN PASSWORD '{password}'; \
             ALTER DATABASE {name} OWNER TO {name}_owner"
        ))
        .await;
        ["owner", "service"].map(|role| {
            let mut url = self.database_url();
            url.set_username(&format!("{name}_{role}")).unwrap();
            url.set_password(Some(&password)).unwrap();
            url
        })
    }

    pub(crate) fn bus_url(&self) -> Url {
        let mut url = self.rabbitmq.clone();
        url.query_pairs_mut().append_pair("prefix", &self.name);
        url
    }

    /// With none, search keeps a local index.
    pub(crate) fn index_url(&self) -> Option<Url> {
        self.qdrant.as_ref().map(|server| self.named_within(server))
    }

    /// Keeps every write of a memory waiting, until the result is dropped.
    pub(crate) async fn hold_writes(&self) -> HeldWrites {
        let mut connection = PgConnection::connect(self.database_url().as_str()).await.unwrap();
        let lock = sqlx::raw_sql("BEGIN; LOCK TABLE memories IN EXCLUSIVE MODE");
        lock.execute(&mut connection).await.unwrap();
        HeldWrites(connection)
    }

    /// Discards the notices that wait for a step, and returns how many there were.
    pub(crate) async fn purge_queue(&self, step: Step) -> u32 {
        let purge = async |channel: &Channel| {
            channel.queue_purge(self.queue(step).into(), Default::default()).await
        };
        self.on_broker(purge).await
    }

    pub(crate) async fn drop_collection(&self) {
        if let Some(server) = &self.qdrant {
            let client = Qdrant::from_url(server.as_str()).skip_compatibility_check().build();
            client.unwrap().delete_collection(&self.name).await.unwrap();
        }
    }

    async fn remove(&self) {
        self.administer(format!("DROP DATABASE IF EXISTS {} WITH (FORCE)", self.name)).await;
        self.administer(format!("DROP ROLE IF EXISTS {0}_owner, {0}_service", self.name)).await;
        self.on_broker(async |channel| {
            for &step in Step::VARIANTS {
                channel.queue_delete(self.queue(step).into(), Default::default()).await?;
            }
            Ok(())
        })
        .await;
        self.drop_collection().await;
    }

    async fn administer(&self, statement: String) {
        let mut connection = PgConnection::connect(self.postgres.as_str()).await.unwrap();
        sqlx::raw_sql(AssertSqlSafe(statement)).execute(&mut connection).await.unwrap();
        connection.close().await.unwrap();
    }

    async fn on_broker<T>(&self, work: impl AsyncFnOnce(&Channel) -> lapin::Result<T>) -> T {
        let connection =
            Connection::connect(self.rabbitmq.as_str(), ConnectionProperties::default());
        let connection = connection.await.unwrap();
        let channel = connection.create_channel().await.unwrap();
        let outcome = work(&channel).await.unwrap();
        connection.close(200, "done".into()).await.unwrap();
        outcome
    }

    fn queue(&self, step: Step) -> String {
        format!("{}.{step}", self.name)
    }

    fn named_within(&self, server: &Url) -> Url {
        let mut url = server.clone();
        url.set_path(&self.name);
        url
    }
}

impl Drop for Backends {
    fn drop(&mut self) {
        // The test's own runtime cannot be blocked on from within.
        let remove = || {
            let runtime = runtime::Builder::new_current_thread().enable_all().build().unwrap();
            runtime.block_on(within_patience("the servers are tidied", self.remove()));
        };
        let removed = thread::scope(|scope| scope.spawn(remove).join());
        assert!(removed.is_ok() || thread::panicking(), "{} is left on the servers", self.name);
    }
}

pub(crate) struct HeldWrites(PgConnection);

impl HeldWrites {
    /// Waits until a write is being held.
    pub(crate) async fn was_hit(&mut self) {
        const WAITING: &str = "SELECT EXISTS (SELECT FROM pg_locks \
            WHERE pg_backend_pid() = ANY (pg_blocking_pids(pid)))";
        let waiting = async || sqlx::query_scalar(WAITING).fetch_one(&mut self.0).await.unwrap();
        until("a write is held", waiting).await;
    }
}
