//! Dream mode.
