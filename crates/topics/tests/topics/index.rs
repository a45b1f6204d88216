//! `MEMORY.md`.

use scrubjay_topics::index::{self, CONTEXT_BYTES, Line};

fn line(file_name: &str, name: &str, description: &str) -> Line {
    Line {
        file_name: file_name.parse().unwrap(),
        name: name.into(),
        description: description.into(),
    }
}

#[test]
fn an_index_is_a_heading_a_sentence_and_a_line_for_each_topic() {
    let text =
        index::write("", &[line("kiln.md", "Kiln", "Hot\nand slow"), line("A (1).md", "A", "")]);
    let lines = Vec::from_iter(text.lines());

    assert_eq!([lines[0], lines[1], lines[3]], ["# Memory", "", ""]);
    assert_eq!(lines[4..], ["- [Kiln](kiln.md) - Hot and slow", "- [A](A%20%281%29.md)"]);
    assert!(index::is_populated(&text) && !index::is_populated(&index::write("Hello", &[])));
}

#[test]
fn hand_written_lines_are_told_from_the_rest_and_stand_in_for_their_topics() {
    let notes = "## Firing\n- [The kiln](./Kiln.md) — ask Odile\n\n- [Manual](https://example.com/a.md) - PDF";
    let text =
        index::write(notes, &[line("kiln.md", "Kiln", "Hot"), line("clay.md", "Clay", "Wet")]);

    assert!(text.ends_with(&format!("{notes}\n\n- [Clay](clay.md) - Wet\n")), "{text}");
    assert_eq!(
        index::hand_written(&format!("\u{feff}{}", text.replace('\n', " \r\n")))
            .replace(" \n", "\n"),
        notes
    );

    let (from, to) = ("kiln.md".parse().unwrap(), "big kiln.md".parse().unwrap());
    assert_eq!(index::relink(notes, &from, Some(&to)), notes.replace("./Kiln.md", "big%20kiln.md"));
    assert!(!index::relink(notes, &from, None).contains("Odile"));
}

#[test]
fn a_long_index_is_cut_at_the_end_of_a_line() {
    let text = index::write("", &vec![line("kiln.md", "Kiln", "窯は熱い"); 500]);
    let capped = index::capped(&text);
    let (kept, notice) = capped.rsplit_once("\n[").unwrap();

    assert!((CONTEXT_BYTES - 40..=CONTEXT_BYTES).contains(&kept.len()) && kept.ends_with("熱い\n"));
    assert!(text.starts_with(kept) && notice.contains("cut"));
    assert_eq!(index::capped(kept), kept);
}
