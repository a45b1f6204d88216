//! The counts in an erasure's receipt.

use std::collections::BTreeMap;

use scrubjay_proto::{convert, v1::ErasedRows};

/// For each table, the rows that were erased and those that were left.
#[derive(Default)]
pub(super) struct Ledger(BTreeMap<&'static str, (usize, usize)>);

impl Ledger {
    pub(super) fn erased(&mut self, counts: impl IntoIterator<Item = (&'static str, usize)>) {
        counts.into_iter().for_each(|(table, count)| self.0.entry(table).or_default().0 += count);
    }

    pub(super) fn left(&mut self, counts: impl IntoIterator<Item = (&'static str, usize)>) {
        counts.into_iter().for_each(|(table, count)| self.0.entry(table).or_default().1 += count);
    }
}

impl From<Ledger> for Vec<ErasedRows> {
    fn from(ledger: Ledger) -> Self {
        let line = |(table, (erased, left)): (&str, _)| ErasedRows {
            table: table.to_owned(),
            erased: convert::count(erased),
            left: convert::count(left),
        };
        ledger.0.into_iter().map(line).collect()
    }
}
