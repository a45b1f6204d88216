use itertools::Itertools as _;
use jiff::civil::{DateTime, date};
use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

/// A Wednesday.
const NOW: DateTime = date(2026, 3, 18).at(10, 0, 0, 0);
const QUOTE: (&str, &str) = ("Mail", "Re: Quote 4471 for pallets - Odile Varga");
const NOWHERE: (&str, &str) = ("Unknown", "");

#[track_caller]
fn check((app, window): (&str, &str), text: &str, expected: &str) {
    let describe = |deed: Deed| {
        let parts =
            [
                Some(deed.ruling.map_or_else(
                    || <&str>::from(deed.kind).to_owned(),
                    |ruling| ruling.to_string(),
                )),
                Some(deed.title),
                deed.debtor.map(|debtor| format!("by {debtor}")),
                Some(deed.people.join(", ")),
                Some(deed.rationale),
                deed.time.map(|time| time.strftime("%m-%d %R").to_string()),
            ];
        parts.into_iter().flatten().filter(|part| !part.is_empty()).join(" | ")
    };
    let found = deeds(text, &Setting::read(app, window), NOW).into_iter().map(describe).join("; ");
    assert_eq!(found, expected, "{text}");
}

#[test]
fn a_bare_ruling_is_about_what_is_on_the_screen() {
    for text in ["yes, go ahead", "Approved. Go ahead!", "Hi Odile, that is approved.", "LGTM"] {
        check(QUOTE, text, "APPROVED | Approved: Quote 4471 for pallets | Odile Varga");
    }
    check(
        QUOTE,
        "Sorry, we can't accept this because the lead time is too long.",
        "REJECTED | Rejected: Quote 4471 for pallets | Odile Varga | The lead time is too long",
    );
    check(
        QUOTE,
        "Let's hold off until April",
        "PENDING | On hold: Quote 4471 for pallets | Odile Varga",
    );
    check(
        QUOTE,
        "Please don't go ahead yet",
        "PENDING | On hold: Quote 4471 for pallets | Odile Varga",
    );
    check(NOWHERE, "The travel budget is approved", "APPROVED | Approved: The travel budget");
    check(NOWHERE, "I approve the second draft, thanks", "APPROVED | Approved: the second draft");
}

#[test]
fn a_stated_choice_keeps_its_words_and_its_reason() {
    check(
        NOWHERE,
        "OK so we decided to use SQLite because it needs no server.",
        "APPROVED | We decided to use SQLite | It needs no server",
    );
    check(NOWHERE, "let's go with the blue logo", "APPROVED | Let's go with the blue logo");
    check(NOWHERE, "I'll go with plan B", "APPROVED | I'll go with plan B");
    check(NOWHERE, "We decided against a rewrite", "REJECTED | We decided against a rewrite");
    check(NOWHERE, "Decision: ship on Tuesdays", "APPROVED | Decision: ship on Tuesdays");
}

#[test]
fn a_promise_has_its_parties_and_its_deadline() {
    check(
        QUOTE,
        "I'll send the order by Friday.",
        "commitment | Send the order by Friday | Odile Varga | 03-20 23:59",
    );
    check(
        NOWHERE,
        "I promised Tomas I'd fix the gate tomorrow at 3pm",
        "commitment | Fix the gate tomorrow at 3pm | Tomas | 03-19 15:00",
    );
    check(
        NOWHERE,
        "Priya Nair will draft the lease by 2 April",
        "commitment | Draft the lease by 2 April | by Priya Nair | 04-02 23:59",
    );
    check(
        NOWHERE,
        "Ana will sign by Friday. Bo will sign by Friday.",
        "commitment | Sign by Friday | by Ana | 03-20 23:59; commitment | Sign by Friday | by Bo | 03-20 23:59",
    );
    check(NOWHERE, "TODO: renew the domain", "commitment | Renew the domain");
    check(
        QUOTE,
        "Approved, I will call Bo today",
        "APPROVED | Approved: Quote 4471 for pallets | Odile Varga; commitment | Call Bo today | Bo | 03-18 23:59",
    );
    for (when, due) in [
        ("by EOD", "03-18 23:59"),
        ("by EOD Friday", "03-20 23:59"),
        ("next Monday", "03-23 23:59"),
        ("by the end of the month", "03-31 23:59"),
        ("in two weeks", "04-01 23:59"),
        ("within 2 hours", "03-18 12:00"),
        ("by 9:30", "03-19 09:30"),
        ("by 2026-05-04", "05-04 23:59"),
        ("on January 5th", "01-05 23:59"),
        ("next week", "03-27 23:59"),
    ] {
        let task = format!("eview Monday's draft {when}");
        check(NOWHERE, &format!("I'll r{task}"), &format!("commitment | R{task} | {due}"));
    }
}

