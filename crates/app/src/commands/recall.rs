//! `scrubjay recall`.

use anyhow::Result;
use itertools::Itertools as _;
use scrubjay_proto::{
    reply,
    v1::{Degradation, FusedHit, Hit, RecallByUseRequest, RecallRequest},
};

use super::fields::{Filters, When, positive};
use crate::{
    connection::ClientArgs,
    output::{self, Format},
    render,
};

/// How much of each hit is shown when no budget is given.
const HIT_CHARS: usize = 1_000;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// What to look for, in plain words
    #[arg(required = true)]
    query: Vec<String>,
    /// How many memories, up to 100
    #[arg(long, short = 'n', default_value_t = 10, value_parser = positive())]
    limit: i32,
    /// Cut the reply to about this many tokens
    #[arg(long, value_name = "N", value_parser = positive())]
    max_tokens: Option<i32>,
    /// Show this many neighbours on each side of a hit in a thread, up to 5
    #[arg(long, short = 'C', value_name = "N", default_value_t = 0)]
    context: i32,
    /// Leave out hits that score below this, from 0 to 1
    #[arg(long, value_name = "SCORE", default_value_t = 0.0)]
    min_score: f64,
    /// Show what each signal added to each hit's rank
    #[arg(long)]
    explain: bool,
    /// Rank by the life cycle's formula, which favours what has been used
    #[arg(long, conflicts_with_all = ["max_tokens", "context", "min_score", "explain", "When"])]
    by_use: bool,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    filters: Filters,
    #[command(flatten)]
    when: When,
    #[command(flatten)]
    client: ClientArgs,
}

pub(crate) async fn run(args: Args) -> Result<()> {
    if args.by_use {
        return by_use(args).await;
    }
    let request = RecallRequest {
        query: args.query.join(" "),
        limit: args.limit,
        as_of: args.when.as_of,
        known_at: args.when.known_at,
        history: args.when.history,
        max_tokens: args.max_tokens.unwrap_or_default(),
        context: args.context,
        min_score: args.min_score,
        explain: args.explain,
        ..args.filters.into()
    };
    let found = reply(args.client.connect().await?.search().recall(request).await)?;
    let max_chars = if args.max_tokens.is_some() { render::WHOLE } else { HIT_CHARS };
    args.format.print(&found, |found| {
        render::entries(found.hits.iter().filter_map(|hit| entry(hit, max_chars)), "Nothing found.")
    })?;
    if !args.format.json {
        found.degraded_reasons().map(warning).for_each(output::note);
        if found.low_confidence && !found.hits.is_empty() {
            output::note("note: nothing matched well; these are only the nearest memories");
        }
        if found.truncated {
            output::note("note: the reply was cut to fit --max-tokens");
        }
    }
    Ok(())
}

async fn by_use(args: Args) -> Result<()> {
    let request = RecallByUseRequest {
        query: args.query.join(" "),
        limit: args.limit,
        ..args.filters.into()
    };
    let found = reply(args.client.connect().await?.search().recall_by_use(request).await)?;
    let entry = |hit: &FusedHit| {
        let remark = format!("score {:.4}  by {}", hit.score, hit.found_by.join(", "));
        Some(render::entry(hit.memory.as_ref()?, &remark, HIT_CHARS))
    };
    args.format.print(&found, |found| {
        render::entries(found.hits.iter().filter_map(entry), "Nothing found.")
    })
}

fn entry(hit: &Hit, max_chars: usize) -> Option<String> {
    let remark = format!("score {:.2}{}", hit.score, if hit.excerpt { "  excerpt" } else { "" });
    let remark = hit
        .conflicts_with
        .iter()
        .fold(remark, |remark, id| format!("{remark}  may conflict with {id}"));
    let reasons =
        hit.explanation.iter().map(|each| format!("{} {:+.2}", each.name, each.contribution));
    let reasons = (!hit.explanation.is_empty()).then(|| format!("    = {}", reasons.format(", ")));
    let itself =
        [render::entry(hit.memory.as_ref()?, &remark, max_chars)].into_iter().chain(reasons);
    let before = hit.before.iter().map(|each| render::entry(each, "before", max_chars));
    let after = hit.after.iter().map(|each| render::entry(each, "after", max_chars));
    Some(before.chain(itself).chain(after).join("\n"))
}

fn warning(degradation: Degradation) -> &'static str {
    match degradation {
        Degradation::Embedder => "warning: only keywords were matched; `scrubjay status` says why",
        Degradation::Index => "warning: the index did not answer; only new memories were searched",
        Degradation::Backlog => "warning: some of your memories are not fully indexed yet",
        Degradation::Graph => "warning: the graph service is down, so new memories are not linked",
        Degradation::Reranker => "warning: the reranker did not answer",
        Degradation::Unspecified => "warning: the search may have missed memories",
    }
}
