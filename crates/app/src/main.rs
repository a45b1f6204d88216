//! Long-term memory for AI agents and their teams.

mod commands;
mod connection;
mod data_folder;
mod exit;
mod git;
mod input;
mod local_server;
mod mcp_client;
mod output;
mod permissions;
mod profiles;
mod project;
mod render;
mod secrets;
mod serve;
mod topics;

use std::{env, process::ExitCode};

use anyhow::Result;
use clap::Parser;
use scrubjay_core::time;

use crate::commands::{
    activity, backup, bench, brief, capture, completions, config, conflicts, connect, consolidate,
    doctor, dream, erase, explore, export, forget, graph, hook, import, insight, jobs, kb, link,
    list, mcp, recall, reindex, remember, revise, service, show, stats, status, sync, task, token,
};

/// A call makes thousands of small allocations, and frees many on another thread.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Long-term memory for AI agents and their teams
#[derive(Parser)]
#[command(name = "scrubjay", version, after_help = exit::HELP)]
enum Command {
    /// Run the server: REST, MCP and gRPC on one port
    Serve(Box<serve::Args>),
    /// Open the console in a browser, signed in
    Open(commands::open::Args),
    /// Start a throw-away server with sample data, and print a link to its console
    Demo(commands::demo::Args),
    /// Speak MCP on standard input and output, starting a local server if none runs
    Mcp(mcp::Args),
    /// Answer one of Claude Code's hook events, given on standard input
    Hook(hook::Args),
    /// Register Scrubjay with an MCP client, such as Claude Code or Cursor
    Connect(connect::Args),
    /// Check the installation, and say what to do about any fault
    Doctor(doctor::Args),
    /// Make, list and revoke tokens
    #[command(subcommand)]
    Token(token::Command),
    /// Say who you are to the server, and how much you keep
    Whoami(commands::user::Common),
    /// Restrict projects to their members
    #[command(subcommand)]
    Project(commands::project::Command),
    /// Suspend users, cap their roles, and settle what they leave
    #[command(subcommand)]
    User(commands::user::Command),
    /// List writes and admin acts, newest first
    Audit(commands::audit::Args),
    /// Store a memory
    Remember(remember::Args),
    /// Find memories by meaning and by keyword
    Recall(recall::Args),
    /// List memories, newest first
    List(list::Args),
    /// Show one memory, its versions or its neighbours
    Show(show::Args),
    /// Show the facts, neighbours and history of an entity or a memory
    Explore(explore::Args),
    /// List the graph's entities, facts or communities
    #[command(subcommand)]
    Graph(graph::Command),
    /// List and settle memories that may contradict each other
    Conflicts(conflicts::Args),
    /// Follow and retry jobs, and see the language model's use
    Jobs(jobs::Args),
    /// Erase or archive your own memories
    Forget(forget::Args),
    /// Erase a memory, a user or a tenant from the files too, and print a receipt
    Erase(erase::Args),
    /// Report on the server and your background work
    Status(status::Args),
    /// Rebuild the index from the database, while the server goes on serving
    Reindex(reindex::Args),
    /// Edit, share, pin or restore a memory
    Revise(revise::Args),
    /// Link one memory to another
    Link(link::Args),
    /// Remove a link
    Unlink(link::Ends),
    /// Count your memories by type
    Stats(stats::Args),
    /// Report on memories that may need attention
    Health(stats::Args),
    /// Run the consolidator's passes, see what they did, or undo a run
    Consolidate(consolidate::Args),
    /// Read or change the settings by which your memories age
    Config(config::Args),
    /// Store lessons by subject, and find them again
    Insight(insight::Args),
    /// Make and keep knowledge bases of documents and sites
    Kb(kb::Args),
    /// Share work items and locks with your team
    Task(task::Args),
    /// Send the window in front to the server, as activity
    Capture(capture::Args),
    /// Keep a folder of Markdown files and your topics in step
    Sync(sync::Args),
    /// Merge topics and write reflections
    Dream(dream::Args),
    /// Show a day's decisions, commitments and meetings
    Brief(brief::Args),
    /// List or prune your activity, or set its rules
    Activity(activity::Args),
    /// Bring in memories from a file or from another system
    Import(import::Args),
    /// Write out one user's data
    Export(export::Args),
    /// Create, verify, restore and prune backups
    Backup(backup::Args),
    /// Run the server as a service of your account
    Service(service::Args),
    /// Print a script that completes commands and flags in a shell
    Completions(completions::Args),
    /// Measure recall, speed and memory
    #[command(subcommand)]
    Bench(bench::Command),
}

