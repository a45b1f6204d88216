//! The privacy filter.
