//! The lists and the briefing.

use serde_json::{Value, json};

use super::{assert_has, assert_refused, each, hours_ago, one_desk, topic};
use crate::harness::{sorted, text};

#[tokio::test]
async fn decisions_have_both_sets_of_names_and_come_by_when_they_were_made() {
    let (_office, ilse) = one_desk().await;
    let (recent, old) = (hours_ago(1), hours_ago(24 * 40));
    let details = json!({
        "verdict": "APPROVED", "rationale": "It lasts longest", "subject": "Supplier quote",
        "counterparty": "Marta Kivi", "artifact": "Quote 114",
    });
    let more = json!({"details": details, "entities": [topic("Roofing")], "occurred_at": recent});
    let slate = ilse.node("decision", "Buy slate", more).await;
    ilse.node("decision", "Sell the van", json!({"occurred_at": old})).await;

    let all = ilse.use_tool("recall_decisions", json!({"topic": "", "person": null})).await;
    assert_eq!(each(&all, "title"), ["Buy slate", "Sell the van"]);
    assert_has(
        &all[0],
        json!({
            "id": slate["id"], "verdict": "APPROVED", "rationale": "It lasts longest",
            "subject": "Supplier quote", "timestamp": slate["occurred_at"],
            "decided_at": slate["occurred_at"], "person": "Marta Kivi", "towards_person": "Marta Kivi",
            "artifact_title": "Quote 114", "topics": ["Roofing"],
        }),
    );
    for filter in [
        json!({"topic": "ROOF"}),
        json!({"person": "kivi"}),
        json!({"query": "slat"}),
        json!({"query": "lasts"}),
        json!({"query": "supplier"}),
        json!({"days_back": 30}),
        json!({"limit": "1"}),
    ] {
        assert_eq!(
            ilse.titles("recall_decisions", filter.clone()).await,
            ["Buy slate"],
            "{filter}"
        );
    }
}

#[tokio::test]
async fn meetings_are_found_by_title_topic_or_attendee() {
    let (_office, ilse) = one_desk().await;
    ilse.node("meeting", "Stand-up", json!({"occurred_at": hours_ago(1)})).await;
    let more = json!({
        "content": "Walked the site", "occurred_at": "2020-05-01T09:00:00Z",
        "details": {"ends_at": "2020-05-01T09:45:00Z", "attendees": ["Marta", "Bram"]},
        "entities": [topic("Roofing")],
    });
    ilse.node("meeting", "Site visit", more).await;
    for filter in [
        json!({"topic": "visit"}),
        json!({"topic": "roof"}),
        json!({"attendee": "BRAM"}),
        json!({"person": "mart"}),
    ] {
        let found = ilse.use_tool("recall_meetings", filter).await;
        assert_eq!(each(&found, "title"), ["Site visit"]);
        assert_has(
            &found[0],
            json!({
                "start_time": "2020-05-01T09:00:00Z", "timestamp": "2020-05-01T09:00:00Z",
                "duration": "45 min", "attendees": ["Marta", "Bram"], "participants": ["Marta", "Bram"],
                "topics": ["Roofing"], "summary": "Walked the site",
            }),
        );
    }
    assert_eq!(ilse.titles("recall_meetings", json!({"days_back": 30})).await, ["Stand-up"]);
}

#[tokio::test]
async fn commitments_are_filtered_by_side_and_can_be_closed() {
    let (_office, ilse) = one_desk().await;
    let zone = json!({"time_zone": "Asia/Tokyo"});
    ilse.native.post("/v1/activity/settings", zone).await.ok();
    let details = json!({"creditor": "Marta", "due_at": "2020-05-01T20:00:00Z"});
    let more = json!({"content": "Send the plans by post", "details": details});
    let plans = ilse.node("commitment", "Plans", more).await;
    ilse.node("commitment", "Samples", json!({"details": {"debtor": "Marta", "creditor": "user"}}))
        .await;

    let mine = ilse.use_tool("recall_commitments", json!({"debtor": "user"})).await;
    assert_eq!(each(&mine, "title"), ["Plans"]);
    assert_has(
        &mine[0],
        json!({
            "id": plans["id"], "task": "Send the plans by post", "due_date": "2020-05-02",
            "status": "open", "overdue": true, "debtor": "user", "debtor_name": "user",
            "creditor": "Marta", "creditor_name": "Marta", "created_at": plans["occurred_at"],
        }),
    );
    let titles = async |filter| ilse.titles("recall_commitments", filter).await;
    assert_eq!(titles(json!({"debtor": "MAR"})).await, ["Samples"]);
    assert_eq!(titles(json!({"creditor": "mar"})).await, ["Plans"]);
    assert_eq!(titles(json!({"person": "marta"})).await, ["Samples", "Plans"]);

    let path = format!("/api/memory/commitments/{}", text(&plans["id"]));
    assert_refused(&ilse.trigger(&path).await, 422, "status");
    assert_refused(&ilse.trigger(&format!("{path}?status=done")).await, 422, "completed");
    let closed = ilse.trigger(&format!("{path}?status=completed")).await.ok();
    assert_has(&closed, json!({"status": "completed", "overdue": false}));
    assert_eq!(titles(json!({})).await, ["Samples"]);
    assert_eq!(titles(json!({"status": "Completed"})).await, ["Plans"]);
    assert_eq!(titles(json!({"status": "all"})).await, ["Samples", "Plans"]);
}

