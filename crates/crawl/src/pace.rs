//! Spaces out the requests to each host, across all the crawls of a process.

use std::{collections::HashMap, time::Duration};

use parking_lot::Mutex;
use tokio::time::{Instant, sleep_until};
use url::{Host, Url};

const DEFAULT_DELAY: Duration = Duration::from_millis(250);

pub(crate) struct Pace {
    delay: Option<Duration>,
    next_turns: Mutex<HashMap<String, Instant>>,
}

impl Pace {
    pub(crate) fn new(delay: Option<Duration>) -> Self {
        Self { delay, next_turns: Mutex::default() }
    }

    /// Waits for a turn at the host of `url`, which has `asked` for that long between requests.
    pub(crate) async fn wait(&self, url: &Url, asked: Duration) {
        let usual = if is_this_machine(url) { Duration::ZERO } else { DEFAULT_DELAY };
        let delay = self.delay.unwrap_or(usual).max(asked);
        if !delay.is_zero() {
            sleep_until(self.book(url.authority(), delay)).await;
        }
    }

    fn book(&self, host: &str, delay: Duration) -> Instant {
        let now = Instant::now();
        let mut next_turns = self.next_turns.lock();
        next_turns.retain(|_, turn| *turn > now);
        let next = next_turns.entry(host.to_owned()).or_insert(now);
        let turn = *next;
        *next += delay;
        turn
    }
}

fn is_this_machine(url: &Url) -> bool {
    url.host().is_some_and(|host| match host {
        Host::Domain(name) => name == "localhost",
        Host::Ipv4(ip) => ip.is_loopback(),
        Host::Ipv6(ip) => ip.is_loopback(),
    })
}
