//! Percentiles of measured times.

use std::time::Duration;

use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub(crate) struct Latency {
    pub(crate) p50_ms: f64,
    pub(crate) p95_ms: f64,
    pub(crate) p99_ms: f64,
}

impl Latency {
    /// By nearest rank, so each figure is a time that was measured.
    pub(crate) fn of(mut times: Vec<Duration>) -> Option<Self> {
        times.sort_unstable();
        let percentile = |percent: usize| {
            let rank = (times.len() * percent).div_ceil(100);
            Some(times[rank.checked_sub(1)?].as_micros() as f64 / 1e3)
        };
        Some(Self { p50_ms: percentile(50)?, p95_ms: percentile(95)?, p99_ms: percentile(99)? })
    }
}

#[cfg(test)]
mod tests {
    use super::{Duration, Latency};

    #[test]
    fn percentiles_are_by_nearest_rank() {
        let of = |count| Latency::of((1..=count).rev().map(Duration::from_millis).collect());
        assert_eq!(of(200), Some(Latency { p50_ms: 100.0, p95_ms: 190.0, p99_ms: 198.0 }));
        assert_eq!(of(3), Some(Latency { p50_ms: 2.0, p95_ms: 3.0, p99_ms: 3.0 }));
        assert_eq!(of(0), None);
    }
}
