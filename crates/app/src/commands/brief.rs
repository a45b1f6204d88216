//! `scrubjay brief`.

use anyhow::Result;
use jiff::civil::Date;
use scrubjay_core::ProjectId;
use scrubjay_proto::{
    reply,
    v1::{Briefing, GetBriefingRequest, Memory},
};

use super::fields::or_empty;
use crate::{connection::ClientArgs, output::Format, render};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A day such as 2026-05-01 [default: today]
    date: Option<Date>,
    /// Only this project and memories with none
    #[arg(long, short)]
    project: Option<ProjectId>,
    /// The zone in which the day begins and ends, such as Europe/Tallinn [default: yours]
    #[arg(long, value_name = "ZONE")]
    time_zone: Option<String>,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    client: ClientArgs,
}

pub(crate) async fn run(Args { date, project, time_zone, format, client }: Args) -> Result<()> {
    let request = GetBriefingRequest {
        date: or_empty(date),
        project: or_empty(project),
        time_zone: or_empty(time_zone),
        ..GetBriefingRequest::default()
    };
    format.print(&reply(client.connect().await?.search().get_briefing(request).await)?, describe)
}

fn describe(briefing: &Briefing) -> String {
    let Briefing {
        date,
        time_zone,
        decisions,
        commitments,
        meetings,
        insights,
        reflections,
        truncated,
    } = briefing;
    let section = |(heading, memories): (&str, &Vec<Memory>)| {
        (!memories.is_empty()).then(|| format!("{heading}\n\n{}", render::openings(memories, "")))
    };
    let sections = [
        ("Decisions", decisions),
        ("Commitments", commitments),
        ("Meetings", meetings),
        ("Insights", insights),
        ("Reflections", reflections),
    ];
    let rest = truncated.then(|| "There are more: see `scrubjay list`.".to_owned());
    let sections = render::entries(
        sections.into_iter().filter_map(section).chain(rest),
        "Nothing happened, and nothing is open.",
    );
    format!("{date} ({time_zone})\n\n{sections}")
}
