//! A scripted day of 500 bundles, with no model.

use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use super::*;
use crate::harness::{one_user, sorted, text};

type Bundle = (&'static str, &'static str, &'static str);

/// What fills the day, and says nothing that belongs in a briefing.
const ROUTINE: [Bundle; 13] = [
    ("Code", "retry.rs — ledger — Visual Studio Code", "let approved = check(order);"),
    (
        "Code",
        "retry.rs — ledger — Visual Studio Code",
        "// the gateway rejected the request, so back off",
    ),
    ("Terminal", "zsh", "git commit --amend"),
    ("Slack", "#ledger - Heron - Slack", "has anyone decided on a name?"),
    ("Slack", "#ledger - Heron - Slack", "the card was declined again in staging"),
    ("Slack", "Bram Okoro (DM) - Heron - Slack", "I'll probably be late"),
    ("Slack", "Bram Okoro (DM) - Heron - Slack", "Thanks, sounds good"),
    ("Safari", "Search", "how to get an expense approved"),
    ("Safari", "Tuning WAL mode", ""),
    (
        "Mail",
        "Re: Offsite - Maren Falk",
        "Maybe we'll go with the lake house. It needs to be approved first.",
    ),
    ("1Password 8", "Vault", "I'll change the master key tomorrow"),
    ("zoom.us", "Zoom Workplace", ""),
    ("Calendar", "Meeting with Maren Falk", ""),
];

/// What matters, by its place in the day.
const NOTABLE: [(usize, Bundle); 14] = [
    (12, ("Mail", "Re: Quote 4471 for pallets - Odile Varga", "yes, go ahead")),
    (
        13,
        (
            "Mail",
            "Re: Quote 4472 for crates - Odile Varga",
            "Sorry, we can't accept this because it is over budget.",
        ),
    ),
    (95, ("Slack", "#ledger - Heron - Slack", "We decided to keep Postgres for the ledger")),
    (96, ("Slack", "#ledger - Heron - Slack", "We decided to keep Redis for the cache")),
    (140, ("Slack", "Bram Okoro (DM) - Heron - Slack", "I'll send you the draft by Friday")),
    (141, ("Slack", "Maren Falk (DM) - Heron - Slack", "I'll send you the budget by Monday")),
    (200, ("Chrome", "Fix retry keys · Pull Request #88 · GitHub", "LGTM")),
    (
        250,
        (
            "Notes",
            "Today",
            "Met with Tomas Rey about the lease. Tomas will draft the renewal by 2 April.",
        ),
    ),
    (
        300,
        (
            "Mail",
            "Re: Audit dates - Priya Nair",
            "Hi Priya,\nI will book the room tomorrow.\nLet's go with the second week.",
        ),
    ),
    (333, ("Notes", "Today", "TODO: renew the domain")),
    (410, ("Safari", "Tuning WAL mode", "TIL long readers block checkpoints")),
    (
        450,
        (
            "Slack",
            "Bram Okoro (DM) - Heron - Slack",
            "I promised Odile I'd return the samples next week",
        ),
    ),
    (470, ("Mail", "Re: Offsite - Maren Falk", "Let's hold off until April")),
    (499, ("Terminal", "zsh", "exit")),
];

fn bundle_at(place: usize) -> Bundle {
    match place {
        30..45 => ("zoom.us", "Stand-up with Bram and Maren", ""),
        360..404 => ("Chrome", "Meet - Audit planning with Priya Nair", ""),
        _ => NOTABLE
            .iter()
            .find(|(at, _)| *at == place)
            .map_or(ROUTINE[place * 5 % ROUTINE.len()], |(_, bundle)| *bundle),
    }
}

#[tokio::test]
async fn its_briefing_holds_the_decisions_promises_and_meetings_and_nothing_else() {
    let (_deployment, ilse) = one_user().await;
    // The day crosses midnight in UTC.
    ilse.post(SETTINGS, json!({"time_zone": "America/Los_Angeles"})).await.ok();
    let morning: Timestamp = "2026-03-18T09:00-07:00".parse().unwrap();
    for place in 0..500 {
        let ((app, window, text), at) =
            (bundle_at(place), morning + SignedDuration::from_mins(place as i64));
        ilse.post(EVENTS, json!({"app": app, "window": window, "text": text, "occurred_at": at}))
            .await
            .ok();
    }
    ilse.settle().await;

    let briefing = ilse.get("/v1/briefing?date=2026-03-18").await.ok();
    let list = |name: &str, details: [&str; 2]| {
        let line = |memory: &Value| {
            let parts =
                [&memory["title"], &memory["details"][details[0]], &memory["details"][details[1]]];
            parts.map(|part| part.as_str().unwrap_or_default()).join(" | ")
        };
        sorted(items(&briefing[name]).iter().map(line).collect())
    };
    assert_eq!(
        list("decisions", ["verdict", "counterparty"]),
        [
            "Approved: Fix retry keys | APPROVED | ",
            "Approved: Quote 4471 for pallets | APPROVED | Odile Varga",
            "Let's go with the second week | APPROVED | Priya Nair",
            "On hold: Offsite | PENDING | Maren Falk",
            "Rejected: Quote 4472 for crates | REJECTED | Odile Varga",
            "We decided to keep Postgres for the ledger | APPROVED | ",
            "We decided to keep Redis for the cache | APPROVED | ",
        ]
    );
    assert_eq!(
        list("commitments", ["creditor", "due_at"]),
        [
            "Book the room tomorrow | Priya Nair | 2026-03-20T06:59:59Z",
            "Draft the renewal by 2 April | user | 2026-04-03T06:59:59Z",
            "Renew the domain |  | ",
            "Return the samples next week | Odile | 2026-03-28T06:59:59Z",
            "Send you the budget by Monday | Maren Falk | 2026-03-24T06:59:59Z",
            "Send you the draft by Friday | Bram Okoro | 2026-03-21T06:59:59Z",
        ]
    );
    assert_eq!(
        list("meetings", ["subject", "ends_at"]),
        [
            "Audit planning with Priya Nair | Audit planning | 2026-03-18T22:44:00Z",
            "Meeting with Tomas Rey | lease | ",
            "Stand-up with Bram and Maren | Stand-up | 2026-03-18T16:45:00Z",
        ]
    );
    assert!(text(&briefing["insights"][0]["content"]).contains("long readers"));
}