#[test]
fn meetings_and_lessons_that_are_told_of_are_found() {
    check(
        NOWHERE,
        "Met with Ana, Bo and Cy Lund about the roof",
        "meeting | Meeting with Ana, Bo, Cy Lund | Ana, Bo, Cy Lund",
    );
    check(
        NOWHERE,
        "Had a call with Ana yesterday",
        "meeting | Meeting with Ana | Ana | 03-17 10:00",
    );
    check(
        ("Safari", "Tuning WAL mode"),
        "TIL checkpoints block on long readers",
        "insight | Tuning WAL mode",
    );
}

#[test]
fn questions_guesses_quotes_and_code_say_nothing() {
    for text in [
        "Should we go ahead?",
        "can we go ahead",
        "Maybe we'll go with the cheaper one",
        "We haven't decided on a vendor",
        "This needs to be approved by legal",
        "Once it is approved we can start",
        "If they agree, I'll sign it",
        "The card was declined",
        "the server rejected the request",
        "how to get a visa approved",
        "I'll probably be late",
        "I'll think about it",
        "I won't send it",
        "I'll be right back",
        "Prices will rise on Monday",
        "They decided to close early",
        "> I'll send it by Friday",
        "let approved = check(order);",
        "Meeting with Ana tomorrow",
        "Accept cookies",
        "Thanks, sounds good",
    ] {
        check(QUOTE, text, "");
    }
}

#[test]
fn a_window_gives_its_medium_people_and_topic() {
    for (app, window, expected) in [
        ("Slack", "Ana Ruiz (DM) - Acme - 2 new items - Slack", "chat | Ana Ruiz | Ana Ruiz | "),
        ("Slack", "#billing - Acme - Slack", "chat | #billing |  | billing"),
        (
            "Google Chrome",
            "(3) Fwd: Lease - me@example.org - Gmail - Google Chrome",
            "email | Lease |  | Lease",
        ),
        (
            "Firefox",
            "Meet - Roof review with Ana and Bo — Mozilla Firefox",
            "meeting | Roof review with Ana and Bo | Ana, Bo | Roof review",
        ),
        (
            "Microsoft Teams",
            "Call with Ana Ruiz | Microsoft Teams",
            "meeting | Call with Ana Ruiz | Ana Ruiz | ",
        ),
        ("Slack", "on-call (Channel) - Acme - Slack", "chat | on-call |  | on-call"),
        ("Chrome", "zoom - Google Search", "web |  |  | "),
        ("zoom.us", "Zoom Meeting", "meeting |  |  | "),
        ("zoom.us", "Zoom Workplace", "unknown |  |  | "),
        ("Code", "● main.rs — kiln — Visual Studio Code", "ide | main.rs |  | kiln"),
    ] {
        let Setting { medium, title, people, topic } = Setting::read(app, window);
        assert_eq!(
            format!("{medium} | {title} | {} | {}", people.join(", "), topic.unwrap_or_default()),
            expected
        );
    }
}

const PIECES: &str = "I'll let's go ahead with approved not to by in 99999999999 days Friday next Ana @bo, é’s met about the \n > . : decided because TODO: 3pm will 31 May promised is";

proptest! {
    #![proptest_config(ProptestConfig { cases: 2_000, rng_seed: RngSeed::Fixed(9), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_deed_has_a_text_and_nothing_is_due_in_the_past(words in prop::collection::vec(prop::sample::select(PIECES.split(' ').collect_vec()), 0..12)) {
        let text = words.join(" ");
        for deed in deeds(&text, &Setting::read("Slack", &text), NOW) {
            prop_assert!(!deed.text.is_empty());
            prop_assert!(deed.kind != Kind::Commitment || deed.time.is_none_or(|due| due.date() >= NOW.date()));
        }
    }
}
