//! What an import tells its user.

use anyhow::Result;
use indicatif::ProgressBar;
use itertools::Itertools as _;
use scrubjay_core::text::preview;
use scrubjay_import::Place;
use scrubjay_proto::v1::import_row::Item;
use serde::Serialize;

use crate::output::{self, Format};

const PREVIEWED: usize = 5;
const PREVIEW_CHARS: usize = 100;

#[derive(Serialize)]
pub(super) struct Report {
    format: &'static str,
    pub(super) dry_run: bool,
    pub(super) added: Added,
    already_present: usize,
    refused: Vec<Refusal>,
    /// In a dry run, how the first new memories begin.
    preview: Vec<String>,
    #[serde(skip)]
    output: Format,
    #[serde(skip)]
    progress: ProgressBar,
}

#[derive(Default, Serialize)]
pub(super) struct Added {
    memories: usize,
    links: usize,
    log_entries: usize,
    settings: usize,
    #[serde(skip_serializing_if = "is_zero")]
    pub(super) knowledge_bases: usize,
    #[serde(skip_serializing_if = "is_zero")]
    pub(super) tasks: usize,
    #[serde(skip_serializing_if = "is_zero")]
    pub(super) topics: usize,
    /// Those that had lines written by hand.
    #[serde(skip_serializing_if = "is_zero")]
    pub(super) indexes: usize,
}

#[derive(Serialize)]
struct Refusal {
    file: String,
    line: u64,
    cause: String,
}

impl Report {
    pub(super) fn new(
        format: &'static str,
        dry_run: bool,
        output: Format,
        progress: ProgressBar,
    ) -> Self {
        let (added, refused, preview) = Default::default();
        Self { format, dry_run, added, already_present: 0, refused, preview, output, progress }
    }

    pub(super) fn add(&mut self, item: &Item) {
        self.progress.inc(1);
        match item {
            Item::Memory(imported) => {
                self.added.memories += 1;
                let shown = imported
                    .memory
                    .iter()
                    .filter(|_| self.dry_run && self.added.memories <= PREVIEWED);
                let opening =
                    |text: &str| preview(&text.split_whitespace().join(" "), PREVIEW_CHARS);
                self.preview.extend(shown.map(|memory| opening(&memory.content)));
            }
            Item::Link(_) => self.added.links += 1,
            Item::Action(_) => self.added.log_entries += 1,
            Item::Setting(_) => self.added.settings += 1,
        }
    }

    pub(super) fn skip(&mut self) {
        self.progress.inc(1);
        self.already_present += 1;
    }

    pub(super) fn refuse(&mut self, place: &Place, cause: &str) {
        self.progress.inc(1);
        if !self.output.json {
            self.progress.suspend(|| output::note(format_args!("{place}: {cause}")));
        }
        let file = place.file.display().to_string();
        self.refused.push(Refusal { file, line: place.line, cause: cause.to_owned() });
    }

    /// Returns how many rows were refused.
    pub(super) fn print(self) -> Result<usize> {
        self.progress.finish_and_clear();
        match self.output.json {
            true => output::json(&serde_json::to_string(&self)?)?,
            false => output::text(self.describe())?,
        }
        Ok(self.refused.len())
    }

    fn describe(&self) -> String {
        let Added {
            memories,
            links,
            log_entries,
            settings,
            knowledge_bases,
            tasks,
            topics,
            indexes,
        } = self.added;
        let counts = [
            (memories, "memory", "memories"),
            (links, "link", "links"),
            (log_entries, "log entry", "log entries"),
            (settings, "setting", "settings"),
            (knowledge_bases, "knowledge base", "knowledge bases"),
            (tasks, "task", "tasks"),
            (topics, "topic", "topics"),
            (indexes, "index", "indexes"),
        ];
        let added = counts
            .into_iter()
            .filter(|&(count, one, _)| count > 0 || (one == "memory" && topics + indexes == 0))
            .map(|(count, one, many)| format!("{count} {}", if count == 1 { one } else { many }))
            .join(", ");
        let summary = format!(
            "{} {added} (read as {}). Already there: {}. Refused: {}.",
            if self.dry_run { "Would add" } else { "Added" },
            self.format,
            self.already_present,
            self.refused.len(),
        );
        [&summary].into_iter().chain(&self.preview).join("\n  ")
    }
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}
