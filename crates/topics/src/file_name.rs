//! The names of topic files.

use std::{fmt, str::FromStr};

use itertools::Itertools as _;
use scrubjay_core::{Body, Digest, Error, Result, limits, text::preview};
use unicode_normalization::UnicodeNormalization as _;

const EXTENSION: &str = ".md";
const INDEX: &str = "MEMORY.md";
/// What common file systems take.
const MOST_BYTES: usize = 255;
/// Leaves room for a tag within every limit.
const STEM_BYTES: usize = 120;

/// The name of a Markdown file that is directly in its folder, and not hidden.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileName(String);

impl FileName {
    pub fn index() -> Self {
        Self(INDEX.to_owned())
    }

    /// `<type>_<name>.md`, as slugs. A name that leaves no slug, or too long a one, is told from
    /// others by its digest.
    pub fn of_topic(r#type: &str, name: &str) -> Self {
        let (prefix, rest) = (slug(r#type), slug(name));
        let has_prefix = format!("{rest}_").starts_with(&format!("{prefix}_"));
        let stem = if has_prefix { rest.clone() } else { slug(&format!("{prefix} {rest}")) };
        let plain = Self::of_slug(if stem.is_empty() { "topic" } else { &stem });
        if rest.is_empty() { plain.marked_for(name) } else { plain }
    }

    /// The slug of a name that a writer suggests, unless nothing is left of it.
    pub fn suggested(name: &str) -> Option<Self> {
        let stem = slug(stem_of(name.trim()).unwrap_or(name));
        (!stem.is_empty()).then(|| Self::of_slug(&stem))
    }

    /// The name that a memory asks for, or else one that suits it.
    pub fn wanted_by(body: &Body) -> Self {
        let given = &body.details.file_name;
        let given = given.parse().ok().or_else(|| Self::suggested(given));
        given.unwrap_or_else(|| Self::of_topic(&body.facets.topic_type, &body.title))
    }

    /// Whether two topics' names differ in letters that a slug drops, and so need two files.
    pub fn conflates(one: &str, other: &str) -> bool {
        let dropped = |name: &str| {
            let letters = folded(name);
            String::from_iter(
                letters.chars().filter(|each| !each.is_ascii() && each.is_alphanumeric()),
            )
        };
        dropped(one) != dropped(other)
    }

    /// This name with eight digits that stand for `text`.
    #[must_use]
    pub fn marked_for(&self, text: &str) -> Self {
        let (stem, digest) = (self.stem(), Digest::of([folded(text.trim())]).to_string());
        let stem = &stem[..stem.floor_char_boundary(STEM_BYTES)];
        Self(format!("{}_{}{EXTENSION}", stem.trim_end_matches('_'), &digest[..8]))
    }

    /// Equal for names that some disk takes for the same, by their case or their accents' encoding.
    pub fn key(&self) -> String {
        folded(&self.0)
    }

    pub fn is_index(&self) -> bool {
        self.0.eq_ignore_ascii_case(INDEX)
    }

    pub fn stem(&self) -> &str {
        &self.0[..self.0.len() - EXTENSION.len()]
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    fn of_slug(stem: &str) -> Self {
        let is_port = matches!(
            stem.as_bytes(),
            [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']
        );
        // The index, and what Windows keeps for devices.
        let is_reserved = is_port || ["memory", "con", "prn", "aux", "nul"].contains(&stem);
        let name = Self(format!("{stem}{}{EXTENSION}", if is_reserved { "_topic" } else { "" }));
        if stem.len() > STEM_BYTES { name.marked_for(stem) } else { name }
    }
}

impl FromStr for FileName {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let fault = if name.contains(['/', '\\']) {
            "it has a path separator"
        } else if name.contains(char::is_control) {
            "it has a control character"
        } else if name.starts_with('.') {
            "it begins with a dot"
        } else if stem_of(name).is_none_or(|stem| stem.trim().is_empty()) {
            "it must be a name followed by .md"
        } else if name.len() > MOST_BYTES || name.chars().count() > limits::LABEL_CHARS {
            "it is longer than 200 characters or 255 bytes"
        } else {
            return Ok(Self(name.to_owned()));
        };
        let message = format!("{:?} is not a topic's file name: {fault}", preview(name, 60));
        Err(Error::invalid(message).because("invalid_file_name"))
    }
}

impl fmt::Display for FileName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

fn stem_of(name: &str) -> Option<&str> {
    let (stem, extension) = name.split_at_checked(name.len().checked_sub(EXTENSION.len())?)?;
    extension.eq_ignore_ascii_case(EXTENSION).then_some(stem)
}

fn slug(text: &str) -> String {
    ascii_words(text).join("_")
}

/// The runs of ASCII letters and digits, in lower case.
pub(crate) fn ascii_words(text: &str) -> impl Iterator<Item = String> {
    let runs = text.split(|letter: char| !letter.is_ascii_alphanumeric());
    runs.filter(|run| !run.is_empty()).map(str::to_ascii_lowercase)
}

fn folded(text: &str) -> String {
    text.chars().flat_map(char::to_lowercase).nfc().collect()
}
