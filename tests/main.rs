//! End-to-end tests: the real binary, driven over REST, gRPC, MCP and the command line.
//!
//! The modules under `embedded` always run one process on a data folder, and `cluster` and `faults`
//! separate processes on real servers. The rest hold however [`harness::Deployment`] deploys it: in
//! one process, or with `SCRUBJAY_TEST_SETUP=cluster` in one for each role.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod access;
mod access_matrix;
mod activity;
mod activity_profile;
mod administration;
mod backups;
mod bad_input;
mod briefing;
mod capture;
mod cli;
mod cluster;
mod code_search;
mod completions;
mod connect;
mod console;
mod consolidation;
mod context;
mod contracts;
mod doctor;
mod dreams;
mod embedded;
mod embedding_models;
mod erasure;
mod extraction;
mod faults;
mod forgetting;
mod graph;
mod harness;
mod hooks;
mod identity;
mod importing;
mod insights;
mod jobs;
mod knowledge;
mod kubernetes;
mod lifecycle;
mod limits;
mod links;
mod markdown;
mod mcp;
mod outages;
mod paging;
mod privacy;
mod protocols;
mod ranking;
mod real_model;
mod recall;
mod reindex;
mod reranker;
mod retention;
mod service;
mod settings;
mod sign_in;
mod sync;
mod tasks;
mod team;
mod telemetry;
mod time;
mod trials;
mod updates;
mod writes;
