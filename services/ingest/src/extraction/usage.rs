//! Showing a tenant its use of the language model.

use scrubjay_core::{Principal, Result, time};
use scrubjay_proto::{
    convert,
    v1::{self, GetUsageRequest, Usage},
};
use scrubjay_store::DailyUsage;

use super::budget::today;
use crate::Ingest;

const DAYS_SHOWN: usize = 31;

impl Ingest {
    pub(crate) async fn usage(&self, caller: Principal, _: GetUsageRequest) -> Result<Usage> {
        let today = today(time::now());
        let days = self.store.read(&caller.tenant).await?.model_usage(today, DAYS_SHOWN).await?;
        let to_wire = |usage: &DailyUsage| v1::DailyUsage {
            day: usage.day.to_string(),
            tokens: convert::count(usage.tokens),
            calls: convert::count(usage.calls),
        };
        let extractor = self.extractor.as_ref();
        Ok(Usage {
            model: extractor.map(|extractor| extractor.model.name().to_owned()).unwrap_or_default(),
            daily_budget: extractor
                .and_then(|extractor| extractor.daily_tokens)
                .map_or(0, convert::count),
            tokens_today: days
                .first()
                .filter(|usage| usage.day == today)
                .map_or(0, |usage| convert::count(usage.tokens)),
            days: days.iter().map(to_wire).collect(),
        })
    }
}
