//! `scrubjay import`.

mod besides;
mod report;
mod topics;
mod upload;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use indicatif::{ProgressBar, ProgressStyle};
use scrubjay_core::{Error, ProjectId};
use scrubjay_import::{DateOrder, Encoding, FORMATS, Options, Source, topic_folders};
use tokio::{sync::mpsc, task};

use self::{report::Report, upload::Upload};
use super::fields::label;
use crate::{
    connection::ClientArgs,
    input,
    output::{self, Format},
    topics::Place,
};

/// How far reading may run ahead of the server.
const ROWS_AHEAD: usize = 256;
const PROGRESS: &str = "{wide_bar} {human_pos}/{human_len} rows, {eta} left";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The file, a backup's folder, a folder of topic files or a notes vault
    path: PathBuf,
    /// What it is [default: told from its content]
    #[arg(long = "format", value_name = "FORMAT", value_parser = source_format())]
    source_format: Option<&'static scrubjay_import::Format>,
    /// Check every row and say what would be added, but change nothing
    #[arg(long)]
    dry_run: bool,
    /// Put every memory in this project
    #[arg(long, short)]
    project: Option<ProjectId>,
    /// Let everyone in your tenant read them
    #[arg(long)]
    shared: bool,
    /// Add this label to every memory; repeat for several
    #[arg(long = "tag", short, value_name = "TAG", value_parser = label())]
    tags: Vec<String>,
    /// How to read a date such as 03/04/2026 [default: told from its column]
    #[arg(long, value_name = "ORDER", value_parser = date_order())]
    date_order: Option<DateOrder>,
    /// Such as windows-1250 or shift_jis [default: told from its content]
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    encoding: Option<&'static Encoding>,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    client: ClientArgs,
}

pub(crate) async fn run(args: Args) -> Result<()> {
    let folders = topic_folders(&args.path);
    let report = match folders.is_empty() || args.source_format.is_some() {
        true => send_rows(args).await?,
        false => {
            let flags =
                "--shared and --tag are not for topics: --project shares them with a project";
            ensure!(!args.shared && args.tags.is_empty(), input::invalid(flags));
            let report = Report::new("markdown", args.dry_run, args.format, ProgressBar::hidden());
            let (clients, source) = (args.client.connect().await?, Place::named(&args.path)?);
            topics::send(clients, source, folders, args.project, report).await?
        }
    };
    let refused = report.print()?;
    ensure!(refused == 0, input::invalid(format!("rows that could not be taken: {refused}")));
    Ok(())
}

async fn send_rows(args: Args) -> Result<Report> {
    let Args { path, source_format, project, shared, tags, date_order, encoding, .. } = args;
    let options = Options { format: source_format, encoding, date_order, project, shared, tags };
    let clients = args.client.connect().await?;
    let mut source = task::spawn_blocking(|| Source::open(path, options)).await??;
    source.warnings.iter().for_each(|warning| output::note(format_args!("warning: {warning}")));

    let progress =
        ProgressBar::new(source.rows).with_style(ProgressStyle::with_template(PROGRESS)?);
    let mut report = Report::new(source.format.name, args.dry_run, args.format, progress);
    besides::send(&clients, std::mem::take(&mut source.besides), &mut report).await?;
    let mut upload = Upload::new(clients, report);
    let (sender, mut rows) = mpsc::channel(ROWS_AHEAD);
    let reading = task::spawn_blocking(move || {
        source.read(|row| sender.blocking_send(row).map_err(Error::internal))
    });
    while let Some(row) = rows.recv().await {
        upload.add(row).await?;
    }
    reading.await??;

    upload.finish().await
}

fn source_format() -> impl TypedValueParser<Value = &'static scrubjay_import::Format> {
    PossibleValuesParser::new(FORMATS.iter().map(|format| format.name))
        .try_map(|name| FORMATS.iter().find(|format| format.name == name).ok_or("it is unknown"))
}

fn date_order() -> impl TypedValueParser<Value = DateOrder> {
    PossibleValuesParser::new(["day-first", "month-first"])
        .map(|name| if name == "day-first" { DateOrder::DayFirst } else { DateOrder::MonthFirst })
}

fn encoding(name: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(name.as_bytes()).ok_or("no encoding has that name")
}
