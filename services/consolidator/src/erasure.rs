//! An erasure: ingest deletes the rows, search clears the index and the files, and this makes the
//! receipt from their checks.

use std::sync::Arc;

use scrubjay_core::{Principal, Result, time};
use scrubjay_proto::{
    convert::{self, timestamp},
    internal::{EraseRowsRequest, EraseRowsResponse, ScrubRequest},
    reply,
    v1::{CreateErasureRequest, Erasure},
};
use scrubjay_runtime::blocking;

use crate::Consolidator;

/// Counts the copies of the database that the server keeps. It blocks on files.
pub type BackupCount = Arc<dyn Fn() -> Result<usize> + Send + Sync>;

impl Consolidator {
    pub(crate) async fn erase(
        &self,
        caller: Principal,
        request: CreateErasureRequest,
    ) -> Result<Erasure> {
        let (clients, is_memory) = (self.peers.acting_as(caller), !request.memory_id.is_empty());
        let rows =
            clients.row_erasure().erase_rows(EraseRowsRequest { erasure: Some(request) }).await;
        let EraseRowsResponse { subject, tables } = reply(rows)?;
        let scrubbed = reply(clients.scrubbing().scrub(ScrubRequest {}).await)?;
        let count_backups = self.count_backups.clone();
        let backups = blocking(move || count_backups()).await??;

        let receipt = Erasure {
            subject,
            complete: scrubbed.index_entries_left == 0 && tables.iter().all(|rows| rows.left == 0),
            checked_at: Some(timestamp(time::now())),
            tables,
            index_entries_left: scrubbed.index_entries_left,
            database_rewritten: scrubbed.database_rewritten,
            index_rewritten: scrubbed.index_rewritten,
            backups: convert::count(backups),
            still_held: Vec::new(),
        };
        Ok(Erasure { still_held: still_held(&receipt, is_memory), ..receipt })
    }
}

fn still_held(receipt: &Erasure, is_memory: bool) -> Vec<String> {
    let notes = [
        (
            receipt.backups > 0,
            "The server's backups hold what they held, until they are pruned or removed.",
        ),
        (
            !receipt.database_rewritten,
            "PostgreSQL holds the deleted rows until their space is used again, and in its \
             write-ahead log, replicas and backups.",
        ),
        (
            !receipt.index_rewritten,
            "Qdrant holds vectors and hashes of words in its log and segments until it optimises \
             them, and in its snapshots.",
        ),
        (
            is_memory,
            "Other memories stay, such as the messages that it was drawn from, or facts drawn from it.",
        ),
        (
            !is_memory,
            "Records of tokens stay without their names, and so does a suspension or a cap on a role.",
        ),
        (true, "The audit log and the server's log hold names and ids, and no text."),
        (
            true,
            "Backups kept elsewhere, exports, synced folders and model providers are out of reach.",
        ),
    ];
    notes.into_iter().filter(|&(applies, _)| applies).map(|(_, note)| note.to_owned()).collect()
}
