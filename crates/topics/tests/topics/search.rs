//! Near duplicates, keywords and snippets.

use scrubjay_topics::{Gist, Keywords};

#[test]
fn a_topic_repeats_another_from_seven_tenths_of_the_smaller() {
    let repeats = |new, old| Gist::of(new, "").repeats(&Gist::of("", old));
    let old = "one two three four five six seven eight nine ten";

    assert!(repeats("ONE two three four five six seven red green blue pink", old));
    assert!(!repeats("one two three four five six red green blue pink", old));
    assert!(repeats("one, two: three", old));
    assert!(!repeats("one two of it", old), "two words are too few to tell");
    assert!(!repeats(old, "窯"));
}

#[test]
fn words_count_once_each_as_parts_of_the_name_or_the_text() {
    let count = |query| Keywords::of(query).unwrap().count_in("bug_kiln.md", "Überhitzt: retries");
    assert_eq!(
        ["KILN tries über kiln", "glaze kiln", "glaze", " "].map(count),
        [Some(3), Some(1), None, Some(0)]
    );
}

#[test]
fn a_snippet_is_one_line_around_the_match() {
    let body = format!("{}the Damper sticks\n{}", "İ filler\n".repeat(90), "after ".repeat(90));
    let snippet = |query| Keywords::of(query).unwrap().snippet(&body);

    assert!(snippet("er damper").contains("filler the Damper sticks after"));
    assert!((235..=240).contains(&snippet("damper").chars().count()));
    assert!(snippet("absent").starts_with("İ filler İ filler"));
}
