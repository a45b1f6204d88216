//! The flags that limit what users and tenants may do.

use std::{num::NonZeroU32, time::Duration};

use bytesize::ByteSize;
use scrubjay_core::access::Quotas;
use scrubjay_gateway::RateLimits;

#[derive(clap::Args)]
#[group(id = "access")]
#[command(next_help_heading = "Limits")]
pub(super) struct Args {
    /// How many requests a minute each user may make of each gateway [default: any number]
    #[arg(long, env = "SCRUBJAY_USER_RATE", value_name = "N")]
    user_rate: Option<NonZeroU32>,
    /// The same for each tenant
    #[arg(long, env = "SCRUBJAY_TENANT_RATE", value_name = "N")]
    tenant_rate: Option<NonZeroU32>,
    /// How much each user may store, such as `500MB` [default: any amount]
    #[arg(long, env = "SCRUBJAY_USER_QUOTA", value_name = "SIZE", value_parser = size)]
    user_quota: Option<usize>,
    /// The same for each tenant
    #[arg(long, env = "SCRUBJAY_TENANT_QUOTA", value_name = "SIZE", value_parser = size)]
    tenant_quota: Option<usize>,
    /// How many days the audit log is kept
    #[arg(long, env = "SCRUBJAY_AUDIT_DAYS", value_name = "N", default_value_t = 365)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=36_500))]
    audit_days: u64,
}

impl Args {
    pub(super) fn rate_limits(&self) -> RateLimits {
        RateLimits { user: self.user_rate, tenant: self.tenant_rate }
    }

    pub(super) fn quotas(&self) -> Quotas {
        Quotas { user: self.user_quota, tenant: self.tenant_quota }
    }

    pub(super) fn audit_kept_for(&self) -> Duration {
        Duration::from_hours(24 * self.audit_days)
    }
}

fn size(text: &str) -> Result<usize, &'static str> {
    let bytes = text.trim().parse::<ByteSize>().ok().and_then(|size| size.as_u64().try_into().ok());
    bytes.filter(|&bytes| bytes > 0).ok_or("expected a size such as `500MB` or `2GiB`")
}
