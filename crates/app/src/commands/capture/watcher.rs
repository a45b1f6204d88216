//! Looks at the desktop, and hands on what is due and not denied.

use std::{
    thread,
    time::{Duration, Instant},
};

use anyhow::Result;
use scrubjay_capture::{Cadence, Desktop, Window};
use scrubjay_core::time;
use tokio::sync::{mpsc, watch};
use uuid::Uuid;

use super::{
    moment::{Moment, show_withheld},
    rules::Rules,
};
use crate::output;

const LOOK_EVERY: Duration = Duration::from_millis(250);

pub(super) struct Watcher {
    pub(super) desktop: Desktop,
    pub(super) screenshots: bool,
    pub(super) rules: watch::Receiver<Rules>,
    pub(super) paused: watch::Receiver<bool>,
    pub(super) moments: mpsc::Sender<Moment>,
}

impl Watcher {
    /// Blocks until the desktop is gone, or nobody takes its moments.
    pub(super) fn run(self) -> Result<()> {
        let mut cadence = Cadence::default();
        loop {
            thread::sleep(LOOK_EVERY);
            if *self.paused.borrow() {
                cadence = Cadence::default();
            } else if let Some(moment) = self.look(&mut cadence)?
                && self.moments.blocking_send(moment).is_err()
            {
                return Ok(());
            }
        }
    }

    fn look(&self, cadence: &mut Cadence) -> Result<Option<Moment>> {
        let (now, at) = (Instant::now(), time::now());
        let glance = self.desktop.glance()?;
        let Some((reason, window)) = cadence.observe(now, &glance).zip(glance.window) else {
            return Ok(None);
        };
        if self.rules.borrow().deny(&window) {
            return show_withheld(at).map(|()| None);
        }
        let screenshot = self.screenshot(&window)?;
        let moment = Moment { request_id: Uuid::now_v7(), at, reason, window, screenshot };
        // The user may have paused while the picture was being taken.
        Ok((!*self.paused.borrow()).then_some(moment))
    }

    fn screenshot(&self, window: &Window) -> Result<Option<Vec<u8>>> {
        if !self.screenshots || !self.rules.borrow().are_complete() {
            return Ok(None);
        }
        let taken = self.desktop.screenshot(window);
        let jpeg = taken.map_err(|error| output::note(format_args!("No screenshot: {error}"))).ok();
        // A browser may have turned to another tab since its title passed the rules.
        let is_unchanged = self.desktop.glance()?.window.as_ref() == Some(window);
        Ok(jpeg.filter(|_| is_unchanged))
    }
}
