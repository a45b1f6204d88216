//! Long-term memory for AI agents and their teams.

mod commands;
mod connection;
mod data_folder;
mod exit;
mod input;
mod local_server;
mod output;
mod profiles;
mod render;
mod serve;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use crate::commands::{
    bench, conflicts, explore, forget, graph, jobs, list, mcp, recall, reindex, remember, show,
    status, token,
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
    /// Speak MCP on standard input and output, starting a local server if none runs
    Mcp(mcp::Args),
    /// Make tokens for users
    #[command(subcommand)]
    Token(token::Command),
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
    /// Report on the server and your background work
    Status(status::Args),
    /// Rebuild the index from the database, while the server goes on serving
    Reindex(reindex::Args),
    /// Measure recall, speed and memory
    #[command(subcommand)]
    Bench(bench::Command),
}

fn main() -> ExitCode {
    scrubjay_embed::install_tls();
    exit::report(run(Command::parse()))
}

fn run(command: Command) -> Result<()> {
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(async {
        match command {
            Command::Serve(args) => serve::run(*args).await,
            Command::Mcp(args) => mcp::run(args).await,
            Command::Token(command) => token::run(command),
            Command::Remember(args) => remember::run(args).await,
            Command::Recall(args) => recall::run(args).await,
            Command::List(args) => list::run(args).await,
            Command::Show(args) => show::run(args).await,
            Command::Explore(args) => explore::run(args).await,
            Command::Graph(command) => graph::run(command).await,
            Command::Conflicts(args) => conflicts::run(args).await,
            Command::Jobs(args) => jobs::run(args).await,
            Command::Forget(args) => forget::run(args).await,
            Command::Status(args) => status::run(args).await,
            Command::Reindex(args) => reindex::run(args).await,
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
