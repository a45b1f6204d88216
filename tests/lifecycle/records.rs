//! Storing, editing, linking, listing and removing.

use serde_json::{Value, json};

use super::{COPIES, assert_near, column};
use crate::harness::{contents, items, one_user};

#[tokio::test]
async fn wording_gives_a_type_an_importance_and_a_stability() {
    let (_deployment, ilse) = one_user().await;
    for (arguments, memory_type, importance, stability) in [
        (json!({"content": "todo: rotate the keys"}), "working", 0.4, 0.04),
        (json!({"content": "Yesterday we met Ola"}), "episodic", 0.6, 2.0),
        (json!({"content": "Oslo is a port city"}), "semantic", 0.5, 14.0),
        (json!({"content": "How to wedge clay", "importance": 7}), "procedural", 1.0, 60.0),
        (json!({"content": "some chatter", "source": "conversation"}), "working", 0.4, 0.04),
        (
            json!({"content": "I throw pots", "type": "Identity", "importance": 0}),
            "identity",
            0.1,
            365.0,
        ),
    ] {
        let memory = ilse.life("store", arguments).await;
        let expected =
            [json!(memory_type), json!(importance), json!(stability), json!(0), json!("active")];
        assert_eq!(
            ["memory_type", "importance", "stability", "access_count", "state"]
                .map(|name| memory[name].clone()),
            expected
        );
        assert_near(&memory["retrievability"], 1.0);
        assert_eq!(memory.as_object().unwrap().len(), 14);
    }
}

#[tokio::test]
async fn an_update_saves_a_version_and_keeps_links_made_by_hand() {
    let (_deployment, ilse) = one_user().await;
    let (twin, other) =
        (ilse.keep(COPIES[0], "episodic").await, ilse.keep("Odile keeps bees", "episodic").await);
    let id = ilse.life("store", json!({"content": COPIES[1], "tags": ["shed"]})).await["id"].take();
    ilse.relate(&id, "relates_to", &other, 0.3).await;
    let links = ilse.life_of(&id).await["relationships"].take();
    assert_eq!(
        (column(&links, "memory_id"), column(&links, "direction")),
        (json!([twin, other]), json!(["outgoing", "outgoing"]))
    );

    let edit =
        json!({"id": id, "content": "glaze dries overnight", "type": "semantic", "tags": []});
    let edited = ilse.life("update", edit).await;
    assert_eq!((&edited["stability"], &edited["tags"]), (&json!(14.0), &json!([])));
    ilse.life("update", json!({"id": id})).await;
    ilse.life("archive", json!({"id": id})).await;
    let whole = ilse.life_of(&id).await;
    assert_eq!(column(&whole["relationships"], "memory_id"), json!([other]));
    assert_eq!(contents(&whole["versions"]), ["glaze dries overnight", COPIES[1]]);
    let first = json!({"changed": ["content", "type", "tags"], "old_content": COPIES[1], "old_type": "episodic"});
    assert_eq!(column(&whole["versions"], "metadata"), json!([{"changed": []}, first]));
}

#[tokio::test]
async fn links_are_walked_breadth_first_through_active_memories_and_never_doubled() {
    let (_deployment, ilse) = one_user().await;
    let mut ids = Vec::new();
    for content in ["amber", "birch", "cedar", "dune"] {
        ids.push(ilse.keep(content, "semantic").await);
    }
    let link = ilse.relate(&ids[0], "causes", &ids[1], 0.4).await;
    assert_eq!(ilse.relate(&ids[0], "causes", &ids[1], 0.9).await["id"], link["id"]);
    ilse.relate(&ids[2], "part_of", &ids[1], 1.0).await;
    ilse.relate(&ids[2], "supersedes", &ids[3], 0.5).await;
    let walk = async |arguments: Value| ilse.life("related", arguments).await;

    let reached = walk(json!({"id": ids[0], "depth": 3})).await;
    assert_eq!(
        (contents(&reached), column(&reached, "depth")),
        (vec!["birch".into(), "cedar".into(), "dune".into()], json!([1, 2, 3]))
    );
    assert_eq!(column(&column(&reached, "relationship"), "strength"), json!([0.9, 1.0, 0.5]));
    assert_eq!(reached[1]["relationship"]["source_id"], ids[2]);
    assert_eq!(
        contents(&walk(json!({"id": ids[0], "depth": 3, "rel_types": ["causes"]})).await),
        ["birch"]
    );
    ilse.life("archive", json!({"id": ids[2]})).await;
    assert_eq!(contents(&walk(json!({"id": ids[0], "depth": 3})).await), ["birch"]);

    let link = json!({"source_id": ids[0], "target_id": ids[1], "rel_type": "causes"});
    assert_eq!(ilse.life("unrelate", link.clone()).await, json!({"deleted": true}));
    assert_eq!(ilse.life("unrelate", link).await, json!({"deleted": false}));
}

