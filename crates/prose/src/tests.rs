//! Texts in, and findings out.

use itertools::Itertools as _;
use jiff::Timestamp;
use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};
use scrubjay_core::{Body, UserId};

use crate::{Claim, Verdict, asks_about_past, event_at, judge, statements};

const SAID_AT: &str = "2024-03-01T10:00:00Z";

fn said_at() -> Timestamp {
    SAID_AT.parse().unwrap()
}

fn user(name: &str) -> UserId {
    name.parse().unwrap()
}

fn verdict_between([(old, by), (new, other)]: [(&str, &str); 2]) -> Option<Verdict> {
    let claim = |text, owner| Claim::of(&Body::new(text, said_at()), &user(owner));
    judge(&claim(old, by)?, &claim(new, other)?, None)
}

/// Each line is an older claim and a newer one, with a bar between them.
#[track_caller]
fn check(is_right: fn(Option<Verdict>) -> bool, pairs: &str) {
    let judged = pairs.lines().filter_map(|line| line.split_once(" | ")).map(|(old, new)| {
        (old.trim(), new, verdict_between([(old.trim(), "ilse"), (new, "ilse")]))
    });
    assert_eq!(judged.filter(|&(_, _, verdict)| !is_right(verdict)).collect_vec(), []);
}

#[test]
fn an_update_to_the_same_subject_replaces() {
    check(
        |verdict| verdict == Some(Verdict::Replaces),
        "Quill builds on Jenkins | Quill now builds on Buildkite
         Bram lives in Tartu | Bram moved to Oslo
         Bram lives in Tartu. | Bram lives in Oslo now.
         Bram moved to Oslo | Bram moved to Riga
         I work at Fenwick Mill | The user now works at Larkfield
         Bram drinks coffee | Bram no longer drinks coffee
         Bram drinks coffee | Bram doesn't drink coffee anymore
         Quill uses Redis | Quill uses Memcached instead of Redis
         Quill uses MySQL | Quill switched from MySQL to Postgres
         Quill builds on Jenkins | Quill moved to Buildkite
         Standup is at 9:15 | Standup moved to 10:00
         The standup is on Monday | We moved the standup to Thursday
         The API port is 8410 | The API port is now 8411
         Ilse owns billing | Bram now owns billing
         Bram is on call | Ilse took over on-call from Bram
         The default branch is master | The default branch is now trunk
         Bram does not drive | Bram now drives",
    );
}

#[test]
fn a_doubt_is_flagged_and_retires_nothing() {
    check(
        |verdict| matches!(verdict, Some(Verdict::Conflicts | Verdict::MayConflict)),
        "Port is 8410 | Port is 8411
         Bram lives in Tartu | Bram lives in Oslo
         Ilse owns billing | Bram owns billing
         Bram drives | Bram does not drive
         Bram speaks French and German | Bram no longer speaks French
         Bram lives in Tartu. He keeps bees. | Bram now lives in Oslo",
    );
}

#[test]
fn what_can_both_be_true_is_left_alone() {
    check(
        |verdict| verdict.is_none(),
        "Ilse owns billing | Ilse owns search
         Ilse owns billing | Ilse now owns search
         Ilse owns billing | Bram lives in Tartu
         Quill builds on Jenkins | Loom now builds on Buildkite
         Quill builds on Jenkins | Quill now also builds on Buildkite
         Quill builds on Jenkins | Quill might move to Buildkite
         Quill builds on Jenkins | Does Quill now build on Buildkite?
         Bram lives in Tartu | Bram used to live in Oslo
         Bram lives in Tartu | Bram's mother moved to Oslo
         Bram drinks tea | Bram no longer drinks beer
         Kiln 4 cools for 19 hours | Kiln 5 now cools for 12 hours",
    );
}

#[test]
fn a_marker_word_alone_retires_nothing() {
    check(
        |verdict| verdict != Some(Verdict::Replaces),
        "We ship to Norway, Sweden and Finland | We no longer ship to Norway
         We ship to Norway | We no longer ship from Norway
         I drink coffee | I no longer drink coffee after lunch
         Ilse is allergic to gluten | Ilse quit gluten
         Bram owns the billing service | Bram stopped the billing service
         Ilse is allergic to milk | Ilse drinks water instead of milk
         I drink tea in the evening | I drink coffee in the morning, not tea
         The app is available in French | The app is now available in German
         Quill runs on Windows | Quill now runs on macOS
         Quill builds on Jenkins | Quill moved to Postgres
         Acme is our customer | Globex is now our customer",
    );
}

#[test]
fn a_rewording_repeats_unless_a_number_name_negation_or_role_differs() {
    check(
        |verdict| verdict == Some(Verdict::Repeats),
        "Tavish drinks oolong | Oolong is what Tavish drinks
         Ilse owns billing | Billing is owned by Ilse.
         Ilse is the release manager | The release manager is Ilse",
    );
    check(
        |verdict| verdict != Some(Verdict::Repeats),
        "Port is 8410 | Port is 8411
         Ilse reports to Bram | Bram reports to Ilse
         Tavish drinks oolong | Tavish drank oolong
         Tavish drinks oolong | Tavish never drinks oolong
         We chose Rust because it is fast | We chose Rust because it is safe
         Alert when load > 5 | Alert when load < 5
         The field is userId | The field is userID",
    );
}

