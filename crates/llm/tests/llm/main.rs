//! Each provider's form of call and of failure, against servers on loopback.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod failures;
mod forms;
mod real_server;
mod server;
