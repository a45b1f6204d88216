//! Cutting a text into statements that stand alone.

use std::ops::Range;

use crate::token::sentences;

/// The last takes whatever is left.
const MOST_STATEMENTS: usize = 100;
/// A sentence that opens with one of these leans on the one before.
const LEANING: [&str; 12] = [
    "it",
    "this",
    "that",
    "these",
    "they",
    "then",
    "so",
    "but",
    "otherwise",
    "instead",
    "and",
    "or",
];

pub(super) fn statements(text: &str) -> Vec<&str> {
    let code = fenced(text);
    let mut starts = vec![0];
    for tokens in sentences(text).iter().skip(1) {
        let Some(first) = tokens.first() else { continue };
        let start =
            text[..first.span.start].trim_end_matches(|letter: char| !letter.is_whitespace()).len();
        let before = text[..start].trim_end_matches([' ', '\t', '-', '*', '•']);
        let last = text.get(starts[starts.len() - 1]..start).unwrap_or_default().trim();
        let opens_item = before.ends_with('\n') && !text[before.len()..start].trim().is_empty();
        // A line break within a sentence only wraps it.
        let follows_end = last.trim_end_matches(['"', '\'', ')', '`']).ends_with(['.', '!', '?'])
            || ["\n\n", "\n\r\n"].iter().any(|blank_line| before.ends_with(blank_line))
            || opens_item;
        let stands_alone = follows_end
            && last.contains(char::is_alphabetic)
            && !LEANING.contains(&first.lower.as_str())
            && !code.iter().any(|block| block.contains(&first.span.start));
        if stands_alone && starts.len() < MOST_STATEMENTS {
            starts.push(if opens_item { before.len() } else { start });
        }
    }
    starts.push(text.len());
    let statement = |bounds: &[usize]| {
        let whole = text[bounds[0]..bounds[1]].trim();
        ["- ", "* ", "• "].iter().find_map(|mark| whole.strip_prefix(mark)).unwrap_or(whole).trim()
    };
    starts.windows(2).map(statement).filter(|statement| !statement.is_empty()).collect()
}

fn fenced(text: &str) -> Vec<Range<usize>> {
    let fences = Vec::from_iter(text.match_indices("```").map(|(at, _)| at));
    fences.chunks(2).map(|pair| pair[0]..pair.get(1).copied().unwrap_or(text.len())).collect()
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::statements;

    #[test]
    fn a_statement_keeps_its_code_its_wrapped_lines_and_what_leans_on_it() {
        let text = "Pools run dry\nunder load. This blocks writes. `psql` shows it:\n```\nA. B.\n```\n\n- Use v1.2\n- Ask Dr. Osk";
        let expected = [
            "Pools run dry\nunder load. This blocks writes.",
            "`psql` shows it:\n```\nA. B.\n```",
            "Use v1.2",
            "Ask Dr. Osk",
        ];
        assert_eq!(statements(text), expected);
        assert_eq!(statements("One fact\r\n\r\nAnother\r\nfact"), ["One fact", "Another\r\nfact"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), ..ProptestConfig::default() })]

        #[test]
        fn no_word_is_lost(text in "([a-cÉ钥]{1,4}|[.!`' •*-]|```|\r?\n){0,40}") {
            let letters = |text: &str| String::from_iter(text.chars().filter(|letter| letter.is_alphabetic()));
            prop_assert_eq!(letters(&statements(&text).concat()), letters(&text));
        }
    }
}