#[tokio::test]
async fn the_briefing_is_of_the_users_day_with_every_open_commitment() {
    let (_office, ilse) = one_desk().await;
    ilse.native.post("/v1/activity/settings", json!({"time_zone": "Asia/Tokyo"})).await.ok();
    let (within, before) = ("2020-04-30T15:00:00Z", "2020-04-30T14:59:59Z");
    let details = json!({"verdict": "REJECTED", "counterparty": "Marta", "artifact": "Quote 114"});
    let source = json!({"uri": "https://wiki.example/slate"});
    for (kind, title, time, details) in [
        ("decision", "No copper", within, details),
        ("decision", "Sell the van", before, json!({})),
        ("commitment", "Still open", before, json!({})),
        ("commitment", "Kept that day", within, json!({"status": "completed"})),
        ("commitment", "Kept before", before, json!({"status": "completed"})),
        ("meeting", "Site visit", within, json!({"attendees": ["Bram"]})),
        ("insight", "Slate lasts", within, json!({})),
    ] {
        let more = json!({"occurred_at": time, "details": details, "source": source});
        ilse.node(kind, title, more).await;
    }
    let day = ilse.get("/api/memory/briefing?date=2020-05-01").await.ok();
    let counts = json!({
        "decisions_count": 1, "commitments_count": 2, "meetings_count": 1,
        "research_insights_count": 1,
    });
    assert_has(
        &day,
        json!({"date": "2020-05-01", "project_id": "default", "summary_counts": counts}),
    );
    assert_has(
        &day["decisions"][0],
        json!({"title": "No copper", "verdict": "REJECTED", "counterparty": "Marta", "artifact_title": "Quote 114"}),
    );
    assert_eq!(sorted(each(&day["commitments"], "title")), ["Kept that day", "Still open"]);
    assert_eq!(day["meetings"][0]["participants"], json!(["Bram"]));
    assert_has(
        &day["research_insights"][0],
        json!({"topic": "Slate lasts", "takeaway": "Slate lasts", "source": source["uri"]}),
    );
    for name in ["date", "target_date"] {
        assert_eq!(ilse.use_tool("get_daily_briefing", json!({name: "2020-05-01"})).await, day);
    }
    let today = ilse.use_tool("get_daily_briefing", json!({})).await;
    assert_eq!(today["date"], ilse.native.get("/v1/briefing").await.ok()["date"]);
    assert_eq!(each(&today["commitments"], "title"), ["Still open"]);
    assert_refused(&ilse.get("/api/memory/briefing?date=May").await, 422, "date");
}

#[tokio::test]
async fn each_list_has_its_default_length() {
    let (_office, ilse) = one_desk().await;
    for kind in ["decision", "commitment", "meeting", "reflection"] {
        let memory = |number| json!({"kind": kind, "content": format!("Roof {kind} {number}")});
        ilse.native.store_all((0..12).map(memory)).await;
    }
    let length = |list: &Value| list.as_array().unwrap().len();
    for (tool, default) in
        [("recall_decisions", 10), ("recall_commitments", 10), ("recall_meetings", 5)]
    {
        assert_eq!(length(&ilse.use_tool(tool, json!({})).await), default, "{tool}");
    }
    assert_eq!(length(&ilse.get("/api/memory/reflections").await.ok()), 10);
    let query = json!({"query": "roof"});
    assert_eq!(length(&ilse.use_tool("search", query.clone()).await["results"]), 10);
    assert_eq!(length(&ilse.post("/api/search/deep", query).await.ok()["results"]), 5);
}

#[tokio::test]
async fn a_failure_is_an_object_which_a_list_tool_wraps() {
    let (_office, ilse) = one_desk().await;
    for (tool, arguments, pointer, cause) in [
        ("recall_decisions", json!({"limit": 0}), "/0/error", "limit"),
        ("recall_decisions", json!({"topic": "a", "query": "b"}), "/0/error", "only one"),
        ("recall_commitments", json!({"status": "done"}), "/0/error", "status"),
        ("recall_meetings", json!({"days_back": -1}), "/0/error", "days_back"),
        ("get_daily_briefing", json!({"date": "2026-02-30"}), "/error", "date"),
        ("search", json!({}), "/error", "query"),
        ("get_project_context", json!({}), "/error", "project_id"),
        ("save_project_context", json!({"project_id": "roof"}), "/error", "context"),
        ("save_project_context", json!({"project_id": "roof", "context": 7}), "/error", "context"),
    ] {
        let reply = ilse.use_tool(tool, arguments).await;
        assert!(reply.pointer(pointer).is_some_and(|it| text(it).contains(cause)), "{reply}");
    }
}