fn main() -> ExitCode {
    scrubjay_embed::install_tls();
    match Command::try_parse() {
        Ok(command) => exit::report(run(command)),
        // Claude Code takes the exit code for bad usage as an order to block the prompt.
        Err(mistake) if hook::is_running() => exit::report(mistake.print().map_err(Into::into)),
        Err(mistake) => mistake.exit(),
    }
}

fn run(command: Command) -> Result<()> {
    if let Ok(ahead) = env::var("SCRUBJAY_TEST_CLOCK_AHEAD") {
        time::run_ahead(ahead.parse()?);
    }
    let runtime = match command {
        // It runs before every prompt, and has no work for more threads.
        Command::Hook(_) => tokio::runtime::Builder::new_current_thread().enable_all().build()?,
        Command::Serve(_) => serve::runtime()?,
        _ => tokio::runtime::Runtime::new()?,
    };
    let outcome = runtime.block_on(async {
        match command {
            Command::Serve(args) => serve::run(*args).await,
            Command::Open(args) => commands::open::run(args).await,
            Command::Demo(args) => commands::demo::run(args).await,
            Command::Mcp(args) => mcp::run(args).await,
            Command::Hook(args) => hook::run(args).await,
            Command::Connect(args) => connect::run(args),
            Command::Doctor(args) => doctor::run(args).await,
            Command::Token(command) => token::run(command).await,
            Command::Whoami(args) => commands::user::whoami(args).await,
            Command::Project(command) => commands::project::run(command).await,
            Command::User(command) => commands::user::run(command).await,
            Command::Audit(args) => commands::audit::run(args).await,
            Command::Remember(args) => remember::run(args).await,
            Command::Recall(args) => recall::run(args).await,
            Command::List(args) => list::run(args).await,
            Command::Show(args) => show::run(args).await,
            Command::Explore(args) => explore::run(args).await,
            Command::Graph(command) => graph::run(command).await,
            Command::Conflicts(args) => conflicts::run(args).await,
            Command::Jobs(args) => jobs::run(args).await,
            Command::Forget(args) => forget::run(args).await,
            Command::Erase(args) => erase::run(args).await,
            Command::Status(args) => status::run(args).await,
            Command::Reindex(args) => reindex::run(args).await,
            Command::Revise(args) => revise::run(args).await,
            Command::Link(args) => link::run(args).await,
            Command::Unlink(args) => link::remove(args).await,
            Command::Stats(args) => stats::run(args).await,
            Command::Health(args) => stats::health(args).await,
            Command::Consolidate(args) => consolidate::run(args).await,
            Command::Config(args) => config::run(args).await,
            Command::Insight(args) => insight::run(args).await,
            Command::Kb(args) => kb::run(args).await,
            Command::Task(args) => task::run(args).await,
            Command::Capture(args) => capture::run(args).await,
            Command::Sync(args) => sync::run(args).await,
            Command::Dream(args) => dream::run(args).await,
            Command::Brief(args) => brief::run(args).await,
            Command::Activity(args) => activity::run(args).await,
            Command::Import(args) => import::run(args).await,
            Command::Export(args) => export::run(args).await,
            Command::Backup(args) => backup::run(args).await,
            Command::Service(args) => service::run(args).await,
            Command::Completions(args) => completions::run(args),
            Command::Bench(command) => bench::run(command).await,
        }
    });
    // Dropping the runtime would wait for a read of standard input that may never end.
    runtime.shutdown_background();
    outcome
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory as _;

    #[test]
    fn every_command_is_well_formed() {
        super::Command::command().debug_assert();
    }
}
