//! `scrubjay completions`.

use anyhow::Result;
use clap::CommandFactory as _;
use clap_complete::Shell;

use crate::output;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The shell to print a script for
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub(crate) fn run(Args { shell }: Args) -> Result<()> {
    // The generator panics if it cannot write, as it would to a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut crate::Command::command(), "scrubjay", &mut script);
    output::text(String::from_utf8(script)?.trim_end())
}
