//! The consolidator's passes: what they change, what they leave alone, and their undo.

use serde_json::{Value, json};

use crate::{
    harness::{
        Deployment, User, contents, eventually, items, one_user, path, sorted, teammates, text,
    },
    lifecycle::{COPIES, assert_near, column},
};

async fn consolidate(user: &User) -> Value {
    user.settle().await;
    user.post("/v1/runs", json!({"own": true})).await.ok()
}

async fn undo(user: &User, run: &Value) -> Value {
    user.post(&format!("/v1/runs/{}/undo", text(&run["id"])), json!({})).await.ok()
}

#[tokio::test]
async fn three_near_copies_consolidated_twice_leave_exactly_one_and_an_undo_leaves_three() {
    let (_deployment, ilse) = one_user().await;
    let mut ids = Vec::new();
    for (content, tag, importance) in
        [(COPIES[0], "a", 0.5), (COPIES[1], "b", 0.9), (COPIES[2], "c", 0.5)]
    {
        ids.push(
            ilse.life(
                "store",
                json!({"content": content, "tags": [tag], "importance": importance}),
            )
            .await["id"]
                .take(),
        );
    }
    let neighbour = ilse.keep("Odile keeps bees", "semantic").await;
    ilse.relate(&neighbour, "supports", &ids[0], 0.6).await;
    let dry = ilse.life("consolidate", json!({"dry_run": true})).await;
    assert_eq!(ilse.list().await.len(), 4);

    let run = consolidate(&ilse).await;
    assert_eq!(column(&run["actions"], "memory_id"), json!([ids[1], ids[1]]), "{run}");
    assert_eq!(column(&dry["actions"], "target_id"), json!([ids[1], ids[1]]));
    assert_eq!(consolidate(&ilse).await["actions"], json!([]));
    let survivor = ilse.life_of(&ids[1]).await;
    let content = text(&survivor["memory"]["content"]);
    assert_eq!(ilse.list().await, ["Odile keeps bees", content]);
    for at in [0, 2] {
        assert!(
            content.starts_with(COPIES[1])
                && content.contains(&format!(
                    "\n\n[Merged from {}]: {}",
                    text(&ids[at]),
                    COPIES[at]
                ))
        );
    }
    assert_eq!(
        (items(&survivor["memory"]["tags"]).len(), items(&survivor["versions"]).len()),
        (3, 2)
    );
    let count = |whole: &Value, relation| {
        items(&whole["relationships"]).iter().filter(|link| link["rel_type"] == relation).count()
    };
    assert_eq!([count(&survivor, "supersedes"), count(&survivor, "supports")], [2, 1]);

    assert_eq!(undo(&ilse, &run).await["undone"], 2);
    assert_eq!(consolidate(&ilse).await["actions"], json!([]));
    assert_eq!(ilse.list().await, ["Odile keeps bees", COPIES[2], COPIES[1], COPIES[0]]);
    let survivor = ilse.life_of(&ids[1]).await;
    assert_eq!((&survivor["memory"]["tags"], count(&survivor, "supports")), (&json!(["b"]), 0));
}

#[tokio::test]
async fn what_never_fades_survives_a_merge_and_an_undo_keeps_later_edits() {
    let (_deployment, ilse) = one_user().await;
    let fading = ilse
        .store(json!({"content": COPIES[1], "fades": true, "importance": 1, "tags": ["b"]}))
        .await;
    let lasting = ilse.remember(&format!("{} nail", COPIES[0])).await;
    let (id, far) = (&lasting["id"], ilse.keep("Odile keeps bees", "semantic").await);
    ilse.relate(id, "causes", &far, 0.2).await;
    for relation in ["causes", "supports"] {
        ilse.relate(&fading["id"], relation, &far, 0.9).await;
    }
    let run = consolidate(&ilse).await;
    assert_eq!(column(&run["actions"], "memory_id"), json!([id]));

    ilse.relate(id, "supports", &far, 1.0).await;
    ilse.edit(&lasting, json!({"tags": ["b", "mine"]})).await.ok();
    ilse.erase(&fading).await.ok();
    undo(&ilse, &run).await;
    let whole = ilse.life_of(id).await;
    assert_eq!(
        (&whole["memory"]["content"], &whole["memory"]["tags"]),
        (&lasting["content"], &json!(["mine"]))
    );
    assert_eq!(column(&whole["relationships"], "strength"), json!([1.0, 0.2]));
}

