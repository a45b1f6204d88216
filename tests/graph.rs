//! Entities, facts and communities.

use scrubjay_core::Role;
use serde_json::{Value, json};

use crate::harness::{User, contents, items, one_user, teammates, text, until};

fn names(list: &Value) -> Vec<&str> {
    items(list).iter().map(|item| text(&item["name"])).collect()
}

async fn entities(user: &User) -> Value {
    user.get("/v1/graph/entities?history=true").await.ok()["entities"].take()
}

async fn explore(user: &User, request: Value) -> Value {
    user.post("/v1/graph/explore", request).await.ok()
}

/// All that the graph's routes tell a user about a name.
async fn everything(user: &User, name: &str) -> String {
    let mut replies = String::new();
    for list in ["entities", "facts", "communities"] {
        replies += &user.get(&format!("/v1/graph/{list}?history=true")).await.ok().to_string();
    }
    replies += &user
        .post("/v1/graph/search", json!({"query": name, "as_of": "2100-01-01"}))
        .await
        .ok()
        .to_string();
    replies + &user.post("/v1/graph/explore", json!({"entity": name, "depth": 3})).await.body
}

#[tokio::test]
async fn exploring_gives_facts_history_and_two_hops_of_neighbours() {
    let (_deployment, ilse) = one_user().await;
    ilse.remember_at("2026-01-10", "Quill builds on Jenkins").await;
    let new = ilse.remember_at("2026-06-10", "Quill now builds on Buildkite").await;
    ilse.remember_all(&["Osk maintains Quill", "Osk lives in Tartu"]).await;
    ilse.settle().await;

    let found = explore(&ilse, json!({"entity": "the QUILL", "depth": 2})).await;
    assert_eq!(
        (&found["entity"]["type"], &found["entity"]["mentions"]),
        (&json!("project"), &json!(2))
    );
    assert_eq!(names(&found["neighbours"]), ["Osk", "Buildkite", "Tartu"]);
    assert_eq!(
        (&found["neighbours"][2]["depth"], &found["neighbours"][2]["via"]),
        (&json!(2), &json!("Osk"))
    );
    assert_eq!(found["facts"][1]["object"], "Buildkite");
    assert_eq!(contents(&found["history"]), ["Quill builds on Jenkins"]);

    let retired = explore(&ilse, json!({"entity": "Jenkins"})).await;
    assert_eq!(retired["facts"][0]["valid_to"], "2026-06-10T00:00:00Z");
    let by_id = ilse.tool("explore", json!({"id": new["id"]})).await;
    assert_eq!(contents(&by_id.data()["history"]), ["Quill builds on Jenkins"]);
    assert!(
        by_id.ok().contains(r#"(from 2026-06-10, by ilse): "Quill builds on Buildkite""#),
        "{}",
        by_id.ok()
    );
    assert!(ilse.cli(&["explore", "Quill"]).await.ok().contains("2026-06-10 to now"));
    assert!(
        ilse.cli(&["graph", "facts", "Quill", "--as-of", "2026-02-01"])
            .await
            .ok()
            .contains("Quill builds on Jenkins")
    );

    assert_eq!(explore(&ilse, json!({"entity": "Quill", "limit": 1})).await["truncated"], true);
    ilse.post("/v1/graph/explore", json!({"entity": "Loom"}))
        .await
        .refused(404, "no memory mentions");
    ilse.post("/v1/graph/explore", json!({})).await.refused(400, "entity");
}

#[tokio::test]
async fn aliases_join_mentions_for_those_who_can_see_them() {
    let (_deployment, ilse, bram) = teammates().await;
    ilse.share("Nerys Vale keeps bees").await;
    ilse.share("Nez lives in Tartu").await;
    ilse.share("Nerys likes oolong").await;
    let entity = json!({"name": "Nerys Vale", "type": "Person", "aliases": ["Nez"]});
    ilse.tool("remember", json!({"content": "she signs with a nickname", "entities": [entity]}))
        .await
        .ok();
    ilse.settle().await;

    for name in ["Nez", "nerys vale", "Nerys"] {
        let found = explore(&ilse, json!({"entity": name})).await;
        assert_eq!(
            (&found["entity"]["name"], &found["entity"]["mentions"]),
            (&json!("Nerys Vale"), &json!(4)),
            "{name}"
        );
    }
    assert!(!names(&entities(&ilse).await).contains(&"Nez"));
    assert_eq!(
        contents(&explore(&bram, json!({"entity": "Nez"})).await["memories"]),
        ["Nez lives in Tartu"]
    );
}

#[tokio::test]
async fn a_stated_fact_has_its_own_times_and_every_source() {
    let (_deployment, ilse, bram) = teammates().await;
    let fact = json!({"subject": "Osk", "relation": "chairs", "object": "Guild", "valid_from": "2020-01-01", "valid_to": "2022-01-01"});
    for (user, content) in [(&ilse, "minutes of the guild"), (&bram, "from the archive")] {
        user.store(json!({"content": content, "visibility": "shared", "facts": [fact]})).await;
        user.settle().await;
    }
    assert_eq!(ilse.get("/v1/graph/facts").await.ok()["facts"], json!([]));
    let facts = ilse.get("/v1/graph/facts?entity=guild&as_of=2021-01-01").await.ok();
    let [fact] = items(&facts["facts"]) else { panic!("{facts}") };
    assert_eq!(
        Vec::from_iter(items(&fact["sources"]).iter().map(|source| text(&source["owner"]))),
        ["ilse", "bram"]
    );
    ilse.post("/v1/memories", json!({"content": "x", "facts": [{"subject": "Osk"}]}))
        .await
        .refused(400, "facts[0]: relation");
}

#[tokio::test]
async fn the_graph_shows_nothing_of_what_is_private_unshared_or_edited_out() {
    let (deployment, ilse, bram) = teammates().await;
    let shared = ilse.share("Nerys attends Larkfield Clinic").await;
    ilse.remember("Nerys owes Fenwick Mill").await;
    let edited = ilse.share("Nerys met Tavish").await;
    ilse.settle().await;
    let seen = everything(&bram, "Nerys").await;
    assert!(
        seen.contains("Larkfield") && seen.contains("Tavish") && !seen.contains("Fenwick"),
        "{seen}"
    );
    assert!(!everything(&deployment.user("stoat", "ilse"), "Nerys").await.contains("Larkfield"));

    deployment.embedder.fail_on("", 503);
    ilse.edit(&shared, json!({"visibility": "private"})).await.ok();
    ilse.edit(&edited, json!({"content": "Nerys met a friend"})).await.ok();
    let seen = everything(&bram, "Nerys").await;
    assert!(!seen.contains("Larkfield") && !seen.contains("Tavish"), "{seen}");
}

#[tokio::test]
async fn an_erased_name_is_in_no_table_and_no_reply() {
    let (deployment, ilse) = one_user().await;
    let entities = json!([{"name": "Larkfield Clinic", "aliases": ["Larkfield"]}]);
    let memory = ilse
        .store(json!({"content": "Nerys attends Larkfield Clinic", "entities": entities}))
        .await;
    ilse.edit(&memory, json!({"tags": ["health"]})).await.ok();
    ilse.remember("Nerys attends choir practice").await;
    ilse.settle().await;
    assert!(
        deployment
            .dump()
            .await
            .lines()
            .any(|row| row.starts_with("facts") && row.contains("larkfield"))
    );

    ilse.erase(&memory).await.ok();
    ilse.settle().await;
    assert!(!deployment.dump().await.contains("larkfield"));
    assert!(!everything(&ilse, "Nerys").await.contains("Larkfield"));
}

#[tokio::test]
async fn an_entity_lasts_as_long_as_something_mentions_it() {
    let (_deployment, ilse) = one_user().await;
    let notes = ilse.remember_all(&["Osk keeps bees", "Osk visited Fenwick Mill"]).await;
    ilse.settle().await;
    assert_eq!(names(&entities(&ilse).await), ["Fenwick Mill", "Osk"]);
    ilse.erase(&notes[1]).await.ok();
    assert_eq!(names(&entities(&ilse).await), ["Osk"]);
}

#[tokio::test]
async fn no_edge_dangles_after_erasing_by_tag_by_date_or_by_expiry() {
    let (deployment, ilse) = one_user().await;
    ilse.remember_at("2020-01-01", "Osk lives in Tartu").await;
    let doomed = ilse
        .store_all([
            json!({"content": "Osk lives in Oslo", "tags": ["draft"]}),
            json!({"content": "Osk now lives in Riga", "occurred_at": "2021-01-01"}),
            json!({"content": "Osk lives in Porto"}),
        ])
        .await;
    ilse.settle().await;
    let ids = Vec::from_iter(items(&doomed).iter().map(|memory| text(&memory["id"])));
    let edges = deployment
        .dump()
        .await
        .lines()
        .filter(|row| row.starts_with("links") || row.starts_with("super"))
        .collect::<String>();
    assert!(ids.iter().all(|id| edges.contains(id)), "{edges}");

    ilse.post("/v1/memories/forget", json!({"tags": ["draft"], "confirm": true})).await.ok();
    ilse.post(
        "/v1/memories/forget",
        json!({"since": "2021-01-01", "until": "2021-01-02", "confirm": true}),
    )
    .await
    .ok();
    ilse.edit(&doomed[2], json!({"expires_at": "2022-01-01"})).await.ok();
    assert_eq!(names(&entities(&ilse).await), ["Osk", "Tartu"]);
    deployment.user_in_role("heron", "root", Role::Admin).post("/v1/runs", json!({})).await.ok();
    until("only the audit log names an erased memory", async || {
        let dump = deployment.dump().await;
        let mut rows = dump.lines().filter(|row| !row.starts_with("audit"));
        rows.all(|row| ids.iter().all(|id| !row.contains(id)))
    })
    .await;
    assert_eq!(ilse.list().await, ["Osk lives in Tartu"]);
}

#[tokio::test]
async fn communities_are_named_and_each_draws_on_one_pool() {
    let (_deployment, ilse, bram) = teammates().await;
    for content in
        ["Osk maintains Quill", "Quill depends on Postgres", "Odile visited Fenwick Mill"]
    {
        ilse.share(content).await;
    }
    ilse.remember("Quill worries Tavish").await;
    ilse.settle().await;
    let list =
        async |user: &User| user.get("/v1/graph/communities").await.ok()["communities"].take();
    assert_eq!(names(&list(&bram).await), ["Quill, Osk, Postgres", "Fenwick Mill, Odile"]);
    assert_eq!(
        names(&list(&ilse).await),
        ["Quill, Osk, Postgres", "Fenwick Mill, Odile", "Quill, Tavish"]
    );
    assert!(bram.cli(&["graph", "communities"]).await.ok().contains("(3 entities)"));
}

#[tokio::test]
async fn lists_of_the_graph_are_paged_without_loss() {
    let (_deployment, ilse) = one_user().await;
    ilse.store_all((0..7).map(|number| json!({"content": format!("Osk wrote tool_{number}")})))
        .await;
    ilse.settle().await;
    for (list, filter, total) in
        [("entities", "prefix=TOOL", 7), ("facts", "entity=osk", 7), ("facts", "history=false", 7)]
    {
        let (mut ids, mut token) = (std::collections::HashSet::new(), String::new());
        loop {
            let page = ilse
                .get(&format!("/v1/graph/{list}?{filter}&page_size=3&page_token={token}"))
                .await
                .ok();
            assert!(items(&page[list]).iter().all(|item| ids.insert(item["id"].clone())));
            token = text(&page["next_page_token"]).to_owned();
            if token.is_empty() {
                break;
            }
        }
        assert_eq!(ids.len(), total, "{list}?{filter}");
    }
}
