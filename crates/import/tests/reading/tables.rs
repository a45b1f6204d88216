use encoding_rs::WINDOWS_1252;
use proptest::prelude::*;

use crate::{read, seeded};

const CLEAN: &str = "content,tags,importance,created_at,mood\n\
    \"The café opens at nine, or später\",food|town,0.8,2026-03-14,glad\n\
    \"Two\nlines\",,,2026-03-02,\n";

#[test]
fn columns_fill_their_fields_and_the_rest_is_metadata() {
    let memories = read(CLEAN).unwrap().memories;
    assert_eq!(memories[0].tags, ["food", "town"]);
    assert_eq!((memories[0].importance, memories[1].importance), (0.8, 0.5));
    assert_eq!(memories[0].recorded_at.unwrap().to_string(), "2026-03-14T00:00:00Z");
    assert_eq!(memories[0].metadata, [("mood".into(), "glad".into())].into());
    assert_eq!(memories[1].content, "Two\nlines");
}

#[test]
fn however_it_was_saved_it_reads_like_the_clean_one() {
    let utf16 = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    let european = "Notes;;;;\n;;;;\nText;Labels;IMPORTANCE;Created At;mood\n\n\
        The café opens at nine, or später;\"food; town\";0,8;14.03.2026;glad\n;;;;\n\
        \"Two\nlines\";;;02.03.2026";
    for (index, saved) in [
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")).into_bytes(),
        CLEAN.replace('\n', "\r").into_bytes(),
        utf16(&format!("\u{feff}{CLEAN}")),
        utf16(CLEAN),
        format!("```csv\n{}```\n", CLEAN.replace(",glad", ", glad")).into_bytes(),
        WINDOWS_1252.encode(CLEAN).0.into_owned(),
        european.into(),
        european.replace(';', "\t").replace("food\t", "food,").into(),
    ]
    .into_iter()
    .enumerate()
    {
        assert_eq!(read(saved).unwrap().memories, read(CLEAN).unwrap().memories, "{index}");
    }
}

#[test]
fn a_bad_row_is_named_by_the_line_that_an_editor_shows() {
    let saved = "text,pinned\r\n\"a\r\nb\",yes\r\n\r\nc,perhaps\r\nd,no,extra\r\ne,no";
    let reading = read(saved).unwrap();
    assert_eq!((reading.contents(), reading.refused_lines()), (vec!["a\nb", "e"], vec![5, 6]));
}

#[test]
fn a_quote_that_never_closes_does_not_swallow_the_file() {
    let error = read("text,tags\na,x\n\"b,y\nc,z\n").unwrap_err();
    assert!(error.message.ends_with(":3: a quote is opened and never closed"), "{error}");
}

#[test]
fn one_broken_byte_costs_one_row() {
    let reading = read(["text\ncafé\nnaïve, too\nbad ".as_bytes(), b"\xff\n"].concat()).unwrap();
    assert_eq!(
        (reading.contents(), reading.refused_lines()),
        (vec!["café", "naïve, too"], vec![4])
    );
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_quoted_text_comes_back(text in "[a-zé][a-zé ,;|\t\n\"]{0,30}[0-9]", separator in "[,;|\t]") {
        let saved = format!("content{separator}tags\n\"{}\"{separator}x\n", text.replace('"', "\"\""));
        let reading = read(saved).unwrap();
        prop_assert_eq!(reading.contents(), [text]);
    }

    #[test]
    fn no_bytes_cause_a_panic(start in r#"text,date\n|\[|\{"results":|"#, rest: Vec<u8>) {
        if let Err(error) = read([start.as_bytes(), &rest].concat()) {
            prop_assert!(error.message.contains("saved"), "{error}");
        }
    }
}
