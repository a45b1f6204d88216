//! `scrubjay config`.

use anyhow::Result;
use scrubjay_core::lifecycle::Settings;
use scrubjay_proto::{
    reply,
    v1::{GetLifecycleRequest, UpdateLifecycleRequest},
};

use super::fields::{label, or_empty};
use crate::{connection::ClientArgs, output::Format, render};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A dotted key, such as decay.growth_factor, or a group of them [default: all]
    #[arg(value_parser = label())]
    key: Option<String>,
    /// Its new value, as JSON
    #[arg(value_parser = label())]
    value: Option<String>,
    /// Go back to the server's value
    #[arg(long, requires = "key", conflicts_with = "value")]
    reset: bool,
    /// Whether every private fact in the tenant fades; admins only
    #[arg(long, value_name = "BOOL", conflicts_with = "key")]
    fade_facts: Option<bool>,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    client: ClientArgs,
}

pub(crate) async fn run(
    Args { key, value, reset, fade_facts, format, client }: Args,
) -> Result<()> {
    let (mut ingest, key) = (client.connect().await?.ingest(), or_empty(key));
    let mut lifecycle = reply(if value.is_some() || reset || fade_facts.is_some() {
        ingest
            .update_lifecycle(UpdateLifecycleRequest {
                key: key.clone(),
                value: or_empty(value),
                fade_facts,
            })
            .await
    } else {
        ingest.get_lifecycle(GetLifecycleRequest {}).await
    })?;
    if !key.is_empty() {
        let wanted = Settings::leaves(&key, Settings::default().get(&key)?);
        lifecycle.settings.retain(|name, _| wanted.contains_key(name));
    }
    format.print(&lifecycle, |lifecycle| {
        let row = |(name, value): (&String, &String)| {
            let remark = if lifecycle.changed.contains(name) { "  (yours)" } else { "" };
            (name.clone(), format!("{value}{remark}"))
        };
        let policy =
            key.is_empty().then(|| ("--fade-facts".to_owned(), lifecycle.fade_facts.to_string()));
        render::table(&Vec::from_iter(lifecycle.settings.iter().map(row).chain(policy)))
    })
}
