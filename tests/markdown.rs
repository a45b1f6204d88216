//! Topics, and the `markdown` profile.
