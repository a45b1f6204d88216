//! The life cycle through the native API, tools and commands.

use scrubjay_core::Role;
use serde_json::json;

use crate::harness::{
    Deployment, EAGER_COUNTING, contents, eventually, one_user, path, teammates, text,
};

#[tokio::test]
async fn a_native_fact_fades_only_once_its_tenant_says_so_and_recalls_keep_it() {
    let mut deployment = Deployment::start_with(&[EAGER_COUNTING]).await;
    let ilse = deployment.user("heron", "ilse");
    let admin = deployment.user_in_role("heron", "root", Role::Admin);
    let used = ilse.remember("Odile keeps bees").await;
    ilse.remember("Tavish drinks oolong").await;
    deployment.live_on_day(40).await;
    assert_eq!(ilse.post("/v1/runs", json!({"own": true})).await.ok()["archived"], 0);
    ilse.post("/v1/lifecycle", json!({"fade_facts": true})).await.refused(403, "admin");
    admin.post("/v1/lifecycle", json!({"fade_facts": true})).await.ok();
    assert_eq!(ilse.post("/v1/runs", json!({"own": true})).await.ok()["archived"], 0);

    deployment.live_on_day(80).await;
    ilse.best("bees").await;
    eventually("the recall is counted", async || {
        (ilse.reread(&used).await["recall_count"] == 1).then_some(())
    })
    .await;
    let dry = admin.post("/v1/runs", json!({"dry_run": true})).await.ok();
    let run = admin.post("/v1/runs", json!({})).await.ok();
    assert_eq!([&dry["actions"], &run["actions"]], [&json!([]); 2]);
    assert_eq!(ilse.get(&format!("/v1/runs/{}", text(&run["id"]))).await.ok()["archived"], 1);
    assert_eq!(ilse.list().await, ["Odile keeps bees"]);
    assert_eq!(ilse.remember("Osk throws pots").await["fades"], true);
    admin.post("/v1/lifecycle", json!({"fade_facts": false})).await.ok();
    assert_eq!(ilse.reread(&used).await["fades"], false);
}

#[tokio::test]
async fn a_link_needs_an_own_source_and_a_visible_target_and_goes_with_either() {
    let (_deployment, ilse, bram) = teammates().await;
    let (own, shared, hidden) =
        (ilse.remember("amber").await, bram.share("birch").await, bram.remember("cedar").await);
    let link = |from: &serde_json::Value, to: &serde_json::Value| json!({"source_id": from["id"], "target_id": to["id"], "relation": "supports"});
    ilse.post("/v1/links", link(&own, &hidden)).await.refused(404, "no memory");
    ilse.post("/v1/links", link(&shared, &own)).await.refused(403, "owner");
    ilse.tool("revise", json!({"id": own["id"], "link_to": shared["id"], "relation": "supports"}))
        .await
        .ok();
    let links = format!("{}/links", path(&shared));
    assert_eq!(contents(&ilse.get(&links).await.ok()["links"]), ["amber"]);
    assert_eq!(bram.get(&links).await.ok()["links"], json!([]));
    assert_eq!(bram.post("/v1/links/remove", link(&own, &shared)).await.ok()["deleted"], false);

    ilse.erase(&own).await.ok();
    assert_eq!(ilse.get(&links).await.ok()["links"], json!([]));
}

#[tokio::test]
async fn the_command_line_covers_the_life_cycle() {
    let (_deployment, ilse) = one_user().await;
    let json = async |arguments: &[&str]| ilse.cli(&[arguments, &["--json"]].concat()).await.json();
    let one = json(&["remember", "todo: feed the bees", "--fades"]).await;
    let other = json(&["remember", "hives face south", "--fades", "--type", "Semantic"]).await;
    let (one, other) = (text(&one["id"]), text(&other["id"]));
    assert_eq!(
        json(&["link", one, other, "-r", "part_of", "--strength", "0.5"]).await["relation"],
        "part_of"
    );
    assert_eq!(
        contents(&json(&["show", other, "--links"]).await["links"]),
        ["todo: feed the bees"]
    );
    assert_eq!(
        json(&["show", one, "--related", "--relation", "causes"]).await["related"],
        json!([])
    );
    assert_eq!(json(&["unlink", one, other, "-r", "part_of"]).await["deleted"], true);
    assert_eq!(
        json(&["revise", one, "--importance", "0.8", "-t", "hive"]).await["tags"],
        json!(["hive"])
    );
    assert_eq!(json(&["revise", one, "-t", ""]).await["tags"], json!([]));
    assert_eq!(
        contents(&json(&["list", "--search", "bee", "--min-importance", "0.7"]).await["memories"]),
        ["todo: feed the bees"]
    );
    assert_eq!(
        contents(&json(&["recall", "bees", "--by-use", "--type", "semantic"]).await["hits"]),
        ["hives face south"]
    );
    assert_eq!(json(&["stats"]).await["untagged"]["count"], 2);
    assert!(ilse.cli(&["health"]).await.ok().contains("With no link: 2 memories"));

    let key = "decay.thresholds.forgotten";
    assert_eq!(json(&["config", key, "1"]).await["settings"], json!({key: "1.0"}));
    assert!(ilse.cli(&["consolidate", "--dry-run"]).await.ok().contains("Dry run: 2 archived"));
    let run = json(&["consolidate"]).await;
    assert_eq!(json(&["consolidate", "log", text(&run["id"])]).await["actions"], run["actions"]);
    assert_eq!(json(&["revise", one, "--restore"]).await["state"], "active");
    assert_eq!(json(&["consolidate", "undo", text(&run["id"])]).await["undone"], 2);
    assert_eq!(json(&["config", key, "--reset"]).await["changed"], json!([]));
    assert_eq!(json(&["forget", "--archive", "--below-retrievability", "1"]).await["count"], 2);
}

#[tokio::test]
async fn a_teammate_neither_removes_a_link_nor_moves_a_stability() {
    let (_deployment, ilse, bram) = teammates().await;
    let (hers, his) = (ilse.share("amber").await, bram.share("birch").await);
    ilse.relate(&hers["id"], "causes", &his["id"], 1.0).await;
    let link = json!({"source_id": hers["id"], "target_id": his["id"], "relation": "causes"});
    bram.post("/v1/links/remove", link).await.refused(403, "owner");
    bram.life("config", json!({"key": "retrieval.weights.graph", "value": 0})).await;
    bram.life("recall", json!({"query": "birch", "limit": 1})).await;
    assert_eq!(
        [&bram.reread(&his).await["recall_count"], &ilse.reread(&hers).await["stability"]],
        [&json!(1), &json!(2.0)]
    );
}

#[tokio::test]
async fn saying_a_memory_again_is_a_use_of_it() {
    let (mut deployment, ilse) = one_user().await;
    let id = ilse.keep("Odile keeps bees", "episodic").await;
    deployment.live_on_day(30).await;
    assert_eq!(ilse.keep("Odile keeps bees", "episodic").await, id);
    assert_eq!(ilse.life("consolidate", json!({})).await["count"], 0);
    let again = ilse
        .life(
            "store",
            json!({"content": "Odile keeps bees", "type": "procedural", "importance": 1}),
        )
        .await;
    assert_eq!([&again["stability"], &again["importance"]], [60.0, 1.0]);
}
