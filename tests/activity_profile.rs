//! The `activity` profile.
