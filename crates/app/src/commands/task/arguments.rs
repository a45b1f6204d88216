//! The subcommands of `scrubjay task`.

use jiff::SignedDuration;
use scrubjay_core::{ProjectId, task::TaskStatus};

use crate::{
    commands::{fields::choice, pages::Paging},
    connection::ClientArgs,
    output::Format,
};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    pub(super) command: Command,
}

#[derive(clap::Subcommand)]
pub(super) enum Command {
    #[command(flatten)]
    Action(Action),
    #[command(flatten)]
    Listing(Listing),
}

#[derive(clap::Args)]
pub(super) struct Common {
    #[command(flatten)]
    pub(super) format: Format,
    #[command(flatten)]
    pub(super) client: ClientArgs,
}

#[derive(clap::Subcommand)]
pub(super) enum Action {
    /// Add a task
    Add {
        /// What is to be done
        title: String,
        /// Its id [default: a UUID]
        #[arg(long)]
        id: Option<String>,
        /// More about it
        #[arg(long)]
        description: Option<String>,
        /// Its project
        #[arg(long, short)]
        project: Option<ProjectId>,
        /// The only actor to whom a claim gives it
        #[arg(long)]
        assignee: Option<String>,
        /// A task that must be done first; may be repeated
        #[arg(long, value_name = "ID")]
        depends_on: Vec<String>,
        #[command(flatten)]
        common: Common,
    },
    /// Show a task
    Show {
        /// The task's id
        id: String,
        #[command(flatten)]
        common: Common,
    },
    /// Take the oldest ready task
    Claim {
        /// Take this task instead
        id: Option<String>,
        /// Only this project's tasks, and those with none
        #[arg(long, short)]
        project: Option<ProjectId>,
        /// Who is acting [default: your user]
        #[arg(long)]
        actor: Option<String>,
        /// A path to lock with it; may be repeated
        #[arg(long = "lock", value_name = "PATH")]
        paths: Vec<String>,
        /// How long it lasts unless renewed, such as `10m`
        #[arg(long, value_parser = seconds)]
        lease: Option<i32>,
        #[command(flatten)]
        common: Common,
    },
    /// Change a task's status
    Move {
        /// The task's id
        id: String,
        /// Its new status
        #[arg(value_parser = choice::<TaskStatus>())]
        status: i32,
        /// Refuse if the task is at another version
        #[arg(long, value_name = "N")]
        expected_version: Option<i32>,
        /// Who is acting [default: your user]
        #[arg(long)]
        actor: Option<String>,
        /// Why, for the log
        #[arg(long)]
        reason: Option<String>,
        /// What shows it, for the log
        #[arg(long)]
        evidence: Option<String>,
        /// Keep its locks, which are otherwise released unless it is in progress
        #[arg(long)]
        keep_locks: bool,
        #[command(flatten)]
        common: Common,
    },
    /// Extend a task's claim and its leased locks
    Renew {
        /// The task's id
        id: String,
        /// How long from now, such as `10m`
        #[arg(long, value_parser = seconds)]
        lease: i32,
        /// Refuse if the task is at another version
        #[arg(long, value_name = "N")]
        expected_version: Option<i32>,
        #[command(flatten)]
        common: Common,
    },
    /// Make a task wait for others
    Depend {
        /// The task's id
        id: String,
        /// The tasks to wait for
        #[arg(required = true)]
        depends_on: Vec<String>,
        /// Stop waiting for them
        #[arg(long)]
        remove: bool,
        #[command(flatten)]
        common: Common,
    },
    /// Lock paths for a task: all of them, or none
    Lock {
        /// The task's id
        id: String,
        /// Files or folders
        #[arg(required = true)]
        paths: Vec<String>,
        /// How long it lasts unless renewed, such as `10m`
        #[arg(long, value_parser = seconds)]
        lease: Option<i32>,
        /// Refuse if the task is at another version
        #[arg(long, value_name = "N")]
        expected_version: Option<i32>,
        #[command(flatten)]
        common: Common,
    },
    /// Release a task's locks
    Unlock {
        /// The task's id
        id: String,
        /// Only these
        paths: Vec<String>,
        /// Refuse if the task is at another version
        #[arg(long, value_name = "N")]
        expected_version: Option<i32>,
        #[command(flatten)]
        common: Common,
    },
    /// Add a note to a task's log
    Note {
        /// The task's id
        id: String,
        /// The note
        text: String,
        /// Who is acting [default: your user]
        #[arg(long)]
        actor: Option<String>,
        #[command(flatten)]
        common: Common,
    },
}

#[derive(clap::Subcommand)]
pub(super) enum Listing {
    /// List tasks, newest first
    List {
        /// Only tasks in this status
        #[arg(long, value_parser = choice::<TaskStatus>())]
        status: Option<i32>,
        /// Only this project's tasks, and those with none
        #[arg(long, short)]
        project: Option<ProjectId>,
        /// Only tasks with this assignee
        #[arg(long)]
        assignee: Option<String>,
        /// Only tasks that can be claimed
        #[arg(long)]
        ready: bool,
        #[command(flatten)]
        paging: Paging,
        #[command(flatten)]
        client: ClientArgs,
    },
    /// List the locks that are held
    Locks {
        /// Only this task's
        id: Option<String>,
        /// Also those that have ended
        #[arg(long)]
        history: bool,
        #[command(flatten)]
        paging: Paging,
        #[command(flatten)]
        client: ClientArgs,
    },
    /// List a task's log, newest first
    Log {
        /// The task's id
        id: String,
        #[command(flatten)]
        paging: Paging,
        #[command(flatten)]
        client: ClientArgs,
    },
}

impl Action {
    pub(super) fn common(&self) -> &Common {
        let (Self::Add { common, .. }
        | Self::Show { common, .. }
        | Self::Claim { common, .. }
        | Self::Move { common, .. }
        | Self::Renew { common, .. }
        | Self::Depend { common, .. }
        | Self::Lock { common, .. }
        | Self::Unlock { common, .. }
        | Self::Note { common, .. }) = self;
        common
    }
}

fn seconds(text: &str) -> Result<i32, &'static str> {
    let seconds = text.parse::<SignedDuration>().ok().map(|lease| lease.as_secs());
    let seconds = seconds.and_then(|seconds| i32::try_from(seconds).ok());
    seconds.filter(|&seconds| seconds > 0).ok_or("expected a time such as `30s`, `5m` or `1h`")
}
