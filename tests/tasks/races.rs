//! Thirty-two clients want the same things at once.

use futures::future::join_all;
use itertools::Itertools as _;
use serde_json::{Value, json};

use super::{act, add, claim, column, held_paths, lock};
use crate::harness::{Deployment, Reply, User, text};

const CLIENTS: usize = 32;

#[tokio::test]
async fn each_race_in_one_process_has_one_winner() {
    race(Deployment::embedded().await).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL and RabbitMQ"]
async fn each_race_across_two_replicas_has_one_winner() {
    race(Deployment::cluster(2).await).await;
}

async fn race(deployment: Deployment) {
    let mut deployment = deployment.started().await;
    let client = |number| {
        let mut gateways = deployment.user_at_each_gateway("heron", &format!("agent{number}"));
        gateways.swap_remove(number % gateways.len())
    };
    let clients = (0..CLIENTS).map(client).collect_vec();
    let (first, ids) = (&clients[0], (0..8).map(|number| format!("t{number}")).collect_vec());
    add(first, &ids.iter().map(String::as_str).collect_vec()).await;

    // Each request has a path of its own, and one that overlaps those of all the others.
    let nested = |number: usize| json!({"paths": [format!("own/{number}"), "src/".repeat(number + 1)], "lease_seconds": 3600});
    let for_locks = async || {
        let tries =
            clients.iter().enumerate().map(|(n, user)| act(user, &ids[n % 8], "locks", nested(n)));
        assert_eq!(winners(join_all(tries).await), 1);
        assert_eq!(held_paths(first).await.len(), 2);
    };
    for_locks().await;
    assert_eq!(claimed_by_all(&clients).await, ids);

    deployment.live_on_day(1).await;
    assert!(held_paths(first).await.is_empty());
    assert_eq!(claimed_by_all(&clients).await, ids);
    for_locks().await;

    let finish = json!({"status": "done", "expected_version": 2});
    let tries = clients.iter().map(|user| act(user, "t0", "transition", finish.clone()));
    assert_eq!(winners(join_all(tries).await), 1);
    let events = &first.get("/v1/tasks/t0/events").await.ok()["events"];
    assert_eq!(column(events, "id").len(), 4, "two claims, a lapse and an end: {events}");
    assert_eq!(winners(join_all(clients.iter().map(|user| lock(user, "t1", &["docs"]))).await), 1);

    let halves = [("t2", "t3"), ("t3", "t4"), ("t4", "t2")].into_iter().zip(&clients);
    let tries = halves
        .map(|((id, other), user)| act(user, id, "dependencies", json!({"depends_on": [other]})));
    assert_eq!(winners(join_all(tries).await), 2, "the last link would close a cycle");
}

/// The ids of the tasks that were handed out, each as often as it was.
async fn claimed_by_all(clients: &[User]) -> Vec<String> {
    let replies =
        join_all(clients.iter().map(|user| claim(user, json!({"lease_seconds": 3600})))).await;
    let tasks: Vec<Value> = replies.iter().map(|reply| reply.ok()["task"].take()).collect();
    tasks
        .iter()
        .filter(|task| !task.is_null())
        .map(|task| text(&task["id"]).to_owned())
        .sorted()
        .collect()
}

/// How many succeeded. All others must have lost to one of them.
fn winners(replies: Vec<Reply>) -> usize {
    let (won, lost): (Vec<_>, Vec<_>) = replies.into_iter().partition(|reply| reply.status == 200);
    assert!(lost.iter().all(|reply| reply.status == 409), "{lost:?}");
    won.len()
}
