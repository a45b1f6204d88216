//! Rate limits. A whole minute's requests may come at once, and then they are let through evenly.

use std::{hash::Hash, num::NonZeroU32};

use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter, clock::Clock as _};
use scrubjay_core::{Error, Principal, Result, TenantId, UserId};

use super::RateLimits;

/// Past so many callers, those who have been quiet are forgotten.
const MOST_COUNTED: usize = 20_000;

pub(super) struct Rates {
    users: Option<Rate<(TenantId, UserId)>>,
    tenants: Option<Rate<TenantId>>,
}

impl Rates {
    pub(super) fn new(RateLimits { user, tenant }: RateLimits) -> Self {
        Self { users: user.map(Rate::new), tenants: tenant.map(Rate::new) }
    }

    /// A user who is refused costs their tenant nothing.
    pub(super) fn count(&self, Principal { tenant, user, .. }: &Principal) -> Result<()> {
        if let Some(users) = &self.users {
            users.count("user", &(tenant.clone(), user.clone()))?;
        }
        self.tenants.as_ref().map_or(Ok(()), |tenants| tenants.count("tenant", tenant))
    }
}

struct Rate<Key: Hash + Eq + Clone> {
    each_minute: NonZeroU32,
    limiter: DefaultKeyedRateLimiter<Key>,
}

impl<Key: Hash + Eq + Clone> Rate<Key> {
    fn new(each_minute: NonZeroU32) -> Self {
        Self { each_minute, limiter: RateLimiter::keyed(Quota::per_minute(each_minute)) }
    }

    fn count(&self, holder: &str, key: &Key) -> Result<()> {
        if self.limiter.len() > MOST_COUNTED {
            self.limiter.retain_recent();
        }
        self.limiter.check_key(key).map_err(|refusal| {
            let message =
                format!("the {holder} is past the limit of {} requests a minute", self.each_minute);
            let pause = refusal.wait_time_from(self.limiter.clock().now());
            Error::exhausted(message, pause).because("rate_limited")
        })
    }
}
