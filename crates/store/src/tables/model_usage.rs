//! How many language model tokens each tenant has used, by the day.

use jiff::{Timestamp, civil::Date};
use scrubjay_core::Result;

use crate::{Reader, Writer, row::Row, sql::sql};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct DailyUsage {
    pub day: Date,
    pub tokens: u32,
    pub calls: u32,
    /// Held for calls under way.
    pub reserved: u32,
    pub reserved_until: Timestamp,
}

impl Reader {
    /// The last days up to `day` that have any use, newest first.
    pub async fn model_usage(&mut self, day: Date, limit: usize) -> Result<Vec<DailyUsage>> {
        let query = sql!(
            "SELECT day, tokens, calls, reserved, reserved_until FROM model_usage \
             WHERE tenant = ? AND day <= ? ORDER BY day DESC LIMIT ?",
            &self.tenant,
            day,
            limit,
        );
        let read = |row: &mut Row| {
            let (day, tokens, calls) = (row.next()?, row.next()?, row.next()?);
            Ok(DailyUsage {
                day,
                tokens,
                calls,
                reserved: row.next()?,
                reserved_until: row.next()?,
            })
        };
        self.session.fetch(query, read).await
    }
}

impl Writer {
    pub async fn save_model_usage(&mut self, usage: &DailyUsage) -> Result<()> {
        let DailyUsage { day, tokens, calls, reserved, reserved_until } = *usage;
        let statement = sql!(
            "INSERT INTO model_usage (tenant, day, tokens, calls, reserved, reserved_until) \
             VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (tenant, day) DO UPDATE \
             SET tokens = excluded.tokens, calls = excluded.calls, reserved = excluded.reserved, \
                reserved_until = excluded.reserved_until",
            &self.tenant,
            day,
            tokens,
            calls,
            reserved,
            reserved_until,
        );
        self.session.execute(statement).await.map(drop)
    }
}
