use scrubjay_documents::{Format::Markdown, MOST_CHUNK_BYTES, MOST_CODE_BYTES};

use crate::{outline, parse};

const GUIDE: &str = "---
title: \"Guide: basics\"
---
# Setup

Install it.

<!-- A note for editors. -->

## The `run` command

```sh
# Not a heading

run
```

## Empty

Setup
=====

Again.

## Was this page helpful?

Yes No
";

#[test]
fn chunks_follow_headings() {
    let document = parse(Markdown, GUIDE);
    assert_eq!(document.title, "Guide: basics");
    assert_eq!(
        outline(&document),
        [
            "Setup #setup: Install it.",
            "Setup > The run command #the-run-command: ```sh\n# Not a heading\n\nrun\n```",
            "Setup #setup-1: Again.",
        ]
    );
}

#[test]
fn files_as_people_save_them_read_like_clean_ones() {
    for saved in [format!("\u{feff}{GUIDE}"), GUIDE.replace('\n', "\r\n"), format!("\n{GUIDE}\n\n")]
    {
        assert_eq!(parse(Markdown, &saved), parse(Markdown, GUIDE));
    }
}

#[test]
fn prose_that_resembles_front_matter_or_feedback_is_kept() {
    let text =
        "---\n\nRead this first: it matters.\n\n---\n\nEdit this page template to add a logo.";
    assert_eq!(parse(Markdown, text).chunks[0].text, text);
}

#[test]
fn a_long_code_block_stays_whole_up_to_its_limit() {
    let block = |lines| format!("Like so:\n\n```\n{}```", "step();\n\n".repeat(lines));
    let chunks = parse(Markdown, &format!("{}\n\nAfter.", block(1_000))).chunks;
    assert_eq!(
        chunks.iter().map(|chunk| &chunk.text).collect::<Vec<_>>(),
        [&block(1_000), "After."]
    );

    let chunks = parse(Markdown, &block(MOST_CODE_BYTES)).chunks;
    assert!(chunks.iter().all(|chunk| chunk.text.len() <= MOST_CHUNK_BYTES));
    let steps = chunks.iter().map(|chunk| chunk.text.matches("step();").count());
    assert_eq!(steps.sum::<usize>(), MOST_CODE_BYTES);
}
