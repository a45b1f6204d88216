//! Takes events to the server in order, and keeps them while it is away.

use std::time::Duration;

use anyhow::{Result, ensure};
use scrubjay_capture::Backlog;
use scrubjay_core::{Error, ErrorKind};
use scrubjay_proto::{reply, v1::GetActivitySettingsRequest};
use scrubjay_runtime::{Clients, backoff};
use tokio::{
    sync::{mpsc, watch},
    time::{Instant, sleep_until, timeout},
};
use tonic::Code;

use super::{
    moment::{self, Moment},
    rules::Rules,
};
use crate::{connection::ClientArgs, output};

/// Rules are read before every delivery. This keeps them fresh for screenshots in between.
const READ_RULES_EVERY: Duration = Duration::from_secs(30);
const CALL_TIMEOUT: Duration = Duration::from_secs(15);

pub(super) struct Courier {
    pub(super) client: ClientArgs,
    pub(super) project: String,
    pub(super) dry_run: bool,
    pub(super) backlog: Backlog<Moment>,
    pub(super) rules: watch::Sender<Rules>,
    pub(super) paused: watch::Receiver<bool>,
    /// Made anew after a failure, since a local server may come back on another port.
    pub(super) link: Option<Clients>,
    /// Failed calls in a row.
    pub(super) failures: u32,
}

impl Courier {
    /// Returns only with an error that waiting cannot cure.
    pub(super) async fn run(&mut self, arrivals: &mut mpsc::Receiver<Moment>) -> Result<()> {
        let mut next_call = self.next_call();
        loop {
            tokio::select! {
                Some(moment) = arrivals.recv() => {
                    self.accept(moment)?;
                    if self.failures > 0 {
                        continue;
                    }
                }
                Ok(()) = self.paused.changed() => {}
                () = sleep_until(next_call) => {}
            }
            self.call().await?;
            next_call = self.next_call();
        }
    }

    /// Reads the rules and sends all that waits, if the server is there.
    pub(super) async fn call(&mut self) -> Result<()> {
        if *self.paused.borrow() {
            return Ok(());
        }
        match self.deliver().await {
            Ok(()) => self.failures = 0,
            Err(error) if error.downcast_ref().is_some_and(may_pass) => {
                if self.failures == 0 {
                    let meanwhile = match self.dry_run {
                        true => "its deny rules may be missing",
                        false => "events are queued",
                    };
                    output::note(format_args!("The server is away, so {meanwhile}: {error}"));
                    self.backlog.iter().try_for_each(|moment| moment.show("queued"))?;
                }
                (self.link, self.failures) = (None, self.failures.saturating_add(1));
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    fn next_call(&self) -> Instant {
        Instant::now() + if self.failures == 0 { READ_RULES_EVERY } else { backoff(self.failures) }
    }

    fn accept(&mut self, moment: Moment) -> Result<()> {
        if self.dry_run {
            return moment.show("would send");
        }
        if self.failures > 0 {
            moment.show("queued")?;
        }
        let bytes = moment.bytes();
        let dropped = self.backlog.push(moment, bytes);
        dropped.iter().try_for_each(|old| moment::show(old.at, "dropped", "the queue is full"))
    }

    async fn deliver(&mut self) -> Result<()> {
        let mut activity = match &self.link {
            Some(link) => link.activity(),
            None => self.link.insert(self.client.connect().await?).activity(),
        };
        let settings =
            answer(activity.get_activity_settings(GetActivitySettingsRequest {})).await?;
        self.rules.send_modify(|rules| rules.learn(settings));

        while let Some(moment) = self.backlog.oldest().filter(|_| !*self.paused.borrow()) {
            // A rule may be newer than the event.
            if self.rules.borrow().deny(&moment.window) {
                moment::show_withheld(moment.at)?;
            } else {
                match answer(activity.record_event(moment.request(&self.project))).await {
                    Ok(reply) if reply.ignored => {
                        moment::show(moment.at, "ignored", "the server's deny rules match it")?;
                    }
                    Ok(_) => moment.show("sent")?,
                    Err(error) if error.downcast_ref().is_some_and(is_about_the_event) => {
                        moment::show(moment.at, "refused", error)?;
                    }
                    Err(error) => return Err(error),
                }
            }
            self.backlog.pop();
        }
        Ok(())
    }
}

async fn answer<Reply>(
    call: impl Future<Output = tonic::Result<tonic::Response<Reply>>>,
) -> Result<Reply> {
    let outcome = timeout(CALL_TIMEOUT, call).await;
    let outcome = outcome.map_err(|_| Error::unavailable("it did not answer in time"))?;
    let is_unknown = outcome.as_ref().is_err_and(|status| status.code() == Code::Unimplemented);
    ensure!(!is_unknown, "this server does not record activity: it may need an upgrade");
    Ok(reply(outcome)?)
}

fn may_pass(error: &Error) -> bool {
    error.is_transient() || error.kind == ErrorKind::Internal
}

/// Such an event is given up, or it would hold back all that come after it.
fn is_about_the_event(error: &Error) -> bool {
    !error.is_transient()
        && !matches!(error.kind, ErrorKind::Unauthenticated | ErrorKind::PermissionDenied)
}
