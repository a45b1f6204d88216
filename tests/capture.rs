//! `scrubjay capture`.
