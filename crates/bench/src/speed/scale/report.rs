//! What a run at scale measured, as JSON or as a table.

use std::fmt;

use serde::Serialize;

use super::fill::Recipe;
use crate::{
    latency::Latency,
    resident::Resident,
    speed::rate::{CLIENTS, Rate},
};

#[derive(Debug, Serialize)]
pub struct Report {
    pub(super) store: Recipe,
    pub(super) timings: Vec<Timing>,
    pub(super) exploring: Exploring,
    pub(super) exact_top_ten: Agreement,
    pub(super) recalls: Rate,
    pub(super) restart: Restart,
    pub(super) resident: Residents,
}

/// One kind of query.
#[derive(Debug, Serialize)]
pub(super) struct Timing {
    pub(super) queries: &'static str,
    pub(super) count: usize,
    /// Shows whether a recall was fast for finding nothing.
    pub(super) mean_hits: f64,
    pub(super) recall: Latency,
    pub(super) floor: Latency,
    pub(super) p50_over_floor: f64,
    pub(super) p99_over_p50: f64,
}

/// Two hops from an entity that a tenth of the memories mention.
#[derive(Debug, Serialize)]
pub(super) struct Exploring {
    pub(super) neighbours: usize,
    pub(super) explore: Latency,
    pub(super) p50_over_recall: f64,
}

/// The share of the exact top ten that the server finds.
#[derive(Debug, Serialize)]
pub(super) struct Agreement {
    pub(super) large_user: f64,
    pub(super) small_user: f64,
}

/// From launching the server to its first recall that is not degraded.
#[derive(Debug, Serialize)]
pub(super) struct Restart {
    pub(super) loaded_ms: f64,
    pub(super) empty_ms: f64,
    pub(super) over_empty: f64,
}

#[derive(Debug, Serialize)]
pub(super) struct Residents {
    /// On an empty store, after one recall.
    pub(super) idle: Option<Resident>,
    /// After the first start on the store, which builds the index unless it was kept.
    pub(super) indexed: Option<Resident>,
    /// After a restart and all the recalls.
    pub(super) loaded: Option<Resident>,
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            out,
            "queries           count  hits   p50 ms   p99 ms  floor ms  p50/floor  p99/p50"
        )?;
        self.timings.iter().try_for_each(|timing| writeln!(out, "{timing}"))?;

        let Recipe { memories, small_user_memories: small, embedded, synthetic, model } =
            &self.store;
        write!(out, "\nstore     {memories} memories of the large user, {small} of the small")?;
        write!(out, "\nvectors   {embedded} by {model}, {synthetic} synthetic")?;
        let Agreement { large_user: large, small_user: small } = self.exact_top_ten;
        let [large, small] = [large, small].map(|share| share * 100.0);
        write!(out, "\ntop ten   {large:.1}% exact for the large user, {small:.1}% for the small")?;
        write!(out, "\nrecalls   {}, with {CLIENTS} clients", self.recalls)?;
        let Exploring { neighbours, explore: Latency { p50_ms, .. }, p50_over_recall: ratio } =
            self.exploring;
        write!(
            out,
            "\nexplore   p50 {p50_ms:.2} ms for {neighbours} neighbours, {ratio:.2} times a recall"
        )?;
        let Restart { loaded_ms, empty_ms, over_empty } = self.restart;
        write!(
            out,
            "\nrestart   {loaded_ms:.0} ms, {over_empty:.2} times an empty store's {empty_ms:.0} ms"
        )?;
        let Residents { idle, indexed, loaded } = self.resident;
        for (name, resident) in [("idle", idle), ("indexed", indexed), ("loaded", loaded)] {
            if let Some(Resident { now_mb, peak_mb }) = resident {
                write!(out, "\n{name:<10}{now_mb:.0} MB resident, at most {peak_mb:.0} MB")?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Timing {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { queries, count, mean_hits, recall, floor, p50_over_floor, p99_over_p50 } = self;
        write!(out, "{queries:<17}{count:>6}{mean_hits:>6.1}")?;
        write!(out, "{:>9.2}{:>9.2}{:>10.2}", recall.p50_ms, recall.p99_ms, floor.p50_ms)?;
        write!(out, "{p50_over_floor:>11.2}{p99_over_p50:>9.2}")
    }
}
