//! `scrubjay stats` and `scrubjay health`.

use anyhow::Result;
use itertools::Itertools as _;
use scrubjay_proto::{
    reply,
    v1::{Finding, GetStatisticsRequest, Statistics, TypeStatistics},
};

use crate::{connection::ClientArgs, output::Format, render};

/// How many memories of each finding are shown in words.
const SHOWN: usize = 5;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    client: ClientArgs,
}

pub(crate) async fn run(args: Args) -> Result<()> {
    args.print(counts).await
}

pub(crate) async fn health(args: Args) -> Result<()> {
    args.print(findings).await
}

impl Args {
    async fn print(self, describe: fn(&Statistics) -> String) -> Result<()> {
        let report =
            self.client.connect().await?.search().get_statistics(GetStatisticsRequest {}).await;
        self.format.print(&reply(report)?, describe)
    }
}

fn counts(report: &Statistics) -> String {
    let of_type = |each: &TypeStatistics| {
        let mean =
            (each.active > 0).then(|| format!(", retrievability {:.2}", each.retrievability));
        format!("{} active, {} archived{}", each.active, each.archived, mean.unwrap_or_default())
    };
    let tags = report.top_tags.iter().map(|each| format!("#{} {}", each.tag, each.count));
    let last_run = report.last_run.as_ref().and_then(|run| render::day(run.started_at));
    let mut rows =
        Vec::from_iter(report.types.iter().map(|each| (each.memory_type.as_str(), of_type(each))));
    rows.extend([
        ("fading", report.fading.to_string()),
        ("forgotten", report.forgotten.to_string()),
        ("size", format!("{:.0} KB", report.bytes / 1e3)),
        ("tags", format!("{}  {}", report.tags, tags.format("  "))),
        ("last run", last_run.unwrap_or_else(|| "never".to_owned())),
    ]);
    render::table(&rows)
}

fn findings(report: &Statistics) -> String {
    let section = |(heading, finding): (&str, &Option<Finding>)| {
        let Finding { count, memories } = finding.as_ref().filter(|finding| finding.count > 0)?;
        let shown = render::openings(&memories[..memories.len().min(SHOWN)], "");
        Some(format!("{heading}: {}\n\n{shown}", render::memory_count(*count)))
    };
    let findings = [
        ("At risk of being archived", &report.at_risk),
        ("With no tag", &report.untagged),
        ("With no link", &report.unlinked),
    ];
    render::entries(findings.into_iter().filter_map(section), "Nothing needs attention.")
}
