//! When the window in front is worth an event. It reads no clock and no desktop of its own.

use std::time::{Duration, Instant};

use crate::{Glance, Window};

/// A window that is only passed on the way to another stays in front for less than this.
const DWELL: Duration = Duration::from_millis(500);
/// Input, or a title, has settled when it has rested for this long.
const SETTLE: Duration = Duration::from_millis(2_500);
const BETWEEN_TITLES: Duration = Duration::from_secs(10);
const BETWEEN_SETTLINGS: Duration = Duration::from_secs(20);
/// The server measures a meeting by its events, so even a still window needs some.
const HEARTBEAT: Duration = Duration::from_mins(3);
/// Long, since someone who listens in a call touches nothing.
const AWAY: Duration = Duration::from_mins(15);

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Reason {
    /// Another window came to the front, or the user came back.
    Focus,
    /// The words of the title changed.
    Title,
    /// Input stopped.
    Settled,
    /// Nothing else was due for a while.
    Heartbeat,
}

#[derive(Debug, Default)]
pub struct Cadence {
    front: Option<Held<u32>>,
    wording: Option<Held<String>>,
    last: Option<Report>,
    last_title: Option<Instant>,
    last_settling: Option<Instant>,
}

/// A value, and since when it has been so.
#[derive(Debug)]
struct Held<Value> {
    value: Value,
    since: Instant,
}

#[derive(Debug)]
struct Report {
    window: u32,
    wording: String,
    at: Instant,
}

impl Cadence {
    /// Takes in what was seen at `now`, and says why it should be sent, if it should.
    pub fn observe(&mut self, now: Instant, glance: &Glance) -> Option<Reason> {
        let Some(window) = glance.window.as_ref().filter(|_| glance.idle < AWAY) else {
            *self = Self::default();
            return None;
        };
        let reason = self.due(now, window, glance.idle)?;
        match reason {
            Reason::Focus => (self.last_title, self.last_settling) = (None, None),
            Reason::Title => self.last_title = Some(now),
            Reason::Settled => self.last_settling = Some(now),
            Reason::Heartbeat => {}
        }
        self.last = Some(Report { window: window.id, wording: wording(window), at: now });
        Some(reason)
    }

    fn due(&mut self, now: Instant, window: &Window, idle: Duration) -> Option<Reason> {
        let in_front_for = hold(&mut self.front, window.id, now);
        let worded_for = hold(&mut self.wording, wording(window), now);
        if in_front_for < DWELL {
            return None;
        }
        let Some(last) = self.last.as_ref().filter(|last| last.window == window.id) else {
            return Some(Reason::Focus);
        };
        let input_since = |then| idle < now - then;

        // A title that goes on changing by itself is followed once, and then waits for the user.
        let title_due = wording(window) != last.wording
            && worded_for >= SETTLE
            && self.last_title.is_none_or(|then| now - then >= BETWEEN_TITLES && input_since(then));
        let settling_due = idle >= SETTLE
            && input_since(last.at)
            && self.last_settling.is_none_or(|then| now - then >= BETWEEN_SETTLINGS);
        if title_due {
            Some(Reason::Title)
        } else if settling_due {
            Some(Reason::Settled)
        } else {
            (now - last.at >= HEARTBEAT).then_some(Reason::Heartbeat)
        }
    }
}

/// Notes the present value, and returns how long it has been so.
fn hold<Value: PartialEq>(held: &mut Option<Held<Value>>, value: Value, now: Instant) -> Duration {
    held.take_if(|held| held.value != value);
    now - held.get_or_insert(Held { value, since: now }).since
}

/// A title's letters, which a clock, a counter or a spinner leaves as they are.
fn wording(window: &Window) -> String {
    window.title.chars().filter(|character| character.is_alphabetic()).collect()
}
