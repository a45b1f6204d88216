//! Each tenant's share of the requests in flight, so that one cannot take all the room.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;
use scrubjay_core::{Error, Result, TenantId};

/// The part of the room that is kept from any one tenant.
const KEPT_FREE: usize = 4;

type InFlight = Arc<Mutex<HashMap<TenantId, usize>>>;

pub(super) struct Shares {
    most: usize,
    in_flight: InFlight,
}

/// Held while a request is served.
pub(super) struct Seat(InFlight, TenantId);

impl Shares {
    pub(super) fn of(room: usize) -> Self {
        Self { most: room - room / KEPT_FREE, in_flight: InFlight::default() }
    }

    pub(super) fn take(&self, tenant: &TenantId) -> Result<Seat> {
        let mut in_flight = self.in_flight.lock();
        let count = in_flight.entry(tenant.clone()).or_default();
        if *count == self.most {
            return Err(Error::overloaded());
        }
        *count += 1;
        Ok(Seat(self.in_flight.clone(), tenant.clone()))
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        let Self(in_flight, tenant) = self;
        let mut in_flight = in_flight.lock();
        match in_flight.get_mut(tenant) {
            Some(count @ 2..) => *count -= 1,
            _ => _ = in_flight.remove(tenant),
        }
    }
}
