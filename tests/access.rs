//! Nobody reads, counts or changes a memory that they may not see.

use futures::future::join_all;
use scrubjay_core::Role;
use serde_json::{Value, json};

use crate::harness::{
    Deployment, Service, contents, items, one_user, path, teammates, text, until,
};

#[tokio::test]
async fn a_private_memory_does_not_exist_for_teammates_admins_or_other_tenants() {
    let (deployment, ilse, bram) = teammates().await;
    let memory = ilse.remember("Nerys attends Larkfield Clinic").await;
    ilse.settle().await;
    let admin = deployment.user_in_role("heron", "osk", Role::Admin);
    let namesake = deployment.user("stoat", "ilse");

    for outsider in [bram, admin, namesake] {
        for route in ["", "/versions", "/similar", "/related"] {
            outsider.get(&(path(&memory) + route)).await.refused(404, "no memory");
        }
        outsider.edit(&memory, json!({"content": "Changed"})).await.refused(404, "no memory");
        outsider.erase(&memory).await.refused(404, "no memory");
        let replacement = json!({"content": "Changed", "replaces": [memory["id"]]});
        outsider.post("/v1/memories", replacement).await.refused(404, "no memory");
        let everything = json!({"all": true, "confirm": true});
        assert_eq!(outsider.post("/v1/memories/forget", everything).await.ok()["count"], 0);

        assert!(outsider.recall("Larkfield").await.is_empty());
        assert!(outsider.list().await.is_empty());
        assert_eq!(outsider.get("/v1/brief").await.ok()["recent"], json!([]));
        assert_eq!(outsider.status().await["memories"], 0);
        assert!(!outsider.tool("recall", json!({"query": "Nerys"})).await.ok().contains("Clinic"));
    }
    assert_eq!(ilse.get(&path(&memory)).await.ok(), memory);
}

#[tokio::test]
async fn a_teammate_reads_a_shared_memory_but_not_its_past_and_cannot_change_it() {
    let (_deployment, ilse, bram) = teammates().await;
    let memory = ilse.remember("A private first draft").await;
    let shared = json!({"content": "Standup is at nine", "visibility": "shared"});
    let memory = ilse.edit(&memory, shared).await.ok();
    ilse.settle().await;

    assert_eq!(bram.recall("standup").await, ["Standup is at nine"]);
    let versions = bram.get(&format!("{}/versions", path(&memory))).await.ok();
    assert_eq!(contents(&versions["versions"]), ["Standup is at nine"]);
    bram.edit(&memory, json!({"content": "Changed"})).await.refused(403, "");
    bram.erase(&memory).await.refused(403, "");
    assert_eq!(bram.get(&path(&memory)).await.ok(), memory);

    ilse.edit(&memory, json!({"visibility": "private"})).await.ok();
    assert!(bram.recall("standup").await.is_empty());
}

#[tokio::test]
async fn a_reader_cannot_write() {
    let (deployment, ilse) = one_user().await;
    let memory = ilse.remember("Odile keeps bees").await;
    let reader = deployment.user_in_role("heron", "ilse", Role::Reader);

    for reply in [
        reader.post("/v1/memories", json!({"content": "New"})).await,
        reader.post("/v1/memories/batch", json!({"memories": [{"content": "New"}]})).await,
        reader.post("/v1/memories/forget", json!({"all": true, "confirm": true})).await,
        reader.edit(&memory, json!({"content": "New"})).await,
        reader.erase(&memory).await,
    ] {
        assert_eq!(reply.refused(403, "writer"), "role_required");
    }
    reader.tool("remember", json!({"content": "New"})).await.refused("writer");
    assert_eq!(reader.list().await, ["Odile keeps bees"]);
}

