//! What every service runs on: the transport between services, and the loop of background workers.

pub mod admission;
mod backoff;
mod client;
pub mod deadline;
mod health;
mod limited;
mod pacing;
mod patience;
pub mod privacy;
mod relay;
mod replicas;
mod server;
mod tasks;
pub mod trace;
mod worker;

pub use backoff::{backoff, persist};
pub use client::{Clients, Credential, Peers, Services, Transport};
pub use health::{Health, Need, Phase, Report};
pub use patience::Patience;
pub use relay::Relay;
pub use replicas::{Repeats, Replicas};
pub use server::{PRINCIPAL_HEADER, answer, guard};
pub use tasks::{Tasks, blocking};
pub use worker::{Failures, Handler, Worker};
