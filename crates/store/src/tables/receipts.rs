//! What each `request_id` did, so that a retry does not do it again.

use jiff::Timestamp;
use scrubjay_core::{Digest, MemoryId, Result, UserId};

use crate::{
    Reader, Writer,
    row::Row,
    sql::{Sql, sql},
};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Receipt {
    pub owner: UserId,
    pub request_id: String,
    /// Nothing once the memory is erased, since a hash could confirm a guess at its text.
    pub request_digest: Option<Digest>,
    pub memory_id: MemoryId,
}

impl Reader {
    pub async fn receipts(
        &mut self,
        owner: &UserId,
        request_ids: &[String],
    ) -> Result<Vec<Receipt>> {
        let tenant = &self.tenant;
        let query = |request_ids| {
            sql!(
                "SELECT request_id, request_digest, memory_id FROM receipts \
                 WHERE tenant = ? AND owner = ? AND request_id IN ?",
                tenant,
                owner,
                request_ids,
            )
        };
        let read = |row: &mut Row| {
            let (request_id, request_digest, memory_id) = (row.next()?, row.next()?, row.next()?);
            Ok(Receipt { owner: owner.clone(), request_id, request_digest, memory_id })
        };
        self.session.fetch_by(request_ids, query, read).await
    }
}

impl Writer {
    pub async fn insert_receipts(&mut self, receipts: &[Receipt], now: Timestamp) -> Result<()> {
        let row = |Receipt { owner, request_id, request_digest, memory_id }: &Receipt| {
            sql!(
                "(?, ?, ?, ?, ?, ?)",
                &self.tenant,
                owner,
                request_id,
                *request_digest,
                memory_id,
                now
            )
        };
        let rows: Vec<Sql> = receipts.iter().map(row).collect();
        let statement = |rows| {
            sql!(
                "INSERT INTO receipts (tenant, owner, request_id, request_digest, memory_id, recorded_at) \
                 VALUES ?",
                rows,
            )
        };
        self.session.insert(rows, statement).await
    }

    pub async fn delete_receipts_before(&mut self, cutoff: Timestamp) -> Result<()> {
        let statement =
            sql!("DELETE FROM receipts WHERE tenant = ? AND recorded_at < ?", &self.tenant, cutoff);
        self.session.execute(statement).await.map(drop)
    }

    pub(super) async fn blank_receipts(&mut self, erased: &[MemoryId]) -> Result<()> {
        let tenant = self.tenant.clone();
        let statement = |ids| {
            sql!(
                "UPDATE receipts SET request_digest = NULL WHERE tenant = ? AND memory_id IN ?",
                &tenant,
                ids
            )
        };
        self.session.execute_by(erased, statement).await
    }
}
