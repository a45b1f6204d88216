//! Threads, speakers and dates in ranking, and what scores mean.

use serde_json::{Value, json};

use crate::harness::{contents, items, one_user, teammates, text};

fn message(thread: &str, speaker: &str, content: &str) -> Value {
    json!({"kind": "message", "thread": thread, "speaker": speaker, "content": content})
}

#[tokio::test]
async fn an_answer_is_found_through_the_question_before_it() {
    let (_deployment, ilse) = one_user().await;
    let chatter =
        (0..150).map(|number| message("lunch", "Tavish", &format!("Soup number {number}")));
    let exchange = [
        message("kiln", "Odile", "Which glaze cracked in the firing?"),
        message("kiln", "Tavish", "Celadon, sadly"),
    ];
    ilse.store_all(exchange.into_iter().chain(chatter)).await;
    ilse.settle().await;

    let reply = ilse.search(json!({"query": "glaze that cracked", "limit": 2})).await;
    assert!(contents(&reply["hits"]).contains(&"Celadon, sadly".to_owned()), "{reply}");
}

#[tokio::test]
async fn naming_a_speaker_prefers_what_they_said_and_what_is_said_of_them() {
    let (_deployment, ilse) = one_user().await;
    ilse.store_all([
        message("one", "Odile Brandt", "I drink oolong"),
        message("two", "Tavish", "I drink cider"),
        message("three", "user", "Rename the column"),
        json!({"content": "Tavish owns billing"}),
        json!({"content": "Nerys owns search"}),
        json!({"content": "The user table is sharded"}),
    ])
    .await;

    assert_eq!(ilse.best("What does Odile drink?").await, "I drink oolong");
    assert_eq!(ilse.best("what does tavish drink").await, "I drink cider");
    assert_eq!(ilse.best("What does Tavish own?").await, "Tavish owns billing");
    assert_eq!(ilse.best("user table").await, "The user table is sharded");
}

#[tokio::test]
async fn naming_a_date_prefers_what_happened_then_or_names_it_too() {
    let (_deployment, ilse) = one_user().await;
    let on = |day: &str, content: &str| json!({"content": content, "occurred_at": day});
    ilse.store_all([
        on("2025-03-04", "Deployed the importer"),
        on("2025-06-20", "Deployed the exporter"),
        on("2024-11-02", "The audit is booked for March"),
        json!({"content": "Deployed the scheduler"}),
    ])
    .await;

    assert_eq!(ilse.best("what was deployed in March 2025").await, "Deployed the importer");
    assert_eq!(ilse.best("deployed on 2025-06-20").await, "Deployed the exporter");
    assert_eq!(ilse.best("audit in March").await, "The audit is booked for March");
}

#[tokio::test]
async fn a_query_about_nothing_stored_is_marked_and_a_threshold_empties_it() {
    let (_deployment, ilse) = one_user().await;
    ilse.remember_all(&["Odile keeps bees", "My car broke", "Call a doctor"]).await;
    let ask = |query, min_score| ilse.search(json!({"query": query, "min_score": min_score}));

    assert_eq!(ask("submarine periscope", 0.0).await["low_confidence"], true);
    assert!(items(&ask("submarine periscope", 0.5).await["hits"]).is_empty());
    let found = ask("who keeps bees", 0.5).await;
    assert_eq!(found["low_confidence"], false);
    assert_eq!(contents(&found["hits"]), ["Odile keeps bees"]);

    let said = ilse.tool("recall", json!({"query": "submarine periscope"})).await;
    assert!(said.ok().contains("Low confidence"), "{}", said.0);
    let over = ilse.post("/v1/recall", json!({"query": "bees", "min_score": 1.5})).await;
    over.refused(400, "min_score");
}

#[tokio::test]
async fn an_explanation_adds_up_to_the_order_and_to_the_first_score() {
    let (_deployment, ilse) = one_user().await;
    ilse.remember_all(&["Odile keeps bees", "Bees sting", "My car broke"]).await;
    ilse.settle().await;
    let total = |signals: &Value| -> f64 {
        items(signals).iter().map(|signal| signal["contribution"].as_f64().unwrap()).sum()
    };

    let reply = ilse.search(json!({"query": "who keeps bees", "explain": true})).await;
    let totals = Vec::from_iter(items(&reply["hits"]).iter().map(|hit| total(&hit["explanation"])));
    assert!(totals.len() == 3 && totals.is_sorted_by(|left, right| left > right), "{reply}");
    let names = items(&reply["hits"][0]["explanation"]).iter().map(|each| text(&each["name"]));
    assert!(names.into_iter().any(|name| name == "keywords"), "{reply}");
    let first = 1.0 / (1.0 + (-total(&reply["explanation"])).exp());
    assert!((first - reply["hits"][0]["score"].as_f64().unwrap()).abs() < 1e-4, "{reply}");

    assert_eq!(ilse.search(json!({"query": "bees"})).await["hits"][0]["explanation"], json!([]));
    assert!(ilse.cli(&["recall", "bees", "--explain"]).await.ok().contains("keywords +"));
}

#[tokio::test]
async fn a_teammates_private_words_and_speakers_change_no_reading_of_a_query() {
    let (_deployment, ilse, bram) = teammates().await;
    ilse.remember("Nerys fired the kiln").await;
    ilse.settle().await;
    let request = json!({"query": "Did Nerys fire the porcelein in KILN-77?", "explain": true});
    let before = ilse.search(request.clone()).await;

    bram.store(message("secret", "Nerys", "Porcelain for KILN-77")).await;
    bram.settle().await;
    assert_eq!(ilse.search(request).await, before);
}
