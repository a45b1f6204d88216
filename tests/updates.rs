//! Old facts give way to new ones, with no language model.

use serde_json::{Value, json};

use crate::harness::{Deployment, Reply, User, contents, items, one_user, path, sorted, teammates};

const JENKINS: &str = "Quill builds on Jenkins";
const BUILDKITE: &str = "Quill now builds on Buildkite";

async fn conflicts(user: &User) -> Vec<[String; 2]> {
    let page = user.get("/v1/conflicts").await.ok();
    let pair = |each: &Value| contents(&json!([each["older"], each["newer"]])).try_into().unwrap();
    items(&page["conflicts"]).iter().map(pair).collect()
}

async fn settle(user: &User, older: &Value, newer: &Value, keep: &str) -> Reply {
    user.post(
        "/v1/conflicts/settle",
        json!({"older_id": older["id"], "newer_id": newer["id"], "keep": keep}),
    )
    .await
}

#[tokio::test]
async fn an_update_retires_the_old_value_with_or_without_an_embedder() {
    for settings in [&[][..], &[("SCRUBJAY_EMBEDDER", "none")]] {
        let deployment = Deployment::start_with(settings).await;
        let ilse = deployment.user("heron", "ilse");
        let old = ilse.remember_at("2026-01-10", JENKINS).await;
        let new = ilse.remember_at("2026-06-10", BUILDKITE).await;
        ilse.settle().await;

        assert_eq!(ilse.recall("What does Quill build on?").await, [BUILDKITE]);
        assert_eq!(
            ilse.hits(json!({"query": "Quill builds", "as_of": "2026-03-01"})).await,
            [JENKINS]
        );
        assert_eq!(
            sorted(ilse.recall("What did Quill build on before?").await),
            [JENKINS, BUILDKITE]
        );
        let old = ilse.reread(&old).await;
        assert_eq!(
            (&old["superseded_by"], &old["valid_to"]),
            (&new["id"], &json!("2026-06-10T00:00:00Z"))
        );
    }
}

#[tokio::test]
async fn unrelated_facts_do_not_retire_or_doubt_each_other() {
    let (_deployment, ilse) = one_user().await;
    ilse.remember_all(&["Ilse owns billing", "Ilse owns search", "Bram lives in Tartu"]).await;
    for (project, content) in
        [("quill", "Releases ship on Monday"), ("loom", "Releases now ship on Friday")]
    {
        ilse.store(json!({"content": content, "project": project})).await;
    }
    ilse.settle().await;
    assert_eq!(ilse.list().await.len(), 5);
    assert!(conflicts(&ilse).await.is_empty());
}

#[tokio::test]
async fn a_takeover_ends_the_last_holders_fact() {
    let (_deployment, ilse) = one_user().await;
    ilse.remember_all(&["Bram is on call", "Ilse took over on-call from Bram"]).await;
    ilse.settle().await;
    assert_eq!(ilse.recall("who is on call").await, ["Ilse took over on-call from Bram"]);
}

#[tokio::test]
async fn a_paraphrase_gives_one_result_with_two_sources_and_a_new_number_never_merges() {
    let (_deployment, ilse) = one_user().await;
    let first = ilse.store(json!({"content": "Tavish drinks oolong", "tags": ["tea"]})).await;
    let second = ilse.remember("Oolong is what Tavish drinks").await;
    ilse.remember_all(&["Port is 8410", "Port is 8411"]).await;
    ilse.settle().await;

    let found = ilse.search(json!({"query": "oolong", "tags": ["tea"]})).await;
    let [hit] = items(&found["hits"]) else { panic!("{found}") };
    assert_eq!(
        (&hit["memory"]["id"], &hit["memory"]["source"]["derived_from"]),
        (&second["id"], &json!([first["id"]]))
    );
    assert_eq!(ilse.recall("port").await[..2], ["Port is 8411", "Port is 8410"]);
    assert_eq!(ilse.best("8410").await, "Port is 8410");
    ilse.erase(&second).await.ok();
    assert_eq!(ilse.list().await, ["Port is 8411", "Port is 8410"]);
}

