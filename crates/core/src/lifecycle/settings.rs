//! The life cycle's settings: a tree whose leaves are named by dotted keys.

mod patterns;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::patterns::Patterns;
use super::{LONGEST_STABILITY, MemoryType};
use crate::{Error, Result, limits, text::preview};

/// Declares each group of settings with its defaults.
macro_rules! groups {
    ($($group:ident { $($(#[$doc:meta])* $field:ident: $type:ty $(= $default:expr)?,)+ })+) => {$(
        #[derive(Debug, Clone, Serialize, Deserialize)]
        pub struct $group {
            $($(#[$doc])* pub $field: $type,)+
        }

        impl Default for $group {
            fn default() -> Self {
                Self { $($field: groups!(@or_default $($default)?),)+ }
            }
        }
    )+};
    (@or_default) => { Default::default() };
    (@or_default $default:expr) => { $default };
}

groups! {
    Settings {
        decay: Decay,
        retrieval: Retrieval,
        spreading_activation: Spreading,
        auto_linking: Linking,
        contradiction: Contradiction,
        consolidation: Consolidation,
        importance: Importance,
    }
    Decay {
        initial_stability: Stabilities,
        growth_factor: f64 = 2.0,
        decay_influence: f64 = 0.5,
        thresholds: Thresholds,
    }
    Stabilities {
        working: f64 = 0.04,
        episodic: f64 = 2.0,
        semantic: f64 = 14.0,
        procedural: f64 = 60.0,
        identity: f64 = 365.0,
        person: f64 = 90.0,
    }
    Thresholds {
        healthy: f64 = 0.5,
        fading: f64 = 0.2,
        forgotten: f64 = 0.2,
        /// Stands in for `forgotten`, for the type of this name.
        person: f64 = 0.05,
    }
    Retrieval {
        default_limit: usize = 10,
        phase1_candidate_multiplier: usize = 3,
        phase1_candidate_cap: usize = 30,
        phase2_seed_count: usize = 5,
        rrf_k: usize = 60,
        supersede_penalty: f64 = 0.3,
        weights: Weights,
    }
    Weights {
        semantic: f64 = 1.0,
        keyword: f64 = 0.7,
        temporal: f64 = 0.3,
        graph: f64 = 0.5,
    }
    Spreading {
        activation_strength: f64 = 0.3,
        spread_factor: f64 = 0.5,
        max_boost: f64 = 0.5,
        max_depth: i32 = 3,
        max_stability: f64 = 365.0,
    }
    Linking {
        max_links: usize = 5,
        similarity_threshold: f64 = 0.75,
    }
    Contradiction {
        similarity_threshold: f64 = 0.8,
        negation_signals: Vec<String> =
            texts(["not", "never", "no longer", "changed", "wrong", "actually", "incorrect", "false"]),
    }
    Consolidation {
        merge_threshold: f64 = 0.9,
        promotion: Promotions,
    }
    Promotions {
        working_to_episodic: ToEpisodic,
        episodic_to_procedural: ToProcedural,
        episodic_to_semantic: ToSemantic,
    }
    ToEpisodic {
        min_access_count: i32 = 3,
        min_importance: f64 = 0.4,
        min_relationships: usize = 2,
    }
    ToProcedural {
        min_access_count: i32 = 3,
        patterns: Patterns,
    }
    ToSemantic {
        min_access_count: i32 = 5,
        min_retrievability: f64 = 0.6,
    }
    Importance {
        base_score: f64 = 0.5,
        named_entity_bonus: f64 = 0.1,
        relational_bonus: f64 = 0.1,
        length_bonus: f64 = 0.1,
        length_threshold: usize = 200,
        working_penalty: f64 = 0.1,
        min: f64 = 0.1,
        max: f64 = 1.0,
    }
}

impl Settings {
    pub fn initial_stability(&self, memory_type: MemoryType) -> f64 {
        let days = &self.decay.initial_stability;
        match memory_type {
            MemoryType::Working => days.working,
            MemoryType::Episodic => days.episodic,
            MemoryType::Semantic => days.semantic,
            MemoryType::Procedural => days.procedural,
            MemoryType::Identity => days.identity,
            MemoryType::Person => days.person,
        }
    }

    pub fn tree(&self) -> Value {
        serde_json::to_value(self).unwrap_or_default()
    }

    /// The leaves of `value` by their keys, taking it to stand at `key`. The empty key is the root.
    pub fn leaves(key: &str, value: Value) -> BTreeMap<String, Value> {
        let Value::Object(branches) = value else { return [(key.to_owned(), value)].into() };
        let dot = if key.is_empty() { "" } else { "." };
        let below = |(name, value)| Self::leaves(&format!("{key}{dot}{name}"), value);
        branches.into_iter().flat_map(below).collect()
    }

    /// The defaults, with these leaves changed in turn.
    pub fn with<'a>(changes: impl IntoIterator<Item = (&'a String, &'a Value)>) -> Result<Self> {
        let mut changes = changes.into_iter().peekable();
        if changes.peek().is_none() {
            return Ok(Self::default());
        }
        let mut tree = Self::default().tree();
        for (key, value) in changes {
            let leaf = tree
                .pointer_mut(&pointer(key))
                .filter(|leaf| !leaf.is_object() && !leaf.is_string());
            let leaf = leaf.ok_or_else(|| Self::unknown(key))?;
            *leaf = checked(key, leaf, value).map_err(|error| error.at(key))?;
        }
        serde_json::from_value(tree).map_err(Error::invalid)
    }

    /// A leaf or a group.
    pub fn get(&self, key: &str) -> Result<Value> {
        self.tree().pointer_mut(&pointer(key)).map(Value::take).ok_or_else(|| Self::unknown(key))
    }

    fn unknown(key: &str) -> Error {
        Error::invalid(format!("{:?} is not a setting", preview(key, 100)))
            .because("unknown_setting")
    }
}

impl Importance {
    pub fn clamp(&self, importance: f64) -> f64 {
        importance.max(self.min).min(self.max)
    }
}

fn pointer(key: &str) -> String {
    // A slash would give a key a second spelling.
    key.replace('/', "~1").split('.').flat_map(|name| ["/", name]).collect()
}

/// `value`, if it is of the same sort as `current` and within the key's range.
fn checked(key: &str, current: &Value, value: &Value) -> Result<Value> {
    if current.is_array() {
        let items: Vec<String> = serde_json::from_value(value.clone())
            .map_err(|_| Error::invalid("it must be a list of strings"))?;
        limits::check("it", items.len(), limits::TAGS, "entries")?;
        items.iter().try_for_each(|item| limits::check_label("an entry", item))?;
        if items.iter().any(|item| item.trim().is_empty()) {
            return Err(Error::invalid("an entry is empty"));
        }
        if key.ends_with("patterns") {
            Patterns::try_from(items)?;
        }
        return Ok(value.clone());
    }
    let (least, most) = match key.rsplit('.').next().unwrap_or_default() {
        name if key.contains("initial_stability") || name == "max_stability" => {
            (0.001, LONGEST_STABILITY)
        }
        "default_limit" => (1.0, limits::HITS as f64),
        "phase1_candidate_multiplier" | "phase1_candidate_cap" => (1.0, 1_000.0),
        "max_depth" | "max_links" => (0.0, 10.0),
        "growth_factor" | "decay_influence" | "max_boost" => (0.0, 100.0),
        _ if key.contains("weights") => (0.0, 100.0),
        _ if current.is_f64() => (0.0, 1.0),
        _ => (0.0, 1_000_000.0),
    };
    let sort = if current.is_f64() { "a number" } else { "a whole number" };
    match value.as_f64().filter(|number| (least..=most).contains(number)) {
        Some(number) if current.is_f64() => Ok(number.into()),
        Some(number) if number.fract() == 0.0 => Ok((number as u64).into()),
        _ => Err(Error::invalid(format!("it must be {sort} from {least} to {most}"))),
    }
}

fn texts<const N: usize>(texts: [&str; N]) -> Vec<String> {
    texts.map(str::to_owned).into()
}
