//! `scrubjay audit`.

use anyhow::Result;
use itertools::Itertools as _;
use scrubjay_core::UserId;
use scrubjay_proto::v1::{AuditEntry, ListAuditEntriesRequest};

use super::{
    fields::or_empty,
    pages::{Paging, pages},
};
use crate::{connection::ClientArgs, render};

const TARGETS_SHOWN: usize = 4;

pages!(ListAuditEntriesResponse.entries);

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only this user's
    #[arg(long, short)]
    user: Option<UserId>,
    /// Only this call's, such as `DeleteMemory`
    #[arg(long)]
    call: Option<String>,
    /// Only those that touched this, such as `memory:ID` or `project:NAME`
    #[arg(long)]
    target: Option<String>,
    #[command(flatten)]
    paging: Paging,
    #[command(flatten)]
    client: ClientArgs,
}

pub(crate) async fn run(Args { user, call, target, paging, client }: Args) -> Result<()> {
    let (user, call, target) = (or_empty(user), or_empty(call), or_empty(target));
    let request = ListAuditEntriesRequest { user, call, target, ..Default::default() };
    let mut access = client.connect().await?.access();
    let fetch = async |page_size, page_token| {
        let request = ListAuditEntriesRequest { page_size, page_token, ..request.clone() };
        access.list_audit_entries(request).await
    };
    paging.print(fetch, |page| render::lines(&page.entries, line, "No entries.")).await
}

fn line(AuditEntry { recorded_at, user, call, targets, .. }: &AuditEntry) -> String {
    let time = recorded_at.and_then(|time| jiff::Timestamp::from_second(time.seconds).ok());
    let more = (targets.len() > TARGETS_SHOWN)
        .then(|| format!("and {} more", targets.len() - TARGETS_SHOWN));
    let targets = targets.iter().take(TARGETS_SHOWN).chain(&more).join(" ");
    format!("{}  {user}  {call}  {targets}", or_empty(time)).trim_end().to_owned()
}
