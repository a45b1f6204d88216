//! `scrubjay capture`. One thread watches the desktop and one the Enter key, while a task sends.

mod courier;
mod moment;
mod rules;
mod watcher;

use std::{
    io::{self, BufRead as _},
    num::NonZeroUsize,
    thread,
};

use anyhow::Result;
use scrubjay_capture::{Backlog, Desktop};
use scrubjay_core::{ProjectId, activity::DenyRules};
use tokio::sync::{mpsc, watch};

use self::{courier::Courier, rules::Rules, watcher::Watcher};
use super::fields::or_empty;
use crate::{connection::ClientArgs, output};

const QUEUE_BYTES: usize = 64 << 20;
/// Events that wait to be queued while a call is slow.
const HANDOVER: usize = 32;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The project that the activity belongs to
    #[arg(long, short)]
    project: Option<ProjectId>,
    /// Send a picture of the window too. Pictures cannot be redacted
    #[arg(long)]
    screenshots: bool,
    /// Withhold applications with these words in their name; repeat for several
    #[arg(long, value_name = "WORDS", value_parser = rules::entry)]
    deny_app: Vec<String>,
    /// Withhold windows with these words in their title; repeat for several
    #[arg(long, value_name = "WORDS", value_parser = rules::entry)]
    deny_title: Vec<String>,
    /// How many events to keep while the server is away
    #[arg(long, value_name = "EVENTS", default_value = "2000")]
    queue: NonZeroUsize,
    /// Show what would be sent, and send nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    client: ClientArgs,
}

pub(crate) async fn run(args: Args) -> Result<()> {
    let desktop = Desktop::open()?;
    for blind_spot in desktop.blind_spots() {
        output::note(format_args!("warning: {blind_spot}"));
    }
    let given = DenyRules { apps: args.deny_app, titles: args.deny_title };
    let rules = watch::Sender::new(Rules::new(given));
    let paused = watch::Sender::new(false);
    let (moments, mut arrivals) = mpsc::channel(HANDOVER);
    let watcher = Watcher {
        desktop,
        screenshots: args.screenshots,
        rules: rules.subscribe(),
        paused: paused.subscribe(),
        moments,
    };
    let mut courier = Courier {
        client: args.client,
        project: or_empty(args.project),
        dry_run: args.dry_run,
        backlog: Backlog::new(args.queue.get(), QUEUE_BYTES),
        rules,
        paused: paused.subscribe(),
        link: None,
        failures: 0,
    };
    // The user's own rules should hold from the first look, and a bad token should show at once.
    courier.call().await?;

    output::note(format_args!(
        "{} the application and title of the window in front, {} screenshots. \
         No keystrokes are recorded.\nEnter pauses and resumes. Ctrl-C stops.",
        if args.dry_run { "Showing, and not sending," } else { "Sending" },
        if args.screenshots { "with" } else { "without" },
    ));
    let switch = paused.clone();
    thread::spawn(move || toggle_on_enter(&switch));
    let watching = tokio::task::spawn_blocking(|| watcher.run());
    let outcome = tokio::select! {
        outcome = courier.run(&mut arrivals) => outcome,
        outcome = watching => outcome?,
        () = crate::serve::stop_signal()? => Ok(()),
    };
    match courier.backlog.count() + arrivals.len() {
        0 => output::note("Stopped, with nothing unsent."),
        1 => output::note("Stopped. 1 event was not sent, and is lost."),
        unsent => {
            output::note(format_args!("Stopped. {unsent} events were not sent, and are lost."))
        }
    }
    outcome
}

fn toggle_on_enter(paused: &watch::Sender<bool>) {
    for _ in io::stdin().lock().split(b'\n').map_while(Result::ok) {
        let pausing = !*paused.borrow();
        paused.send_replace(pausing);
        output::note(if pausing { "Paused: nothing is watched or sent." } else { "Resumed." });
    }
}
