//! `scrubjay sync`.
