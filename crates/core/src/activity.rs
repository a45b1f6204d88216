//! Raw activity: what was on a user's screen at one moment.

use std::{collections::BTreeMap, time::Duration};

use jiff::{Timestamp, tz::TimeZone};
use serde::{Deserialize, Serialize};

use crate::{Error, EventId, ProjectId, Result, UserId, limits, text::preview, time};

/// How long an event lasts after it is recorded.
pub const KEPT_FOR: Duration = Duration::from_hours(48);
pub const TYPE_CHARS: usize = 64;
pub const WINDOW_CHARS: usize = 2_000;
pub const TEXT_CHARS: usize = 16_000;
pub const SCREENSHOT_CHARS: usize = 10_000_000;
/// Entries in each list of deny rules.
pub const DENY_ENTRIES: usize = 200;

#[derive(Debug, Clone, PartialEq)]
pub struct Event {
    pub id: EventId,
    pub owner: UserId,
    pub project: Option<ProjectId>,
    pub occurred_at: Timestamp,
    pub recorded_at: Timestamp,
    pub scene: Scene,
}

/// What an event shows. The store holds it as JSON.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Scene {
    pub r#type: String,
    pub app: String,
    pub window: String,
    pub text: String,
    pub url: String,
    pub data: BTreeMap<String, String>,
    pub screenshot: Option<Screenshot>,
}

/// All that is kept of an image.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Screenshot {
    pub hash: u64,
    pub duplicate_of: Option<EventId>,
}

/// Names of applications, and words of window titles, whose activity is never stored.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct DenyRules {
    pub apps: Vec<String>,
    pub titles: Vec<String>,
}

/// What one user has set.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Habits {
    /// An IANA name; empty for the server's zone.
    pub time_zone: String,
    pub rules: DenyRules,
}

impl Scene {
    pub fn validate(&self) -> Result<()> {
        limits::check_text("type", &self.r#type, TYPE_CHARS)?;
        limits::check_text("app", &self.app, limits::LABEL_CHARS)?;
        limits::check_text("window", &self.window, WINDOW_CHARS)?;
        limits::check_text("text", &self.text, TEXT_CHARS)?;
        limits::check_text("url", &self.url, limits::URI_CHARS)?;
        limits::check_map("data", &self.data)
    }

    pub fn size(&self) -> usize {
        let data = self.data.iter().flat_map(|(key, value)| [key, value]);
        data.chain([&self.app, &self.window, &self.text, &self.url]).map(String::len).sum()
    }
}

impl DenyRules {
    pub fn validate(&self) -> Result<()> {
        for (field, entries) in [("apps", &self.apps), ("titles", &self.titles)] {
            limits::check(field, entries.len(), DENY_ENTRIES, "entries")?;
            entries.iter().try_for_each(|entry| limits::check_label(field, entry))?;
        }
        Ok(())
    }
}

/// The zone of this IANA name, or with none the server's.
pub fn time_zone(name: &str) -> Result<TimeZone> {
    match name.trim() {
        "" => Ok(TimeZone::try_system().unwrap_or(TimeZone::UTC)),
        name => TimeZone::get(name).map_err(|_| {
            let name = preview(name, 60);
            Error::invalid(format!("{name:?} is not a time zone: write it like Europe/Tallinn"))
        }),
    }
}

/// A system's own zone may have no IANA name, and is then called by its offset.
pub fn zone_name(zone: &TimeZone) -> String {
    zone.iana_name().map_or_else(|| zone.to_offset(time::now()).to_string(), str::to_owned)
}
