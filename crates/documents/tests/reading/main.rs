//! Documents go in, and chunks come out.

#![allow(clippy::unwrap_used)]

mod html;
mod markdown;
mod pdf;

use proptest::{prelude::*, sample::select, test_runner::RngSeed};
use scrubjay_documents::{Document, Format, MOST_CHUNK_BYTES, MOST_CHUNKS, read};

fn parse(format: Format, text: &str) -> Document {
    read(format, text.as_bytes(), None, None).unwrap()
}

/// Each chunk as `Outer > Inner #anchor: text`.
fn outline(document: &Document) -> Vec<String> {
    let lines = document.chunks.iter().map(|chunk| {
        let anchor = chunk.anchor.as_deref().unwrap_or_default();
        format!("{} #{anchor}: {}", chunk.section.join(" > "), chunk.text)
    });
    lines.collect()
}

#[test]
fn formats_are_told_by_signature_type_name_and_content() {
    for (name, media_type, bytes, expected) in [
        ("NOTES.MD", None, "# Hi", Some(Format::Markdown)),
        ("a.md", Some("text/plain; charset=utf-8"), "# Hi", Some(Format::Markdown)),
        ("a.md", Some("Text/HTML"), "<p>", Some(Format::Html)),
        ("download", Some("text/html"), "%PDF-1.4", Some(Format::Pdf)),
        ("v1.2/README", None, "Hello", Some(Format::Text)),
        ("page", None, "\u{feff}\n<!DOCTYPE HTML>", Some(Format::Html)),
        ("program", None, "\x7fELF\0", None),
        ("logo", Some("image/png"), "PNG", None),
        ("main.rs", None, "fn main() {}", None),
    ] {
        assert_eq!(Format::detect(name, media_type, bytes.as_bytes()), expected, "{name}");
    }
}

#[test]
fn a_document_is_refused_past_the_most_chunks() {
    for (format, section) in [(Format::Markdown, "# A\nb\n"), (Format::Html, "<h1>A</h1>b")] {
        assert_eq!(parse(format, &section.repeat(MOST_CHUNKS)).chunks.len(), MOST_CHUNKS);
        let error = read(format, section.repeat(MOST_CHUNKS + 1).as_bytes(), None, None);
        assert_eq!(error.unwrap_err().message, "the document has more than 20000 chunks");
    }
}

#[test]
fn markdown_that_is_all_markup_is_refused_before_it_is_parsed() {
    let error = read(Format::Markdown, &vec![b'['; 1_000_001], None, None).unwrap_err();
    assert_eq!(error.reason, "limit_exceeded", "{error}");
}

#[test]
fn other_encodings_read_correctly() {
    let text = "Съешь же ещё этих мягких французских булок, да выпей чаю.";
    let koi8 = |page: String| encoding_rs::KOI8_R.encode(&page).0.into_owned();
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, charset) in [
        (koi8(format!("<meta charset=utf-8>{text}")), Some("KOI8-R")),
        (koi8(format!("<META content='text/html; CHARSET=koi8-r'>{text}")), None),
        (encoding_rs::WINDOWS_1251.encode(text).0.into_owned(), None),
        (utf16, Some("latin1")),
        (text.into(), Some("no-such-encoding")),
    ] {
        assert_eq!(read(Format::Html, &bytes, charset, None).unwrap().chunks[0].text, text);
    }
    // Too little text to guess from.
    let declared = read(Format::Html, b"<meta charset=\"iso-8859-15\">5\xa4", None, None);
    assert_eq!(declared.unwrap().chunks[0].text, "5€");
}

#[test]
fn binary_data_is_not_text() {
    let error = read(Format::Text, b"PK\x03\x04\0\0", None, None).unwrap_err();
    assert!(error.message.contains("not text"));
}

const PIECES: &[&str] = &[
    "# ", "\n", "\n\n", "```", "    ", "\t", "> ", "- ", "---\n", "a: b", "===", "é", "word ",
    "<!--", "-->", "|", "<h1>", "</h1>", "<pre>", "<table>", "<tr>", "<td>", "<li>", "<main>",
    "<code>", "&",
];

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::with_cases(200)
    })]

    #[test]
    fn text_is_cut_within_the_limit_and_loses_nothing(
        runs in prop::collection::vec((select(&["a", "é語", "b. C", "d\n", "e\r\n\r\n"][..]), 1..900_usize), 0..5),
    ) {
        let text: String = runs.iter().map(|(run, times)| run.repeat(*times)).collect();
        let chunks = parse(Format::Text, &text).chunks;
        prop_assert!(chunks.iter().all(|chunk| chunk.text.len() <= MOST_CHUNK_BYTES));
        let kept = chunks.iter().flat_map(|chunk| chunk.text.chars());
        prop_assert!(kept.filter(|c| c.is_alphabetic()).eq(text.chars().filter(|c| c.is_alphabetic())));
    }

    #[test]
    fn any_markup_reads_and_gives_no_empty_chunk(pieces in prop::collection::vec(select(PIECES), 0..40)) {
        for format in [Format::Markdown, Format::Html] {
            let chunks = parse(format, &pieces.concat()).chunks;
            prop_assert!(chunks.iter().all(|chunk| !chunk.text.trim().is_empty()));
        }
    }
}
