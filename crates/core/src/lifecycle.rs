//! How memories age: the forgetting curve, and the rules that follow from it.

mod rules;
mod run;
mod settings;
#[cfg(test)]
mod tests;

use std::str::FromStr;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

pub use self::{
    rules::Promotion,
    run::{Act, Deed, Run, Tally},
    settings::Settings,
};
use crate::{Body, Error, Kind, Memory, Result, Visibility, text::preview};

/// After this many times its stability, a memory's retrievability is down to 1/e.
const CURVE_SCALE: f64 = 9.0;
const SECONDS_A_DAY: f64 = 86_400.0;
/// A century, so that no setting can make a stability infinite.
pub const LONGEST_STABILITY: f64 = 36_500.0;

#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum MemoryType {
    Working,
    #[default]
    Episodic,
    Semantic,
    Procedural,
    /// This and the next are taken when given, and never assigned.
    Identity,
    Person,
}

impl MemoryType {
    pub const ASSIGNED: [Self; 4] =
        [Self::Working, Self::Episodic, Self::Semantic, Self::Procedural];
}

impl FromStr for MemoryType {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut all = <Self as strum::VariantArray>::VARIANTS.iter();
        all.find(|&each| text.trim().eq_ignore_ascii_case(each.into())).copied().ok_or_else(|| {
            Error::invalid(format!(
                "{:?} is not a memory type: use working, episodic, semantic or procedural",
                preview(text, 60),
            ))
        })
    }
}

/// Why a memory is liable to fade.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Fading {
    #[default]
    Off,
    /// Its writer asked for the life cycle.
    Asked,
    /// Its tenant lets every fact fade.
    Policy,
}

impl Fading {
    pub fn of(is_asked: bool, is_policy: bool) -> Self {
        match (is_asked, is_policy) {
            (true, _) => Self::Asked,
            (false, true) => Self::Policy,
            (false, false) => Self::Off,
        }
    }
}

/// How a memory has been used. It changes without a new version.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Retention {
    pub fading: Fading,
    /// In days.
    pub stability: f64,
    pub recall_count: i32,
    /// When it was last recalled, edited or restored.
    pub reinforced_at: Option<Timestamp>,
}

impl Retention {
    pub fn new(fading: Fading, stability: f64) -> Self {
        Self { fading, stability, recall_count: 0, reinforced_at: None }
    }
}

/// The chance of recalling something of this stability, from 1 at its last use down to 0.
pub fn retrievability(stability: f64, last_used_at: Timestamp, now: Timestamp) -> f64 {
    let days = now.duration_since(last_used_at).as_secs_f64().max(0.0) / SECONDS_A_DAY;
    (-days / (CURVE_SCALE * stability)).exp()
}

impl Kind {
    pub const FADING: [Self; 4] = [Self::Fact, Self::Insight, Self::Meeting, Self::Reflection];

    /// Whether it stands alone. Messages and chunks are only what such records are drawn from.
    pub fn is_record(self) -> bool {
        !matches!(self, Self::Message | Self::Chunk)
    }

    pub fn records() -> Vec<Self> {
        <Self as strum::VariantArray>::VARIANTS
            .iter()
            .copied()
            .filter(|kind| kind.is_record())
            .collect()
    }

    pub fn can_fade(self) -> bool {
        Self::FADING.contains(&self)
    }
}

impl Memory {
    /// Whether disuse weakens it.
    pub fn fades(&self) -> bool {
        self.retention.fading != Fading::Off
            && self.body.kind.can_fade()
            && self.body.visibility == Visibility::Private
            && !self.body.pinned
    }

    pub fn last_used_at(&self) -> Timestamp {
        self.retention.reinforced_at.unwrap_or(self.recorded_at)
    }

    pub fn retrievability(&self, now: Timestamp) -> f64 {
        if self.fades() { self.curve(now) } else { 1.0 }
    }

    /// A use adds the more stability, the more had been forgotten.
    pub fn reinforce(&mut self, settings: &Settings, now: Timestamp) {
        let growth = 1.0 + settings.decay.growth_factor * (1.0 - self.curve(now));
        self.retention.stability = (self.retention.stability * growth).min(LONGEST_STABILITY);
        self.retention.reinforced_at = Some(now.max(self.last_used_at()));
    }

    /// Counts an edit to `body` as a use. A new type starts its stability afresh instead.
    pub fn renew(&mut self, body: &Body, settings: &Settings, now: Timestamp) {
        let is_retyped = body.memory_type() != self.body.memory_type();
        if self.retention.fading != Fading::Off && !body.archived {
            self.reinforce(settings, now);
        }
        if is_retyped {
            self.retention.stability = settings.initial_stability(body.memory_type());
        }
    }

    /// Strengthens it for a recall that is `hops` links away, of which the last has `strength`.
    pub fn activate(&mut self, settings: &Settings, hops: i32, strength: f64) {
        let spreading = &settings.spreading_activation;
        let boost =
            spreading.activation_strength * strength * spreading.spread_factor.powi(hops - 1);
        let stability = &mut self.retention.stability;
        let boosted = *stability * (1.0 + boost.min(spreading.max_boost));
        *stability = boosted.min(spreading.max_stability).max(*stability);
    }

    /// When it will count as forgotten, unless it is used first.
    pub fn forgotten_at(&self, settings: &Settings) -> Option<Timestamp> {
        let days = -self.threshold(settings)?.ln() * CURVE_SCALE * self.retention.stability;
        let span = SignedDuration::try_from_secs_f64(days * SECONDS_A_DAY).ok()?;
        self.last_used_at().checked_add(span).ok()
    }

    /// The retrievability below which it is archived.
    pub fn threshold(&self, settings: &Settings) -> Option<f64> {
        let thresholds = &settings.decay.thresholds;
        match self.body.memory_type() {
            _ if !self.fades() => None,
            MemoryType::Identity => None,
            MemoryType::Person => Some(thresholds.person),
            _ => Some(thresholds.forgotten),
        }
    }

    fn curve(&self, now: Timestamp) -> f64 {
        retrievability(self.retention.stability, self.last_used_at(), now)
    }
}
