//! The store's tests: one suite for every engine, and what only PostgreSQL has.
#![allow(clippy::unwrap_used)]

mod conformance;
mod database;
mod erasure;
mod fixtures;
mod postgres;
mod sqlite;
