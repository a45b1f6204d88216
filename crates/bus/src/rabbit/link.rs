//! The connection to the broker, and the task that keeps one open.
//!
//! The client's own recovery is not used: it gives up in the end, and does not cover a broker that
//! is down at the start.

use std::{pin::pin, sync::Arc, time::Duration};

use futures::StreamExt as _;
use lapin::{
    BasicProperties, Channel, Confirmation, Connection, ConnectionProperties, ErrorKind, Event,
    options::{BasicPublishOptions, ConfirmSelectOptions},
    protocol::{AMQPErrorKind, AMQPSoftError},
};
use scrubjay_core::{Error, MemoryId, Result, bus::Step};
use strum::VariantArray as _;
use tokio::{
    sync::watch,
    time::{sleep, timeout},
};

use super::{
    broker_fault,
    queues::{self, Queues},
    settings::Settings,
};

const OPEN_TIMEOUT: Duration = Duration::from_secs(10);
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
const PERSISTENT: u8 = 2;

/// Keeps `current` holding an open link whenever one can be had. It never returns.
pub(super) async fn keep(settings: Settings, current: watch::Sender<Option<Arc<Link>>>) {
    let authority = &settings.uri.authority;
    let broker = format!("{}:{}", authority.host, authority.port);
    let user = authority.userinfo.username.as_str();
    let (mut pause, mut logged) = (FIRST_PAUSE, None);
    loop {
        let cause = match timeout(OPEN_TIMEOUT, Link::open(&settings)).await {
            Ok(Ok(link)) => {
                tracing::info!(broker, "connected to RabbitMQ");
                (pause, logged) = (FIRST_PAUSE, None);
                let link = Arc::new(link);
                current.send_replace(Some(link.clone()));
                let cause = link.broken().await;
                current.send_replace(None);
                cause
            }
            Ok(Err(error)) if is_refusal(&error) => {
                format!("check the user, its password and its permissions: {error}")
            }
            Ok(Err(error)) => error.to_string(),
            Err(_) => "it did not answer in time".to_owned(),
        };
        // A long outage takes one line of the log for each cause, not one for each try.
        if logged.as_ref() != Some(&cause) {
            tracing::warn!(broker, user, cause, "no connection to RabbitMQ, will keep trying");
            logged = Some(cause);
        }
        sleep(pause).await;
        pause = LONGEST_PAUSE.min(2 * pause);
    }
}

fn is_refusal(error: &lapin::Error) -> bool {
    let refused = AMQPErrorKind::Soft(AMQPSoftError::ACCESSREFUSED);
    matches!(error.kind(), ErrorKind::ProtocolError(error) if *error.kind() == refused)
}

/// One connection, with the channel that publishes on it.
pub(super) struct Link {
    pub(super) connection: Connection,
    pub(super) queues: Queues,
    publisher: Channel,
}

impl Link {
    async fn open(settings: &Settings) -> lapin::Result<Self> {
        let properties = ConnectionProperties::default().with_connection_name("scrubjay".into());
        let connection = Connection::connect_uri(settings.uri.clone(), properties).await?;
        let publisher = connection.create_channel().await?;
        publisher.confirm_select(ConfirmSelectOptions::default()).await?;
        for &step in Step::VARIANTS {
            settings.queues.declare(&publisher, step).await?;
        }
        Ok(Self { connection, queues: settings.queues.clone(), publisher })
    }

    /// A broker that is short of memory or disk blocks publishers, and keeps them connected.
    pub(super) fn can_publish(&self) -> bool {
        self.is_open() && !self.connection.status().blocked()
    }

    /// Returns once the broker has the notice in a queue.
    pub(super) async fn publish(&self, step: Step, ids: &[MemoryId]) -> Result<()> {
        let body = queues::encode(ids);
        let mut confirmation = self.send(step, &body).await.map_err(broker_fault)?;
        if let Confirmation::Ack(Some(_returned)) = confirmation {
            // Its queue was deleted.
            self.queues.declare(&self.publisher, step).await.map_err(broker_fault)?;
            confirmation = self.send(step, &body).await.map_err(broker_fault)?;
        }
        match confirmation {
            Confirmation::Ack(None) => Ok(()),
            _ => Err(Error::unavailable("RabbitMQ did not take a notice")),
        }
    }

    async fn send(&self, step: Step, body: &[u8]) -> lapin::Result<Confirmation> {
        let options = BasicPublishOptions { mandatory: true, ..BasicPublishOptions::default() };
        let properties = BasicProperties::default().with_delivery_mode(PERSISTENT);
        let queue = self.queues.name(step);
        self.publisher.basic_publish("".into(), queue, options, body, properties).await?.await
    }

    fn is_open(&self) -> bool {
        self.connection.status().connected() && self.publisher.status().connected()
    }

    /// Waits until the link is of no more use, and says why.
    async fn broken(&self) -> String {
        let mut events = pin!(self.connection.events_listener());
        let mut cause = "the connection was closed".to_owned();
        while self.is_open() {
            // An orderly close sends no event, so the state is also looked at now and then.
            tokio::select! {
                Some(event) = events.next() => match event {
                    Event::Error(error) => cause = error.to_string(),
                    Event::ConnectionBlocked(reason) => {
                        tracing::warn!(reason, "RabbitMQ is blocking publishers");
                    }
                    _ => {}
                },
                () = sleep(LONGEST_PAUSE / 4) => {}
            }
        }
        cause
    }
}