#[tokio::test]
async fn a_request_cannot_name_another_user() {
    let (_deployment, ilse, bram) = teammates().await;
    bram.remember("Bram lives in Tartu").await;

    for field in ["user_id", "owner", "tenant"] {
        let (recall, write) =
            (json!({"query": "Tartu", field: "bram"}), json!({"content": "Forged", field: "bram"}));
        ilse.post("/v1/recall", recall.clone()).await.refused(400, field);
        ilse.post("/v1/memories", write.clone()).await.refused(400, field);
        ilse.get(&format!("/v1/memories?{field}=bram")).await.refused(400, field);
        ilse.tool("recall", recall).await.refused(field);
        ilse.tool("remember", write).await.refused(field);
    }
    assert_eq!(bram.list().await, ["Bram lives in Tartu"]);
}

#[tokio::test]
async fn tenants_that_write_at_once_over_two_connections_see_only_their_own() {
    tenants_that_write_at_once_stay_apart(Deployment::stopped().await).await;
}

pub(crate) async fn tenants_that_write_at_once_stay_apart(deployment: Deployment) {
    let deployment = deployment.started_with(&[("SCRUBJAY_DATABASE_CONNECTIONS", "2")]).await;
    let tenants =
        ["heron", "stoat"].map(|tenant| (tenant, deployment.user_at_each_gateway(tenant, "ilse")));
    let writes = (0..200).map(async |number| {
        let (tenant, users) = &tenants[number % 2];
        let user = &users[number / 2 % users.len()];
        user.share(&format!("A marked note of the same sort from {tenant} {number}")).await
    });
    join_all(writes).await;

    for (tenant, users) in &tenants {
        let own = |found: &[String]| found.iter().all(|content| content.contains(tenant));
        for user in users {
            user.settle().await;
            for found in [user.recall("marked note heron stoat").await, user.list().await] {
                assert!(found.len() == 100 && own(&found), "{tenant}: {found:?}");
            }
            assert_eq!(user.status().await["memories"], 100);
        }
        // An earlier note may have been linked before there was anything to link it to.
        let last = users[0].share(&format!("A marked note of the same sort from {tenant}")).await;
        users[0].settle().await;
        for user in users {
            let walk = user.get(&format!("{}/related?depth=3", path(&last))).await.ok();
            let walk = contents(&walk["related"]);
            assert!(!walk.is_empty() && own(&walk), "{tenant}: {walk:?}");
        }
    }
}

#[tokio::test]
async fn a_read_does_not_depend_on_which_tenant_wrote_last() {
    reads_ignore_the_last_writer(Deployment::stopped().await).await;
}

pub(crate) async fn reads_ignore_the_last_writer(deployment: Deployment) {
    let deployment = deployment.started().await;
    let notes =
        [("heron", "The heron nest is by the weir"), ("stoat", "The stoat nest is under the wall")];
    for (tenant, note) in notes {
        deployment.user(tenant, "ilse").share(note).await;
    }

    for search in deployment.each(Service::Search) {
        until("each search replica has answered", async || {
            for (tenant, note) in notes {
                for user in deployment.user_at_each_gateway(tenant, "ilse") {
                    assert_eq!(user.recall("nest").await, [note]);
                }
            }
            deployment[search].metrics().await.sum("scrubjay_rpcs_total", &["/Recall"]) > 0.0
        })
        .await;
    }
}

#[tokio::test]
async fn other_peoples_private_writes_change_none_of_my_scores() {
    let (deployment, ilse, bram) = teammates().await;
    ilse.remember_all(&["The kiln cools overnight", "Glaze needs a hot kiln", "Buy glaze"]).await;
    ilse.share("The kiln room is locked").await;
    ilse.settle().await;
    let scores = async || -> Vec<(String, Value)> {
        let reply = ilse.search(json!({"query": "kiln glaze"})).await;
        let score = |hit: &Value| (text(&hit["memory"]["id"]).to_owned(), hit["score"].clone());
        items(&reply["hits"]).iter().map(score).collect()
    };
    let before = scores().await;
    assert_eq!(before.len(), 4);

    for (other, visibility) in [(bram, "private"), (deployment.user("stoat", "ilse"), "shared")] {
        let note = |number| json!({"content": format!("kiln {number}"), "visibility": visibility});
        other.store_all((0..50).map(note)).await;
        other.settle().await;
    }
    assert_eq!(scores().await, before);
}
