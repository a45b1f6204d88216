//! The `markdown` profile.

pub(super) static PROFILE: super::Profile =
    super::Profile { name: "markdown", key_rule: None, ..super::insights::PROFILE };
