//! Benchmarks that drive a server through its public API.
//!
//! A data set's reader, such as [`locomo`], gives [`Corpus`] values. [`Retrieval`] loads them, asks
//! their questions and returns a [`Report`]. [`Scale`] and [`Writes`] measure speed and memory on
//! generated data.

mod baselines;
mod client;
mod corpus;
mod latency;
pub mod locomo;
mod marks;
pub mod projects;
mod report;
mod resident;
mod retrieval;
mod scoring;
mod speed;
pub mod updates;

pub use client::Server;
pub use corpus::{Corpus, Question, Record};
pub use report::Report;
pub use retrieval::Retrieval;
pub use speed::{Crawl, Hook, Launcher, Neighbours, Scale, Writes};
