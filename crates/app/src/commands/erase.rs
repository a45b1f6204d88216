//! `scrubjay erase`.

use anyhow::{Result, ensure};
use clap::ArgGroup;
use itertools::Itertools as _;
use scrubjay_core::{MemoryId, TenantId, UserId};
use scrubjay_proto::{
    reply,
    v1::{CreateErasureRequest, Erasure},
};

use super::fields::or_empty;
use crate::{
    connection::ClientArgs,
    output::{self, Format},
    render,
};

#[derive(clap::Args)]
#[command(group = ArgGroup::new("subject").args(["id", "user", "tenant"]).required(true))]
pub(crate) struct Args {
    /// One of your own memories
    id: Option<MemoryId>,
    /// All that a user has: yourself, or as an admin anybody
    #[arg(long, value_name = "NAME", requires = "confirm")]
    user: Option<UserId>,
    /// All that your tenant has, if you are its admin
    #[arg(long, value_name = "NAME", requires = "confirm")]
    tenant: Option<TenantId>,
    /// Required for a user or a tenant, since it cannot be undone
    #[arg(long)]
    confirm: bool,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    client: ClientArgs,
}

pub(crate) async fn run(args: Args) -> Result<()> {
    let request = CreateErasureRequest {
        memory_id: or_empty(args.id),
        user: or_empty(args.user),
        tenant: or_empty(args.tenant),
        confirm: args.confirm,
    };
    let outcome = args.client.connect().await?.erasures().create_erasure(request).await;
    let receipt = reply(outcome).inspect_err(|error| {
        if error.is_transient() {
            output::note("Part of it may be erased. Run the same command again to finish.");
        }
    })?;
    args.format.print(&receipt, describe)?;
    ensure!(receipt.complete, "more was written during the erasure: run the same command again");
    Ok(())
}

fn describe(receipt: &Erasure) -> String {
    let verdict = if receipt.complete { "found nothing left" } else { "found something left" };
    let tables = receipt.tables.iter().filter(|rows| rows.erased + rows.left > 0);
    let mut rows = tables
        .map(|rows| (rows.table.as_str(), format!("{} erased, {} left", rows.erased, rows.left)))
        .collect_vec();
    let files = |rewritten| if rewritten { "rewritten" } else { "on another server" }.to_owned();
    rows.extend([
        ("index entries", format!("{} left", receipt.index_entries_left)),
        ("database files", files(receipt.database_rewritten)),
        ("index files", files(receipt.index_rewritten)),
        ("backups", format!("{} on the server", receipt.backups)),
    ]);
    format!(
        "Erased {}. The checks {verdict}.\n\n{}\n\nStill held:\n{}",
        receipt.subject,
        render::table(&rows),
        receipt.still_held.iter().map(|note| format!("- {note}")).join("\n"),
    )
}