#[tokio::test]
async fn erasing_a_survivor_takes_only_the_copies_that_it_still_holds() {
    let (_deployment, ilse) = one_user().await;
    for (project, rewrites, left) in [("quill", false, 404), ("loom", true, 200)] {
        let copy = |content| json!({"content": content, "fades": true, "project": project});
        let pair = ilse.store_all([COPIES[0], COPIES[1]].map(copy)).await;
        assert_eq!(consolidate(&ilse).await["merged"], 1);
        if rewrites {
            ilse.edit(&pair[0], json!({"content": "buy milk"})).await.ok();
        }
        ilse.erase(&pair[0]).await.ok();
        assert_eq!(ilse.get(&path(&pair[1])).await.status, left);
    }
}

#[tokio::test]
async fn nothing_merges_across_a_boundary_a_number_a_name_or_a_negation() {
    let (_deployment, ilse, bram) = teammates().await;
    let fading = |content: &str| json!({"content": content, "fades": true});
    let with = |word: &str| fading(&COPIES[0].replace("hangs", &format!("{word} hangs")));
    ilse.store_all([fading(COPIES[0]), with("8410"), with("8411"), with("of Ola"), with("of Osk")])
        .await;
    ilse.store_all([
        json!({"content": COPIES[1], "fades": true, "project": "loom"}),
        json!({"content": COPIES[1], "fades": true, "visibility": "shared"}),
        json!({"content": COPIES[1], "fades": true, "pinned": true}),
    ])
    .await;
    bram.store(json!({"content": COPIES[2], "fades": true, "visibility": "shared"})).await;
    bram.settle().await;
    assert_eq!(consolidate(&ilse).await["actions"], json!([]));

    let denial = ilse.store(with("never")).await;
    let run = consolidate(&ilse).await;
    assert!(run["flagged"].as_i64() > Some(0) && run["merged"] == 0, "{run}");
    let links = async || ilse.get(&format!("{}/links", path(&denial))).await.ok();
    let before = links().await;
    assert_eq!((consolidate(&ilse).await["actions"].take(), links().await), (json!([]), before));
    assert_eq!(ilse.list().await.len(), 10);
}

#[tokio::test]
async fn use_and_links_promote_and_an_undone_promotion_stays_undone() {
    let (_deployment, ilse) = one_user().await;
    let (hub, steps) = (
        ilse.keep("amber", "working").await,
        ilse.keep("first wedge then throw", "episodic").await,
    );
    let lasting = ilse.keep("birch", "semantic").await;
    assert_eq!(consolidate(&ilse).await["actions"], json!([]));
    ilse.relate(&hub, "causes", &lasting, 1.0).await;
    ilse.relate(&lasting, "follows", &hub, 1.0).await;
    for _ in 0..3 {
        ilse.life("recall", json!({"query": "wedge", "limit": 1})).await;
    }

    let run = consolidate(&ilse).await;
    assert_eq!(column(&run["actions"], "to_type"), json!(["episodic", "procedural"]));
    assert_eq!(ilse.life_of(&steps).await["memory"]["stability"], 60.0);
    undo(&ilse, &run).await;
    assert_eq!(consolidate(&ilse).await["actions"], json!([]));
    let memory = ilse.life_of(&steps).await["memory"].take();
    assert_eq!(memory["memory_type"], "episodic");
    assert_near(&memory["stability"], 2.0);
}

