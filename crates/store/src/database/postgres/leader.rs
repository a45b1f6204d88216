//! Leading by an advisory lock, held on a connection of its own.

use std::{convert::Infallible, time::Duration};

use scrubjay_core::Result;
use sqlx::{Executor as _, any::AnyConnectOptions};
use tokio::{sync::watch, time::sleep};

use super::{
    connections::{connect, require_primary},
    lock_key,
};
use crate::database::fault::answer;

/// How often a leader checks its connection, and a rival tries for the lock.
const INTERVAL: Duration = Duration::from_secs(1);

/// A leader that is cut off steps down within an interval and this long.
const PATIENCE: Option<Duration> = Some(Duration::from_secs(4));

/// Only well after that does the server free its lock.
const SETTINGS: &str = "SET idle_session_timeout = '10s'";

pub(crate) async fn lead(options: &AnyConnectOptions, name: &str, leading: &watch::Sender<bool>) {
    loop {
        let Err(error) = compete(options, lock_key("leader", name), leading).await;
        if leading.send_if_modified(std::mem::take) {
            tracing::warn!(name, %error, "lost the lead");
        } else {
            tracing::debug!(name, %error, "cannot compete for the lead");
        }
        sleep(INTERVAL).await;
    }
}

/// Waits for the lock, and holds it until the connection fails.
async fn compete(
    options: &AnyConnectOptions,
    key: i64,
    leading: &watch::Sender<bool>,
) -> Result<Infallible> {
    let mut connection = connect(options).await?;
    answer(PATIENCE, require_primary(&mut connection)).await?;
    answer(PATIENCE, connection.execute(SETTINGS)).await?;
    let try_lock = || sqlx::query_scalar::<_, bool>("SELECT pg_try_advisory_lock($1)").bind(key);
    while !answer(PATIENCE, try_lock().fetch_one(&mut connection)).await? {
        sleep(INTERVAL).await;
    }
    leading.send_replace(true);
    loop {
        sleep(INTERVAL).await;
        answer(PATIENCE, connection.execute("SELECT 1")).await?;
    }
}
