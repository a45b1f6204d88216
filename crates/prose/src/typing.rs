//! The type and the importance that a text's wording suggests.

use std::sync::LazyLock;

use regex::{Regex, RegexSet};
use scrubjay_core::{
    Body,
    lifecycle::{MemoryType, Settings},
};

/// Scores are in hundredths, so that ties are exact.
const MOST: usize = 80;
const LEAST: usize = 20;
const SHORT_CHARS: usize = 100;
/// A long text shows its type early.
const MOST_BYTES: usize = 20_000;

/// Each pattern counts once, however often it matches. They are held against ASCII lower case.
static CUES: LazyLock<[(MemoryType, usize, RegexSet); 4]> = LazyLock::new(|| {
    let anywhere = |cues: &[&str]| RegexSet::new(cues).expect("the cues are valid");
    let words = |cues: &[&str]| {
        RegexSet::new(cues.iter().map(|cue| format!(r"(?-u:\b)(?:{cue})(?-u:\b)")))
            .expect("the cues are valid")
    };
    let working = anywhere(&[
        "todo|task|remind|note to self|currently|right now|in progress|working on|need to|don't forget",
    ]);
    let episodic = words(&[
        "yesterday",
        "today",
        "last (week|month|year|night|time)",
        "when (we|i|he|she|they)",
        "remember when",
        "[0-9]{4}[-/][0-9]{1,2}[-/][0-9]{1,2}(t[0-9]+)?",
        "(january|february|march|april|may|june|july|august|september|october|november|december) +[0-9][0-9a-z]*",
        "happened",
        "experienced",
        "met",
        "visited",
        "we (went|did|saw|had|made)",
    ]);
    let semantic = words(&[
        "is (a|an|the|defined as)",
        "means",
        "refers to",
        "is known as",
        "fact:.*",
        "definition:.*",
        "always",
        "never",
        "every",
        r"(^|[.!?][ \n]+)[^ \n]+ +(is|are|was|were)",
    ]);
    let procedural = words(&[
        "how to",
        "steps?",
        "workflow",
        "procedure",
        r"when(?-u:\b).+(?-u:\b)do",
        r"first(?-u:\b).+(?-u:\b)then",
        r"if(?-u:\b).+(?-u:\b)then",
        "instructions?",
        "recipe",
        "to (do|make|create|build|run|set up)",
        r"^[0-9]+\. .*",
    ]);
    [
        (MemoryType::Working, 20, working),
        (MemoryType::Episodic, 20, episodic),
        (MemoryType::Semantic, 20, semantic),
        (MemoryType::Procedural, 25, procedural),
    ]
});

static RELATIONAL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("(?i-u)related to|same as|similar to|connected to|links to|part of")
        .expect("the cues are valid")
});

pub fn memory_type(body: &Body) -> MemoryType {
    let text = body.content.trim_start();
    let text = text[..text.floor_char_boundary(MOST_BYTES)].to_ascii_lowercase();
    let is_short = text.chars().nth(SHORT_CHARS - 1).is_none();
    let fleeting = 30 * usize::from(body.source.uri == "conversation") + 10 * usize::from(is_short);
    let scores = CUES.iter().map(|(memory_type, weight, cues)| {
        let besides = if *memory_type == MemoryType::Working { fleeting } else { 0 };
        (*memory_type, MOST.min(besides + weight * cues.matches(&text).iter().count()))
    });
    // Of equals, `max_by_key` gives the last.
    let best = scores.rev().max_by_key(|&(_, score)| score).filter(|&(_, score)| score >= LEAST);
    best.map(|(memory_type, _)| memory_type).unwrap_or_default()
}

pub fn importance(body: &Body, settings: &Settings) -> f64 {
    let (rules, text) = (&settings.importance, &body.content);
    let words = text.split_whitespace();
    let names_something = words.clone().zip(words.skip(1)).any(|(before, word)| {
        !before.ends_with(['.', '!', '?']) && word.starts_with(char::is_uppercase) && word != "I"
    });
    let terms = [
        (true, rules.base_score),
        (names_something, rules.named_entity_bonus),
        (RELATIONAL.is_match(text), rules.relational_bonus),
        (text.chars().count() > rules.length_threshold, rules.length_bonus),
        (body.memory_type() == MemoryType::Working, -rules.working_penalty),
    ];
    let sum: f64 = terms.into_iter().filter_map(|(applies, term)| applies.then_some(term)).sum();
    rules.clamp((sum * 1e6).round() / 1e6)
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;
    use scrubjay_core::lifecycle::MemoryType::{Episodic, Procedural, Semantic, Working};

    use super::*;

    #[test]
    fn wording_gives_a_type_and_an_importance() {
        for (text, expected) in [
            ("todo: rotate the keys", (Working, 0.4)),
            ("Yesterday we met Ola", (Episodic, 0.6)),
            ("Oslo is a port city", (Semantic, 0.5)),
            ("1. wedge the clay", (Procedural, 0.5)),
            ("How to glaze: first dip, then dry", (Procedural, 0.5)),
            ("The metal kiln, part of the shed", (Episodic, 0.6)),
            ("Fired today. It never cracks", (Episodic, 0.5)),
            ("Fact: clay shrinks", (Semantic, 0.5)),
        ] {
            let mut body = Body::new(text, Timestamp::UNIX_EPOCH);
            body.reads_as = memory_type(&body);
            assert_eq!(
                (body.reads_as, importance(&body, &Settings::default())),
                expected,
                "{text}"
            );
        }
    }
}
