//! A setting that is a list of regular expressions.

use std::sync::LazyLock;

use regex::{RegexSet, RegexSetBuilder};
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

const COMPILED_BYTES: usize = 1 << 20;

static DEFAULT: LazyLock<RegexSet> = LazyLock::new(|| {
    RegexSet::new(["how to", "steps", "workflow", "procedure", "when .+ do", "first .+ then"])
        .expect("the patterns are valid")
});

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(try_from = "Vec<String>", into = "Vec<String>")]
pub struct Patterns(Option<RegexSet>);

impl Patterns {
    pub fn is_match(&self, text: &str) -> bool {
        self.set().is_match(text)
    }

    /// Settings are read for each write, so the usual patterns are not compiled or cloned for it.
    fn set(&self) -> &RegexSet {
        self.0.as_ref().unwrap_or(&DEFAULT)
    }
}

impl TryFrom<Vec<String>> for Patterns {
    type Error = Error;

    fn try_from(patterns: Vec<String>) -> Result<Self> {
        if patterns == DEFAULT.patterns() {
            return Ok(Self::default());
        }
        let set = RegexSetBuilder::new(patterns).size_limit(COMPILED_BYTES).build();
        set.map(|set| Self(Some(set))).map_err(Error::invalid)
    }
}

impl From<Patterns> for Vec<String> {
    fn from(patterns: Patterns) -> Self {
        patterns.set().patterns().to_vec()
    }
}
