//! Sends rows to the server in batches.

use std::{collections::HashSet, mem};

use anyhow::{Context as _, Result};
use itertools::Itertools as _;
use scrubjay_core::{Error, ErrorKind, limits};
use scrubjay_import::Row;
use scrubjay_proto::{
    reply,
    v1::{ImportMemoriesRequest, ImportResult, ImportRow, import_row::Item},
};
use scrubjay_runtime::Clients;

use super::report::Report;
use crate::output::note_redactions;

/// A batch holds the tenant's one writer, so it is kept short.
const BATCH_ROWS: usize = 250;
const BATCH_BYTES: usize = 512 << 10;

pub(super) struct Upload {
    clients: Clients,
    report: Report,
    batch: Vec<Row>,
    bytes: usize,
    /// In a dry run, the former ids of the memories that would be stored by now.
    assumed: HashSet<String>,
}

impl Upload {
    pub(super) fn new(clients: Clients, report: Report) -> Self {
        Self { clients, report, batch: Vec::new(), bytes: 0, assumed: HashSet::new() }
    }

    pub(super) async fn add(&mut self, mut row: Row) -> Result<()> {
        let mut bytes = row.item.as_ref().map_or(0, Item::encoded_len);
        if let Err(error) = limits::check("the row", bytes, limits::REQUEST_BYTES / 2, "bytes") {
            (row.item, bytes) = (Err(error), 0);
        }
        if self.batch.len() == BATCH_ROWS || self.bytes + bytes > BATCH_BYTES {
            self.send().await?;
        }
        self.batch.push(row);
        self.bytes += bytes;
        Ok(())
    }

    pub(super) async fn finish(mut self) -> Result<Report> {
        self.send().await?;
        Ok(self.report)
    }

    async fn send(&mut self) -> Result<()> {
        let batch = mem::take(&mut self.batch);
        self.bytes = 0;
        let mut pieces = vec![&batch[..]];
        while let Some(rows) = pieces.pop() {
            let Err(error) = self.offer(rows).await else { continue };
            let is_past_limit = |cause: &&Error| {
                matches!(cause.kind, ErrorKind::InvalidArgument | ErrorKind::TooLarge)
            };
            // A row that is far past a limit fails its whole call, so it has to be singled out.
            match (error.downcast_ref().filter(is_past_limit), rows) {
                (Some(cause), [row]) => self.report.refuse(&row.place, &cause.message),
                (Some(_), _) => pieces.extend(rows.chunks(rows.len().div_ceil(2)).rev()),
                (None, _) => {
                    let advice = "the import stopped, and running it again takes the rest";
                    return Err(error.context(advice));
                }
            }
        }
        Ok(())
    }

    async fn offer(&mut self, rows: &[Row]) -> Result<()> {
        let items = rows.iter().filter_map(|row| row.item.as_ref().ok());
        let assumed = items.clone().flat_map(former_ids).filter(|&id| self.assumed.contains(id));
        let request = ImportMemoriesRequest {
            assumed_ids: assumed.unique().cloned().collect(),
            rows: items.map(|item| ImportRow { item: Some(item.clone()) }).collect(),
            dry_run: self.report.dry_run,
        };
        let mut outcomes = match request.rows.is_empty() {
            true => Vec::new(),
            false => {
                let imported = reply(self.clients.ingest().import_memories(request).await)?;
                note_redactions(&imported.redactions);
                imported.outcomes
            }
        }
        .into_iter();
        for Row { place, item } in rows {
            let item = match item {
                Ok(item) => item,
                Err(error) => {
                    self.report.refuse(place, &error.message);
                    continue;
                }
            };
            let outcome = outcomes.next().context("the server did not answer for every row")?;
            match outcome.result() {
                ImportResult::Added => self.report.add(item),
                ImportResult::Present => self.report.skip(),
                _ => self.report.refuse(place, &outcome.cause),
            }
            if self.report.dry_run && outcome.result() == ImportResult::Added {
                self.assumed.extend(former_ids(item).into_iter().cloned());
            }
        }
        Ok(())
    }
}

/// The memories that an item is, or needs.
fn former_ids(item: &Item) -> Vec<&String> {
    match item {
        Item::Memory(imported) => {
            let sources = imported.memory.iter().filter_map(|memory| memory.source.as_ref());
            sources.map(|source| &source.former_id).collect()
        }
        Item::Link(link) => vec![&link.source_id, &link.target_id],
        Item::Action(_) | Item::Setting(_) => Vec::new(),
    }
}