#[tokio::test]
async fn a_list_takes_every_filter_and_covers_what_is_archived() {
    let (_deployment, ilse) = one_user().await;
    ilse.remember("Oslo is a port city").await;
    ilse.converse("chat", &[("user", "bees again")]).await;
    let old = ilse
        .life("store", json!({"content": "keeping bees", "tags": ["a", "b"], "importance": 0.9}))
        .await;
    ilse.life("store", json!({"content": "todo: feed the bees", "tags": ["a"]})).await;
    assert_eq!(ilse.life("archive", json!({"ids": [old["id"], "nope"]})).await["archived"], 1);
    let all = ["todo: feed the bees", "keeping bees", "Oslo is a port city"];
    for (arguments, expected) in [
        (json!({}), &all[..]),
        (json!({"offset": 1, "limit": 1}), &all[1..2]),
        (json!({"search": "BEE"}), &all[..2]),
        (json!({"search": "keep bees", "state": "archived"}), &all[1..2]),
        (json!({"search": "the"}), &[]),
        (json!({"tags": ["a", "b"]}), &all[1..2]),
        (json!({"type": "semantic"}), &all[2..]),
        (json!({"importance_min": 0.5, "importance_max": 0.5}), &all[2..]),
        (json!({"time_range": {"start": old["created_at"], "end": old["created_at"]}}), &all[1..2]),
    ] {
        assert_eq!(
            contents(&ilse.life("list", arguments.clone()).await["memories"]),
            expected,
            "{arguments}"
        );
    }

    assert_eq!(ilse.life("restore", json!({"id": old["id"]})).await["state"], "active");
    assert_eq!(ilse.life("restore", json!({"id": old["id"]})).await, Value::Null);
    assert_eq!(ilse.life("restore", json!({"ids": [old["id"]]})).await, json!({"restored": []}));
    assert_eq!(
        ilse.life("delete", json!({"id": old["id"], "confirm": true})).await,
        json!({"deleted": 1})
    );
    assert_eq!(items(&ilse.life("list", json!({})).await["memories"]).len(), 2);
}

#[tokio::test]
async fn only_a_whole_word_on_one_side_is_a_contradiction() {
    let (_deployment, ilse) = one_user().await;
    let plain = ilse.keep(COPIES[0], "semantic").await;
    ilse.keep(&format!("note {}", COPIES[0]), "semantic").await;
    let contradicting = async |id| {
        let links = ilse.life_of(id).await["relationships"].take();
        items(&links).iter().filter(|link| link["rel_type"] == "contradicts").count()
    };
    assert_eq!(contradicting(&plain).await, 0);
    let denial = ilse.keep(&COPIES[0].replace("hangs", "never hangs"), "semantic").await;
    ilse.keep(&COPIES[1].replace("hangs", "never hangs"), "semantic").await;
    assert_eq!(contradicting(&denial).await, 2);

    let hits = ilse.life("recall", json!({"query": COPIES[0]})).await["memories"].take();
    let hit = items(&hits).iter().find(|hit| hit["id"] == plain).unwrap();
    assert_eq!(hit["contradictions"][0]["memory_id"], denial);
    assert_near(&hit["contradictions"][0]["strength"], (18.0_f64 / 19.0).sqrt());
}
