//! Waiting a bounded time for background work, by looking again and again.

use std::time::Duration;

use tokio::time::{Instant, sleep};

/// Most work is done within milliseconds, and the rest must not cost a query each of them.
const FIRST_PAUSE: Duration = Duration::from_millis(2);
const LONGEST_PAUSE: Duration = Duration::from_millis(50);

#[derive(Debug)]
pub struct Patience {
    ends_at: Instant,
    pause: Duration,
}

impl Patience {
    pub fn lasting(time: Duration) -> Self {
        Self { ends_at: Instant::now() + time, pause: FIRST_PAUSE }
    }

    pub fn is_spent(&self) -> bool {
        Instant::now() >= self.ends_at
    }

    /// Sleeps until the next look, a little longer each time.
    pub async fn pause(&mut self) {
        sleep(self.pause).await;
        self.pause = LONGEST_PAUSE.min(self.pause * 3 / 2);
    }
}