#[test]
fn each_writer_is_their_own_i() {
    assert_eq!(
        verdict_between([("I live in Tartu", "ilse"), ("I now live in Oslo", "bram")]),
        None
    );
    let by_name =
        verdict_between([("I live in Tartu", "ilse"), ("Ilse now lives in Oslo", "bram")]);
    assert_eq!(by_name, Some(Verdict::Replaces));
}

#[test]
fn names_of_every_sort_are_found() {
    let text = "Dr. Nerys Vale, aka Nez, patched parseConfig in src/app/config.rs for the Quill project \
        on 4 February. Then v2.4.1 shipped. Osk lives near Fenwick Mill (FM).";
    let found = statements(&Body::new(text, said_at()), &user("ilse"));
    let entities = found
        .entities
        .iter()
        .map(|each| format!("{} {} {}", each.name, each.r#type, each.aliases.join("")));
    let entities = entities.map(|line| line.trim().to_owned()).collect_vec();
    for expected in [
        "Nerys Vale person Nez",
        "parseConfig identifier",
        "src/app/config.rs path",
        "Quill project",
        "2024-02-04 date",
        "v2.4.1 version",
        "Osk person",
        "Fenwick Mill thing FM",
    ] {
        assert!(
            entities.iter().any(|line| line == expected),
            "{expected:?} is not among {entities:?}"
        );
    }
}

#[test]
fn the_placeholder_of_a_secret_names_nothing() {
    let body = Body::new("The key of Quill is [REDACTED_API_KEY]", said_at());
    let found = statements(&body, &user("ilse"));
    assert_eq!(
        found.entities.iter().map(|each| &each.name).collect_vec(),
        ["Quill", "key of Quill"]
    );
}

#[test]
fn a_fact_is_a_subject_a_relation_and_an_object() {
    for (text, expected) in [
        ("Quill now builds on Buildkite.", "Quill|builds on|Buildkite"),
        ("I row on Sundays these days", "ilse|row on|Sundays"),
        (
            "The staging database is rebuilt on Sunday because it fills up",
            "staging database|is rebuilt on|Sunday",
        ),
        ("Quill might move to Buildkite", ""),
    ] {
        let facts = statements(&Body::new(text, said_at()), &user("ilse")).facts;
        assert_eq!(
            facts
                .iter()
                .map(|each| [&each.subject, &each.relation, &each.object].iter().join("|"))
                .join("\n"),
            expected
        );
    }
}

#[test]
fn an_event_is_dated_from_when_it_was_told() {
    for (text, expected) in [
        ("I sold the van yesterday", "2024-02-29"),
        ("Three weeks ago we moved", "2024-02-05"),
        ("Bram has lived in Oslo since March 2021", "2021-03-01"),
        ("Bram moved to Oslo in 2019", "2019-01-01"),
        ("From 1 June, standup is at ten", "2024-06-01"),
        ("The launch is on 6 January", ""),
        ("The deadline moved to 3 January", ""),
        ("Ilse works at Acme, which was founded in 1990", ""),
        ("Sales were higher than last year", ""),
        ("I sold the van today", ""),
    ] {
        let day = event_at(text, said_at()).map(|time| time.strftime("%F").to_string());
        assert_eq!(day.unwrap_or_default(), expected, "{text}");
    }
}

#[test]
fn only_a_question_about_what_once_held_asks_about_the_past() {
    for query in [
        "What did Quill build on before?",
        "Where did Bram use to live",
        "previous CI system",
        "Where did Bram live in January?",
    ] {
        assert!(asks_about_past(query, said_at()), "{query}");
    }
    for query in [
        "What did we decide on CI?",
        "What to run before deploying",
        "Which tool is used to build Quill?",
    ] {
        assert!(!asks_about_past(query, said_at()), "{query}");
    }
}

fn texts() -> impl Strategy<Value = String> {
    let words = "Bram Ilse's I my the is not no longer now moved to from instead of and , ; . ? : - ( ) & = \
        took over stopped replaced with lives in on these days don't can't 's ’ 8410 v1.2 src/a.rs aka \
        yesterday March 2019 what by has been 钥匙 é Postgres used Dr.";
    let word = prop_oneof![9 => select(words.split_whitespace().map(str::to_owned).collect_vec()), 1 => "\\PC{0,6}"];
    vec((word, select(&[" ", " ", " ", "", "\n"][..])), 0..14)
        .prop_map(|parts| parts.into_iter().map(|(word, gap)| word + gap).collect())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 4_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_gives_statements_that_can_be_stored(text in texts(), other in texts()) {
        let stated = statements(&Body::new(&text, said_at()), &user("ilse"));
        prop_assert_eq!(Body { stated, ..Body::new("text", said_at()) }.validate(), Ok(()));
        event_at(&text, said_at());
        verdict_between([(&text, "ilse"), (&other, "ilse")]);
    }

    #[test]
    fn no_text_replaces_itself(text in texts()) {
        prop_assert_ne!(verdict_between([(&text, "ilse"), (&text, "ilse")]), Some(Verdict::Replaces));
    }
}
