//! `scrubjay sync`.

mod watch;

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use scrubjay_core::{Error, ErrorKind, ProjectId};
use scrubjay_sync::{Change, Deletions, Event};
use serde_json::json;

use crate::{
    connection::ClientArgs,
    input,
    output::{self, Format},
    topics::{self, Place, Tie},
};

const WITHHELD: &str = "so many deletions may be an accident: pass --allow-deletions to make them, \
    or --restore to bring the topics back";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The folder of topic files
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Keep running, and sync whenever either side changes
    #[arg(long, conflicts_with_all = ["dry_run", "allow_deletions", "restore"])]
    watch: bool,
    /// Sync with this project's shared topics [default: as last time, or else your private ones]
    #[arg(long, short)]
    project: Option<ProjectId>,
    /// Sync with your private topics
    #[arg(long, conflicts_with = "project")]
    private: bool,
    /// Say what would be done, but change nothing
    #[arg(long)]
    dry_run: bool,
    /// Make deletions even when there are very many
    #[arg(long)]
    allow_deletions: bool,
    /// Bring back what is missing on either side, in place of deleting it on the other
    #[arg(long, conflicts_with = "allow_deletions")]
    restore: bool,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    client: ClientArgs,
}

pub(crate) async fn run(args: Args) -> Result<()> {
    let mut tie = Tie::new(Place::named(&args.folder)?, &args.client.server)?;
    if args.private || args.project.is_some() {
        tie.project = args.project;
    }
    if args.watch {
        return watch::run(&tie, &args.client, args.format).await;
    }
    let deletions = match (args.allow_deletions, args.restore) {
        (true, _) => Deletions::Allowed,
        (_, true) => Deletions::Undone,
        _ => Deletions::Guarded,
    };
    let clients = args.client.connect().await?;
    let report = tie.sync(&clients, deletions, args.dry_run).await.map_err(advise)?;
    let count = |is_wanted: fn(&Change) -> bool| {
        report.events.iter().filter(|event| is_wanted(&event.change)).count()
    };
    if args.format.json {
        let (events, topics, dry_run) = (&report.events, report.topics, args.dry_run);
        let project = &tie.project;
        let all =
            json!({"project": project, "dry_run": dry_run, "topics": topics, "events": events});
        output::json(&all.to_string())?;
    } else {
        report.events.iter().try_for_each(|event| tell(event, args.format))?;
        let verb = if args.dry_run { "Would sync" } else { "Synced" };
        let (side, changes) = (topics::side(tie.project.as_ref()), count(Change::is_routine));
        output::text(format!("{verb} with {side}. Changes: {changes}."))?;
    }
    let withheld = count(|change| *change == Change::Withheld);
    ensure!(withheld == 0, Error::new(ErrorKind::Conflict, WITHHELD));
    let skipped = count(Change::is_unsettled);
    ensure!(skipped == 0, input::invalid(format!("files that could not be synced: {skipped}")));
    Ok(())
}

fn tell(event: &Event, format: Format) -> Result<()> {
    if format.json {
        output::json(&serde_json::to_string(event)?)
    } else if event.change.is_routine() {
        output::text(event)
    } else {
        output::note(event);
        Ok(())
    }
}

fn advise(error: anyhow::Error) -> anyhow::Error {
    if !topics::is_vacant(&error) {
        return error;
    }
    let advice = format!("{error}: mount it, or pass --restore to fill it from the server");
    anyhow!(Error::new(ErrorKind::Conflict, advice))
}
