//! Reading and writing one file.

use scrubjay_topics::{Scope, TopicFile};

const CANONICAL: &str = r#"---
name: "Late invoice: retry!"
description: "Retries must reuse the first request key"
type: "bug"
scope: "project"
origin: "neoism-agent"
created: "2026-03-02"
updated: "2026-03-09"
---

A fresh key on retry bills the customer twice.
"#;

fn read(text: &str) -> TopicFile {
    TopicFile::read(&"Kiln notes.md".parse().unwrap(), text)
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let lines = Vec::from_iter(CANONICAL.lines());
    let keys = |change: fn(&&str) -> String| Vec::from_iter(lines[1..8].iter().rev().map(change));
    let around = |keys: Vec<String>| format!("---\n{}\n--- \n{}", keys.join("\n"), lines[10]);
    for variant in [
        CANONICAL.to_owned(),
        format!("\u{feff}{}", CANONICAL.replace('\n', "\r\n")),
        CANONICAL.replace('\n', "\r"),
        CANONICAL.replace('"', ""),
        CANONICAL.replace('"', "'"),
        CANONICAL.replace("name:", "Name :").replace("\"project\"", "user"),
        CANONICAL.replace("type: \"bug\"", "type:\n  - bug\ntype: perf"),
        CANONICAL
            .replace("\"Retries must reuse the", ">-\n  Retries must\n  reuse the")
            .replace("key\"", "key"),
        CANONICAL.replace("must reuse", "must\n  reuse"),
        around(keys(|line| format!("{line}  \n"))),
        around(keys(|line| format!("  {}", line.replace('"', "")))),
    ] {
        assert_eq!(read(&variant).write(Scope::Project), CANONICAL, "{variant}");
    }
}

#[test]
fn a_file_with_no_front_matter_is_all_body_and_named_by_its_stem() {
    for text in ["Cone 6", "---\nname: never closed", "Intro\n---\nname: late\n---", ""] {
        let expected =
            TopicFile { name: "Kiln notes".into(), body: text.into(), ..TopicFile::default() };
        assert_eq!(read(text), expected);
    }
}

#[test]
fn escapes_are_undone_and_a_line_break_becomes_a_space() {
    for (written, meant) in [
        (r#""Say \"hi\" to C:\\new""#, r#"Say "hi" to C:\new"#),
        (r#""C:\Users\ilse""#, r"C:\Users\ilse"),
        (r#""caf\u00e9\nau lait""#, "café au lait"),
        ("'it''s # 1'", "it's # 1"),
        (r#"the "hot" one"#, r#"the "hot" one"#),
    ] {
        assert_eq!(read(&format!("---\nname: {written}\n---")).name, meant);
    }
    let file = TopicFile { name: "One\n---\ntype: two".into(), ..TopicFile::default() };
    assert_eq!(read(&file.write(Scope::User)).name, "One --- type: two");
}

#[test]
fn unknown_keys_survive_as_they_were_written() {
    let unknown = "# by hand\nmetadata:\n  type: feedback\n  name: inner\ntags:\n- kiln\n- glaze\nnote: |\n  one\n\n  two";
    let file = read(&format!("---\nname: Kiln\n{unknown}\ndescription: Hot\n---\nBody"));

    assert_eq!([&file.name, &file.r#type, &file.description], ["Kiln", "feedback", "Hot"]);
    assert!(file.write(Scope::User).ends_with(&format!("updated: \"\"\n{unknown}\n---\n\nBody\n")));
}
