//! The normal form of a path, and when two overlap.

use proptest::{prelude::*, test_runner::RngSeed};
use scrubjay_core::task::LockPath;

fn path(text: &str) -> LockPath {
    LockPath::read(text).unwrap().unwrap()
}

#[test]
fn paths_overlap_by_whole_names_with_case_and_without_wildcards() {
    for (left, right, expected) in [
        ("./app//db/", "app", true),
        ("./app//db/", r"app\db\pool.rs", true),
        ("app/db", "app/dbx", false),
        ("docs/../app", "app/db", true),
        ("/../etc", "/etc", true),
        ("/", "/etc", true),
        ("/", "app", true),
        ("./", "app", true),
        (".", "/etc", false),
        ("/app", "app", false),
        ("App", "app/db", false),
        ("a_p", "app/db", false),
        ("%", "app/db", false),
        ("*", "app", false),
    ] {
        assert_eq!(path(left).overlaps(&path(right)), expected, "{left} and {right}");
    }
}

fn names() -> impl Strategy<Value = Vec<String>> {
    prop::collection::vec("[aA_%]{1,2}", 1..4)
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::with_cases(512)
    })]

    #[test]
    fn the_normal_form_reads_as_itself(text in r"[aé /\\.]{0,12}") {
        if let Ok(Some(normal)) = LockPath::read(&text) {
            prop_assert_eq!(path(&normal.to_string()), normal);
        }
    }

    #[test]
    fn every_spelling_has_one_normal_form(
        names in names(),
        slash in prop::sample::select(vec!["/", "//", r"\", "/./", "/x/../"]),
    ) {
        let spelt = format!(" .{slash}{}{slash} ", names.join(slash));
        prop_assert_eq!(path(&spelt).to_string(), names.join("/"));
    }

    #[test]
    fn two_paths_overlap_just_when_one_leads_to_the_other(left in names(), right in names()) {
        let expected = left.starts_with(&right) || right.starts_with(&left);
        prop_assert_eq!(path(&left.join("/")).overlaps(&path(&right.join("/"))), expected);
    }
}
