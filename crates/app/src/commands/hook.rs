//! `scrubjay hook`, which Claude Code runs with an event on standard input.
//!
//! It always succeeds, since to Claude Code a failed hook may be an order to block the prompt.

mod checkout;
mod context;
mod deadline;
mod event;
mod prompt;
mod save;
mod staleness;
mod start;
mod transcript;

use std::{env, time::Duration};

use anyhow::Result;
use scrubjay_core::ProjectId;

use self::{
    deadline::Deadline,
    event::{Event, Occasion},
};
use crate::{connection::ClientArgs, output};

const PROMPT_PATIENCE: Duration = Duration::from_secs(2);
/// A local server may have to start first.
const START_PATIENCE: Duration = Duration::from_secs(4);
/// Claude Code gives a plugin 1.5 seconds at the end of a session.
const SAVE_PATIENCE: Duration = Duration::from_secs(1);
const BACKGROUND_PATIENCE: Duration = Duration::from_mins(2);

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The project [default: the git remote's name, or the folder's]
    #[arg(long, short, env = "SCRUBJAY_PROJECT")]
    project: Option<ProjectId>,
    /// How long the agent may be kept waiting [default: 4 at the start, 2 for a prompt, 1 to save]
    #[arg(long, env = "SCRUBJAY_HOOK_SECONDS", value_name = "N")]
    seconds: Option<u16>,
    /// Be the process that saves the conversation
    #[arg(long = save::BACKGROUND_FLAG, hide = true)]
    background: bool,
    #[command(flatten)]
    client: ClientArgs,
}

/// Whether this process is a hook, which is known even when its arguments cannot be read.
pub(crate) fn is_running() -> bool {
    env::args_os().nth(1).is_some_and(|command| command == "hook")
}

pub(crate) async fn run(args: Args) -> Result<()> {
    or_noted(handle(args).await);
    Ok(())
}

async fn handle(Args { project, seconds, background, client }: Args) -> Result<()> {
    let within = |usual| Deadline::after(seconds.map_or(usual, |n| Duration::from_secs(n.into())));
    let event = within(PROMPT_PATIENCE).bound("reading the event", Event::read()).await?;
    let client = client.with_plugin_options()?;
    match &event.occasion {
        Occasion::SessionStart => {
            start::run(&event, project, &client, within(START_PATIENCE)).await
        }
        Occasion::UserPromptSubmit { prompt } => {
            prompt::run(prompt, &event, project, &client, within(PROMPT_PATIENCE)).await
        }
        Occasion::PreCompact(session) | Occasion::SessionEnd(session) if background => {
            let saving = save::run(session, &event, project, &client);
            Deadline::after(BACKGROUND_PATIENCE).bound("saving", saving).await
        }
        Occasion::PreCompact(_) | Occasion::SessionEnd(_) => {
            save::in_background(&event, within(SAVE_PATIENCE)).await
        }
        Occasion::Other => Ok(()),
    }
}

/// Standard error goes to Claude Code's debug log.
fn or_noted<Part>(outcome: Result<Part>) -> Option<Part> {
    outcome.inspect_err(|error| output::note(format_args!("warning: {error:#}"))).ok()
}