#[tokio::test]
async fn forgetting_reaches_the_oldest_spares_the_pinned_and_can_be_undone_by_its_owner_alone() {
    let (mut deployment, ilse, bram) = teammates().await;
    ilse.store_all(
        (0..300).map(|n| json!({"content": format!("note{n}"), "fades": true, "pinned": n == 7})),
    )
    .await;
    ilse.settle().await;
    deployment.live_on_day(30).await;
    let run = consolidate(&ilse).await;
    assert_eq!((&run["archived"], ilse.list().await), (&json!(299), vec!["note7".to_owned()]));

    let at = format!("/v1/runs/{}", text(&run["id"]));
    bram.get(&at).await.refused(404, "no run");
    bram.post(&format!("{at}/undo"), json!({})).await.refused(404, "no run");
    assert_eq!(undo(&ilse, &run).await["undone"], 299);
    assert_eq!(
        (consolidate(&ilse).await["archived"].take(), ilse.list().await.len()),
        (json!(0), 300)
    );
}

#[tokio::test]
async fn a_run_that_is_killed_has_logged_just_what_it_did_and_the_next_does_the_rest() {
    let (mut deployment, ilse) = one_user().await;
    ilse.store_all((0..600).map(|n| json!({"content": format!("note{n}"), "fades": true}))).await;
    ilse.settle().await;
    deployment.live_on_day(30).await;
    let archived = async || {
        let runs = ilse.get("/v1/runs").await.ok()["runs"].take();
        items(&runs).iter().map(|run| run["archived"].as_u64().unwrap() as usize).sum::<usize>()
    };
    let start = ilse.request(reqwest::Method::POST, "/v1/runs").json(&json!({"own": true}));
    let _call = tokio::spawn(start.send());
    eventually("it has begun", async || Some(archived().await).filter(|&count| count > 0)).await;
    deployment.restart().await;

    assert_eq!(archived().await + ilse.list().await.len(), 600);
    ilse.post("/v1/runs", json!({"own": true})).await.ok();
    assert_eq!((archived().await, ilse.list().await.len()), (600, 0));
}

#[tokio::test]
async fn a_year_of_timed_runs_keeps_what_was_used_or_pinned_and_archives_the_rest() {
    let mut deployment = Deployment::start_with(&[("SCRUBJAY_CONSOLIDATE_EVERY", "100ms")]).await;
    let ilse = deployment.user("heron", "ilse");
    let typed = |content, memory_type| json!({"content": content, "fades": true, "facets": {"memory_type": memory_type}});
    let kept = [
        typed("used monthly", "episodic"),
        typed("procedure unused", "procedural"),
        typed("identity", "identity"),
        json!({"content": "pinned", "fades": true, "pinned": true}),
        json!({"content": "shared", "fades": true, "visibility": "shared"}),
        json!({"content": "decision", "fades": true, "kind": "decision"}),
        json!({"content": "native"}),
    ];
    let lost = [
        typed("abandoned early", "episodic"),
        typed("scribble", "working"),
        typed("outing", "episodic"),
        typed("trivia", "semantic"),
    ];
    ilse.store_all(kept.iter().chain(&lost).cloned()).await;
    ilse.settle().await;
    for day in (0..=364).step_by(28) {
        deployment.live_on_day(day).await;
        assert_eq!(ilse.best("monthly").await, "used monthly");
        if day < 30 {
            assert_eq!(ilse.best("abandoned").await, "abandoned early");
        }
        let is_done = async || {
            let dry = ilse.post("/v1/runs", json!({"own": true, "dry_run": true})).await.ok();
            (dry["archived"] == 0).then_some(())
        };
        eventually("the timed run has archived what is forgotten", is_done).await;
    }
    assert_eq!(sorted(ilse.list().await), sorted(contents(&kept.into())));
    let archived = ilse.get("/v1/memories?states=archived").await.ok()["memories"].take();
    assert_eq!(sorted(contents(&archived)), sorted(contents(&lost.into())));
}
