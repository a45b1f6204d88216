//! The fixed lists of words that fields take.

use itertools::Itertools as _;
use scrubjay_core::{Category, Error, Result, text::preview};
use strum::VariantArray as _;

pub(super) const SCOPES: &[&str] = &["global", "project"];
pub(super) const VISIBILITIES: &[&str] = &["private", "shared"];
pub(super) const DOMAINS: &[&str] =
    &["coding", "research", "meeting", "writing", "ops", "personal", "general"];
pub(super) const SOURCE_TYPES: &[&str] =
    &["conversation", "tool_extraction", "explicit", "imported", "compiler"];
pub(super) const OBSERVATION_TYPES: &[&str] = &[
    "bugfix",
    "feature",
    "refactor",
    "decision",
    "discovery",
    "gotcha",
    "pattern",
    "trade_off",
    "research_note",
    "meeting_outcome",
    "task_plan",
    "fact",
];
pub(super) const CONCEPTS: &[&str] = &[
    "how-it-works",
    "why-it-exists",
    "what-changed",
    "problem-solution",
    "gotcha",
    "pattern",
    "trade-off",
    "open-question",
    "next-step",
    "blocker",
];

pub(super) fn categories() -> Vec<&'static str> {
    Category::VARIANTS.iter().map(|&category| category.into()).collect()
}

pub(super) fn category(name: &str) -> Result<Category> {
    name.trim().to_ascii_lowercase().parse().map_err(|_| {
        let (name, known) = (preview(name, 60), Category::VARIANTS.iter().join(", "));
        Error::invalid(format!("Invalid category {name:?}: use one of {known}"))
    })
}

/// The project that a record of this category goes in, of the one that is `offered`.
pub(super) fn project_for(category: Category, offered: String) -> Result<String> {
    if category.needs_project() && offered.is_empty() {
        return Err(Error::invalid(format!("project_id is required for the category {category}")));
    }
    Ok(if category.is_personal() { String::new() } else { offered })
}
