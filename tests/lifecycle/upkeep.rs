//! Statistics, health and settings.

use std::fs;

use serde_json::json;

use super::{assert_near, column};
use crate::harness::{Deployment, Outcome, Service, one_user};

#[tokio::test]
async fn statistics_and_health_follow_the_curve() {
    let (mut deployment, ilse) = one_user().await;
    let forgotten = ilse.keep("todo: rotate the keys", "working").await;
    let fading = ilse.keep("Yesterday we met Ola", "episodic").await;
    let tagged =
        ilse.life("store", json!({"content": "Oslo is a port city", "tags": ["geo"]})).await["id"]
            .take();
    ilse.relate(&fading, "describes", &tagged, 1.0).await;
    deployment.live_on_day(18).await;

    let stats = ilse.life("stats", json!({})).await;
    let by_type = json!({"working": 1, "episodic": 1, "semantic": 1, "procedural": 0});
    assert_eq!(
        stats["counts"],
        json!({"by_type": by_type, "by_state": {"active": 3, "archived": 0}})
    );
    assert_eq!([&stats["decay"]["fading_count"], &stats["decay"]["forgotten_count"]], [1, 1]);
    assert_near(&stats["decay"]["avg_retrievability_by_type"]["episodic"], (-1.0_f64).exp());
    let health = ilse.life("health", json!({})).await;
    let item = json!([{"id": forgotten, "content_preview": "todo: rotate the keys", "memory_type": "working"}]);
    assert_eq!([&health["decay"]["at_risk"], &health["orphans"]["no_relations"]], [&item, &item]);
    let coverage = json!({"untagged_count": 2, "top_tags": [{"tag": "geo", "count": 1}], "total_unique_tags": 1});
    assert_eq!(
        health["gaps"],
        json!({"empty_types": ["procedural"], "sparse_types": [], "tag_coverage": coverage})
    );
    assert_eq!(health["consolidation"]["never_run"], true);

    let run = ilse.life("consolidate", json!({})).await;
    assert_eq!(
        (&run["count"], column(&run["actions"], "source_ids")),
        (&json!(1), json!([[forgotten]]))
    );
    assert_eq!(
        ilse.life("health", json!({})).await["consolidation"]["last_run_summary"],
        json!({"archive": 1})
    );
    assert_eq!(
        ilse.life("archive", json!({"below_retrievability": 0.5})).await,
        json!({"archived": 1})
    );
    assert_eq!(ilse.list().await, ["Oslo is a port city"]);
}

#[tokio::test]
async fn a_users_settings_are_checked_outlive_a_restart_and_beat_the_file() {
    let mut deployment = Deployment::stopped().await;
    let file = deployment.scratch().join("lifecycle.yaml");
    let yaml = "\u{feff}storage:\r\n  path: x\r\n\r\ndecay:\r\n  initial_stability:\r\n    episodic: 5\r\n    semantic: 6\r\n";
    fs::write(&file, yaml).unwrap();
    deployment.set("SYNAPTRA_CONFIG", file.to_str().unwrap());
    deployment.restart().await;
    let (ilse, key) = (deployment.user("heron", "ilse"), "decay.initial_stability.episodic");
    assert_eq!(
        ilse.life("config", json!({"key": key, "value": "7"})).await,
        json!({"key": key, "value": 7.0, "action": "set"})
    );
    for arguments in [
        json!({"key": key, "value": -1}),
        json!({"key": key, "value": "soon"}),
        json!({"key": "decay.nope"}),
    ] {
        assert!(ilse.life_error("config", arguments).await.contains("decay."));
    }

    deployment.restart().await;
    for (memory_type, stability) in [("episodic", 7.0), ("semantic", 6.0), ("procedural", 60.0)] {
        let memory = ilse.life("store", json!({"content": memory_type, "type": memory_type})).await;
        assert_eq!(memory["stability"], stability);
    }
    assert_eq!(ilse.life("config", json!({})).await["retrieval"]["weights"]["keyword"], 0.7);

    deployment.kill().await;
    fs::write(&file, "decay:\n  growth_factor: lots\n").unwrap();
    let mut serve = deployment.serve(deployment.first(Service::Ingest), "127.0.0.1:0");
    assert_eq!(Outcome::of(&mut serve, "").await.failed("decay.growth_factor"), 2);
}
