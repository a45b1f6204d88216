//! `scrubjay activity`.

use anyhow::Result;
use itertools::Itertools as _;
use prost_types::Timestamp;
use scrubjay_core::{ProjectId, text::preview, time};
use scrubjay_proto::{
    convert, reply,
    v1::{
        ActivitySettings, DenyRules, Event, GetActivitySettingsRequest, ListEventsRequest,
        PruneEventsRequest, UpdateActivitySettingsRequest,
    },
};

use super::{
    fields::{label, or_empty, timestamp},
    pages::{Paging, pages},
};
use crate::{connection::ClientArgs, output::Format, render};

pages!(ListEventsResponse.events);

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List your events of the last 48 hours, newest first
    List(List),
    /// Erase your events now. What was drawn from them stays
    Prune(Prune),
    /// Show or change your time zone and deny rules
    Settings(Settings),
}

#[derive(clap::Args)]
struct List {
    /// Only this project
    #[arg(long, short)]
    project: Option<ProjectId>,
    /// Only events with all of these words
    #[arg(long, value_name = "WORDS", value_parser = label())]
    search: Option<String>,
    #[command(flatten)]
    paging: Paging,
    #[command(flatten)]
    client: ClientArgs,
}

#[derive(clap::Args)]
struct Prune {
    /// Only this project
    #[arg(long, short)]
    project: Option<ProjectId>,
    /// Only what happened before this time [default: now]
    #[arg(long, value_name = "TIME", value_parser = timestamp)]
    before: Option<Timestamp>,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    client: ClientArgs,
}

#[derive(clap::Args)]
struct Settings {
    /// The zone that your days follow, such as Europe/Tallinn, or "" for the server's
    #[arg(long, value_name = "ZONE")]
    time_zone: Option<String>,
    /// The full new list of your denied applications; repeat for several, or give "" for none
    #[arg(long = "deny-app", value_name = "NAME")]
    apps: Option<Vec<String>>,
    /// The same for words of window titles
    #[arg(long = "deny-title", value_name = "WORDS")]
    titles: Option<Vec<String>>,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    client: ClientArgs,
}

pub(crate) async fn run(Args { command }: Args) -> Result<()> {
    match command {
        Command::List(args) => list(args).await,
        Command::Prune(args) => prune(args).await,
        Command::Settings(args) => settings(args).await,
    }
}

async fn list(List { project, search, paging, client }: List) -> Result<()> {
    let mut activity = client.connect().await?.activity();
    let request = ListEventsRequest {
        project: project.map(|project| project.to_string()),
        text: or_empty(search),
        ..ListEventsRequest::default()
    };
    let fetch = async |page_size, page_token| {
        let request = ListEventsRequest { page_size, page_token, ..request.clone() };
        activity.list_events(request).await
    };
    paging.print(fetch, |page| render::lines(&page.events, line, "No events.")).await
}

async fn prune(Prune { project, before, format, client }: Prune) -> Result<()> {
    let request = PruneEventsRequest {
        before: before.or(Some(convert::timestamp(time::now()))),
        project: project.map(|project| project.to_string()),
    };
    let pruned = reply(client.connect().await?.activity().prune_events(request).await)?;
    format.print(&pruned, |pruned| format!("Events erased: {}", pruned.count))
}

async fn settings(Settings { time_zone, apps, titles, format, client }: Settings) -> Result<()> {
    let mut activity = client.connect().await?.activity();
    let mut settings = reply(activity.get_activity_settings(GetActivitySettingsRequest {}).await)?;
    if time_zone.is_some() || apps.is_some() || titles.is_some() {
        let old = settings.own_rules.unwrap_or_default();
        let filled = |given: Vec<String>| {
            given.into_iter().filter(|entry| !entry.trim().is_empty()).collect()
        };
        let own_rules = Some(DenyRules {
            apps: apps.map_or(old.apps, filled),
            titles: titles.map_or(old.titles, filled),
        });
        settings = reply(
            activity
                .update_activity_settings(UpdateActivitySettingsRequest { time_zone, own_rules })
                .await,
        )?;
    }
    format.print(&settings, describe)
}

fn line(Event { occurred_at, app, window, text, .. }: &Event) -> String {
    let parts = [&or_empty(*occurred_at), app, window, &preview(text, render::OPENING_CHARS)];
    parts.into_iter().filter(|part| !part.is_empty()).join("  ").replace('\n', "\\n")
}

fn describe(settings: &ActivitySettings) -> String {
    let [own, server] = [&settings.own_rules, &settings.server_rules]
        .map(|rules| rules.clone().unwrap_or_default());
    let listed = |entries: Vec<String>| {
        if entries.is_empty() { "none".to_owned() } else { entries.join(", ") }
    };
    let screenshots = if settings.model_reads_screenshots {
        "hashed, and shown to the model"
    } else {
        "only hashed"
    };
    render::table(&[
        ("time zone", settings.time_zone.clone()),
        ("screenshots", screenshots.to_owned()),
        ("your denied apps", listed(own.apps)),
        ("your denied titles", listed(own.titles)),
        ("the server's denied apps", listed(server.apps)),
        ("the server's denied titles", listed(server.titles)),
    ])
}