#[tokio::test]
async fn a_doubt_keeps_both_with_the_newer_first_until_it_is_settled() {
    let (_deployment, ilse) = one_user().await;
    let old = ilse.remember("Bram lives in Tartu").await;
    let new = ilse.remember("Bram lives in Oslo").await;
    ilse.settle().await;

    assert_eq!(conflicts(&ilse).await, [["Bram lives in Tartu", "Bram lives in Oslo"]]);
    let found = ilse.search(json!({"query": "Bram lives in Tartu"})).await;
    assert_eq!(contents(&found["hits"]), ["Bram lives in Oslo", "Bram lives in Tartu"]);
    assert_eq!(found["hits"][1]["conflicts_with"], json!([new["id"]]));
    assert_eq!(
        ilse.hits(json!({"query": "Bram lives in Tartu", "limit": 1})).await,
        ["Bram lives in Oslo"]
    );

    for (keep, left) in [
        ("newer", &["Bram lives in Oslo"][..]),
        ("older", &["Bram lives in Tartu"]),
        ("both", &["Bram lives in Oslo", "Bram lives in Tartu"]),
    ] {
        settle(&ilse, &old, &new, keep).await.ok();
        assert_eq!(sorted(ilse.recall("Bram lives").await), left, "{keep}");
        assert!(conflicts(&ilse).await.is_empty());
    }
    settle(&ilse, &old, &old, "both").await.refused(400, "same memory");
}

#[tokio::test]
async fn an_undone_supersession_is_not_made_again() {
    let (_deployment, ilse) = one_user().await;
    let [old, new] =
        items(&ilse.remember_all(&[JENKINS, BUILDKITE]).await).to_vec().try_into().unwrap();
    ilse.settle().await;
    assert_eq!(ilse.edit(&old, json!({"state": "active"})).await.ok()["state"], "active");
    ilse.edit(&new, json!({"title": "CI"})).await.ok();
    ilse.settle().await;
    assert_eq!(ilse.list().await, [BUILDKITE, JENKINS]);
    assert!(conflicts(&ilse).await.is_empty());
}

#[tokio::test]
async fn the_old_fact_returns_when_its_update_is_rewritten_or_erased() {
    let (_deployment, ilse) = one_user().await;
    let [old, new] =
        items(&ilse.remember_all(&[JENKINS, BUILDKITE]).await).to_vec().try_into().unwrap();
    for (content, state) in [
        (BUILDKITE, "superseded"),
        ("Loom now builds on Buildkite", "active"),
        (BUILDKITE, "superseded"),
    ] {
        ilse.edit(&new, json!({"content": content})).await.ok();
        ilse.settle().await;
        assert_eq!(ilse.reread(&old).await["state"], state, "{content}");
    }
    ilse.erase(&new).await.ok();
    assert_eq!(ilse.recall("Quill").await, [JENKINS]);
}

#[tokio::test]
async fn a_pinned_fact_and_one_for_every_project_are_only_flagged() {
    let (_deployment, ilse) = one_user().await;
    ilse.store(json!({"content": JENKINS, "pinned": true})).await;
    ilse.remember_all(&[BUILDKITE, "The retry limit is 3"]).await;
    ilse.store(json!({"content": "The retry limit is now 5", "project": "loom"})).await;
    ilse.settle().await;
    assert_eq!((ilse.list().await.len(), conflicts(&ilse).await.len()), (4, 2));
}

#[tokio::test]
async fn a_private_update_retires_a_shared_fact_for_its_writer_alone() {
    let (_deployment, ilse, bram) = teammates().await;
    ilse.share(JENKINS).await;
    ilse.share("Osk lives in Tartu").await;
    ilse.settle().await;
    bram.remember_all(&[BUILDKITE, "Osk lives in Oslo"]).await;
    bram.settle().await;

    assert_eq!(bram.hits(json!({"query": "Quill builds", "limit": 1})).await, [BUILDKITE]);
    let found = ilse.search(json!({"query": "Quill Osk"})).await;
    assert_eq!(sorted(contents(&found["hits"])), ["Osk lives in Tartu", JENKINS]);
    assert!(
        items(&found["hits"])
            .iter()
            .all(|hit| hit["conflicts_with"] == json!([]) && hit["memory"]["valid_to"].is_null())
    );
    assert_eq!((conflicts(&ilse).await.len(), conflicts(&bram).await.len()), (0, 1));
    let facts = ilse.get("/v1/graph/facts?entity=Quill&history=true").await.ok();
    assert!(
        facts["facts"][0]["valid_to"].is_null() && !facts.to_string().contains("Buildkite"),
        "{facts}"
    );
}

