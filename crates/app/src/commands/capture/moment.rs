//! One event, as it is sent and as it is shown.

use std::fmt::Display;

use anyhow::Result;
use base64::{Engine as _, prelude::BASE64_STANDARD};
use jiff::{Timestamp, tz::TimeZone};
use scrubjay_capture::{Reason, Window};
use scrubjay_core::{activity::WINDOW_CHARS, limits::LABEL_CHARS, text::preview};
use scrubjay_proto::{convert, v1::RecordEventRequest};
use uuid::Uuid;

use crate::output;

pub(super) struct Moment {
    /// The same in every attempt, so that the server stores the event once.
    pub(super) request_id: Uuid,
    pub(super) at: Timestamp,
    pub(super) reason: Reason,
    /// With its whole title, for the rules to read.
    pub(super) window: Window,
    pub(super) screenshot: Option<Vec<u8>>,
}

impl Moment {
    pub(super) fn bytes(&self) -> usize {
        let Window { app, title, .. } = &self.window;
        app.len() + title.len() + self.screenshot.as_ref().map_or(0, Vec::len)
    }

    pub(super) fn request(&self, project: &str) -> RecordEventRequest {
        let (app, window) = self.names();
        RecordEventRequest {
            r#type: "window_focus".into(),
            project: project.into(),
            occurred_at: Some(convert::timestamp(self.at)),
            app,
            window,
            data: [("reason".into(), self.reason.to_string())].into(),
            screenshot_base64: BASE64_STANDARD
                .encode(self.screenshot.as_deref().unwrap_or_default()),
            request_id: self.request_id.to_string(),
            ..RecordEventRequest::default()
        }
    }

    /// Prints what became of it, and all that it holds.
    pub(super) fn show(&self, fate: &str) -> Result<()> {
        let (app, title) = self.names();
        let size = self.screenshot.as_ref().map(|jpeg| jpeg.len().div_ceil(1_000));
        let picture = size.map(|size| format!("  [screenshot, {size} kB]")).unwrap_or_default();
        show(self.at, fate, format_args!("{:<9}  {app}: {title}{picture}", self.reason))
    }

    /// Within the server's limits, with room for the mark of a cut.
    fn names(&self) -> (String, String) {
        (preview(&self.window.app, LABEL_CHARS - 1), preview(&self.window.title, WINDOW_CHARS - 1))
    }
}

/// Names nothing, since a terminal is often scrolled back, logged or shared.
pub(super) fn show_withheld(at: Timestamp) -> Result<()> {
    show(at, "withheld", "a deny rule matches the window")
}

pub(super) fn show(at: Timestamp, fate: &str, detail: impl Display) -> Result<()> {
    let time = TimeZone::system().to_datetime(at);
    output::text(format_args!("{}  {fate:<10}  {detail}", time.strftime("%H:%M:%S")))
}
