//! File names.

use itertools::Itertools as _;
use scrubjay_topics::FileName;

#[test]
fn a_name_is_made_of_slugs() {
    for (r#type, name, file) in [
        ("bug", "Late invoice: retry!", "bug_late_invoice_retry.md"),
        ("perf", "Perf cold start", "perf_cold_start.md"),
        ("perf", "Performance", "perf_performance.md"),
        ("", "Kiln", "kiln.md"),
        ("", "Memory", "memory_topic.md"),
    ] {
        assert_eq!(FileName::of_topic(r#type, name).as_str(), file);
    }
}

#[test]
fn a_suggested_name_is_never_a_path_the_index_or_a_device() {
    for (given, file) in [
        ("../Team Notes.md", Some("team_notes.md")),
        ("MEMORY", Some("memory_topic.md")),
        ("NUL.MD", Some("nul_topic.md")),
        ("?.md", None),
    ] {
        assert_eq!(FileName::suggested(given).as_ref().map(FileName::as_str), file);
    }
}

#[test]
fn names_that_leave_no_slug_or_too_long_a_one_stay_apart() {
    let long = "kiln ".repeat(90);
    let names = ["窯", "釉薬", "!", &format!("{long}one"), &format!("{long}two")];
    assert!(names.iter().map(|name| FileName::of_topic("bug", name)).all_unique());
    assert!(FileName::conflates("API 設計", "API 試験"));
    assert!(!FileName::conflates("Café: notes", "CAFE\u{301} notes"));
}

#[test]
fn any_plain_markdown_name_is_taken_and_no_other() {
    let key = |name: &str| name.parse::<FileName>().unwrap().key();
    assert_eq!(key("Café (old) #2.MD"), key("cafe\u{301} (OLD) #2.md"));
    assert_ne!(key("café.md"), key("cafe.md"));

    let long = format!("{}.md", "窯".repeat(90));
    for name in
        ["", ".md", "..", "../a.md", "a/b.md", r"a\b.md", "a.txt", "a\n.md", "._a.md", &long]
    {
        assert_eq!(name.parse::<FileName>().unwrap_err().reason, "invalid_file_name", "{name:?}");
    }
}