#[tokio::test]
async fn a_teammates_correction_is_theirs_and_either_of_the_two_can_undo_it() {
    let (deployment, ilse, bram) = teammates().await;
    let old = ilse.share(JENKINS).await;
    ilse.settle().await;
    let new = bram.share(BUILDKITE).await;
    bram.settle().await;

    let review = ilse.get(&format!("{}/review", path(&old))).await.ok();
    assert_eq!(
        (&review["replaced_by"]["id"], &review["replaced_by"]["owner"]),
        (&new["id"], &json!("bram"))
    );
    let kept = ilse.reread(&old).await;
    assert_eq!((&kept["content"], &kept["version"]), (&json!(JENKINS), &json!(1)));

    settle(&deployment.user("heron", "osk"), &old, &new, "both").await.refused(403, "owner");
    bram.tool("revise", json!({"id": old["id"], "keep_both": new["id"]})).await.ok();
    assert_eq!(ilse.reread(&old).await["state"], "active");
}

#[tokio::test]
async fn remember_says_what_it_replaces_repeats_and_may_contradict() {
    let (_deployment, ilse) = one_user().await;
    ilse.remember_all(&[
        JENKINS,
        "Bram lives in Tartu",
        "Odile keeps bees in the old walled garden",
    ])
    .await;
    ilse.settle().await;
    for (content, list, expected) in [
        (BUILDKITE, "replaced", JENKINS),
        ("Bram lives in Oslo", "conflicts", "Bram lives in Tartu"),
        (
            "Odile keeps bees in the old walled garden too",
            "near_duplicates",
            "Odile keeps bees in the old walled garden",
        ),
    ] {
        // On a busy machine the first reply may come before the review. A repeat gives it again.
        ilse.tool("remember", json!({"content": content})).await.ok();
        ilse.settle().await;
        let reply = ilse.tool("remember", json!({"content": content})).await;
        assert_eq!(contents(&reply.data()[list]), [expected]);
        assert!(reply.ok().contains(&format!("{expected:?}")), "{}", reply.ok());
    }
}

#[tokio::test]
async fn facts_that_the_caller_states_are_compared_in_any_language() {
    let (_deployment, ilse) = one_user().await;
    for (content, city) in
        [("Bram wohnt in Tartu", "Tartu"), ("Bram ist nach Oslo gezogen", "Oslo")]
    {
        let facts = json!([{"subject": "Bram", "relation": "lives_in", "object": city}]);
        ilse.store(json!({"content": content, "facts": facts})).await;
    }
    ilse.settle().await;
    assert_eq!(conflicts(&ilse).await, [["Bram wohnt in Tartu", "Bram ist nach Oslo gezogen"]]);
}

#[tokio::test]
async fn neither_a_finding_nor_a_ruling_closes_a_circle_or_undoes_anothers_replacement() {
    let (_deployment, ilse, bram) = teammates().await;
    let shared =
        |content, at| json!({"content": content, "occurred_at": at, "visibility": "shared"});
    let middle = ilse.store(shared("Osk now lives in Oslo", "2025-05-01")).await;
    let last = ilse.store(shared("Osk now lives in Riga", "2025-09-01")).await;
    ilse.settle().await;
    let mut first = shared("Osk lives in Tartu", "2025-01-01");
    first["replaces"] = json!([last["id"]]);
    ilse.store(first).await;
    ilse.settle().await;
    assert_eq!(ilse.list().await, ["Osk lives in Tartu"]);

    settle(&bram, &middle, &bram.remember("Odile keeps bees").await, "older")
        .await
        .refused(409, "superseded");
    assert_eq!(ilse.list().await, ["Osk lives in Tartu"]);
}
