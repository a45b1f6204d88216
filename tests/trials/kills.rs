//! Crashes at random moments, among writes and during the start that follows one.

use std::time::Duration;

use rand::RngExt as _;
use tokio::time::sleep;

use super::{chance, scaled};
use crate::harness::{Deployment, Service, Writers};

#[tokio::test]
async fn no_acknowledged_write_is_lost_and_nothing_needs_repair() {
    let (mut deployment, mut chance) = (Deployment::embedded().await.started().await, chance());
    let (writers, server) = (Writers::new(&deployment), deployment.first(Service::Gateway));
    for _ in 0..scaled(5) {
        let crash = async {
            sleep(Duration::from_millis(chance.random_range(0..150))).await;
            deployment.kill().await;
            if chance.random_bool(0.25) {
                deployment.spawn(server);
                sleep(Duration::from_millis(chance.random_range(0..400))).await;
            }
            deployment.restart().await;
        };
        writers.write_through(crash).await;
    }
    assert!(writers.failures() > 0, "no crash met a write");
    writers.audit().await;
    println!("{} writes were acknowledged", writers.acknowledged());
}
