//! Lessons: statements with a frame, subjects and a confidence.

mod split;

use std::sync::LazyLock;

use jiff::Timestamp;
use regex::{Regex, RegexBuilder};
use scrubjay_core::{
    Body, UserId,
    graph::{Entity, subjects::Subject},
};

use crate::statements;

const GENERIC: [&str; 7] = [
    " is a type of ",
    " is a kind of ",
    " is a form of ",
    " can be ",
    " may be ",
    " has ",
    " have ",
];
/// A longer phrase is a description, and would be nobody else's subject.
const LONGEST_PHRASE: usize = 8;

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Frame {
    Causal,
    Constraint,
    Pattern,
    Procedure,
    Equivalence,
    Taxonomy,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Lesson {
    pub text: String,
    pub frame: Frame,
    /// Of the types `entity`, `problem`, `resolution` and `context`.
    pub subjects: Vec<Subject>,
}

/// The first that matches gives the frame.
static FRAMES: LazyLock<[(Frame, Regex); 6]> = LazyLock::new(|| {
    [
        (Frame::Procedure, r"^to \w+[^,]*,|\bfirst\b.+\bthen\b|\bsteps?\b|\bhow to\b"),
        (Frame::Equivalence, r"\b(same as|equivalent|interchangeabl[ey]|alias (of|for)|identical to|also known as)\b"),
        (Frame::Constraint, r"\b(requires?|must|needs?|cannot|can't|only (if|when|after)|unless|depends on|has to|have to)\b"),
        (Frame::Causal, r"\b(caus(es?|ed|ing)|because|leads? to|results? in|due to|triggers?|breaks?|makes|prevents?|fix(es|ed)|so that)\b"),
        (Frame::Pattern, r"\b(prefer|use|avoid|should|always|never|when|instead of)\b"),
        (Frame::Taxonomy, r"\b(is|are) (an?|(a )?(types?|kinds?|forms?) of)\b"),
    ]
    .map(|(frame, pattern)| (frame, compile(pattern)))
});

/// Each group is named for the type of the subject that it holds. `…` stands for a phrase.
static PHRASES: LazyLock<[Regex; 7]> = LazyLock::new(|| {
    [
        r"\b(causes?|caused|leads? to|results? in|fails? with) (?<problem>…)",
        r"^to (fix|avoid|prevent|solve) (?<problem>…), (?<resolution>…)",
        r"^(?<problem>…) (is|was|are|were) (fixed|solved|resolved|prevented) by (?<resolution>…)",
        r"^(?<resolution>…) (fixes|solves|resolves|prevents) (?<problem>…)",
        r"\b(fix|solution|workaround) (is|was) to (?<resolution>…)",
        r"^(when|during|under) (?<context>…),",
        r"\b(in|on) (?<context>production|staging|development|ci|tests)\b",
    ]
    .map(|pattern| compile(&pattern.replace('…', r"[^,;:!?]+")))
});

fn compile(pattern: &str) -> Regex {
    RegexBuilder::new(pattern).case_insensitive(true).build().expect("the pattern is valid")
}

impl Lesson {
    /// Every statement of a text, by rule. Nothing but blank space and list marks is left out.
    pub fn all_in(text: &str) -> Vec<Self> {
        split::statements(text).into_iter().map(Self::of).collect()
    }

    pub fn of(text: &str) -> Self {
        let frame = FRAMES.iter().find(|(_, cue)| cue.is_match(text));
        let named = statements(&Body::new(text, Timestamp::UNIX_EPOCH), &UserId::local()).entities;
        let is_subject =
            |each: &&Entity| each.r#type != Entity::DATE && each.name != UserId::local().as_str();
        let mut subjects = Vec::from_iter(
            named.iter().filter(is_subject).map(|each| Subject::new(&each.name, "entity")),
        );
        for found in PHRASES.iter().filter_map(|pattern| pattern.captures(text)) {
            for r#type in ["problem", "resolution", "context"] {
                let phrase = found.name(r#type).and_then(|phrase| head_of(phrase.as_str()));
                subjects.extend(phrase.map(|phrase| Subject::new(&phrase, r#type)));
            }
        }
        Self {
            text: text.to_owned(),
            frame: frame.map_or(Frame::Pattern, |&(frame, _)| frame),
            subjects,
        }
    }

    /// How much it is likely to be worth, which short, generic and subjectless statements lower.
    pub fn confidence(&self) -> f64 {
        let frame = match self.frame {
            Frame::Causal | Frame::Constraint | Frame::Pattern => 1.0,
            Frame::Procedure => 0.9,
            Frame::Equivalence => 0.8,
            Frame::Taxonomy => 0.6,
        };
        let length = match self.text.chars().count() {
            ..20 => 0.3,
            20..40 => 0.7,
            _ => 1.0,
        };
        let lower = self.text.to_lowercase();
        let wording = if GENERIC.iter().any(|phrase| lower.contains(phrase)) { 0.5 } else { 1.0 };
        let detail = match self.subjects.iter().filter(|each| each.r#type != "context").count() {
            0 => 0.4,
            1 => 0.7,
            _ => 1.0,
        };
        (1e6_f64 * frame * length * wording * detail).round() / 1e6
    }
}

/// A phrase without its article, or what says where and when.
fn head_of(phrase: &str) -> Option<String> {
    let is_among =
        |word: &&str, words: &[&str]| words.iter().any(|each| word.eq_ignore_ascii_case(each));
    let words = phrase.split(". ").next()?.trim_end_matches('.').split_whitespace();
    let words = words.skip_while(|word| is_among(word, &["a", "an", "the"]));
    let head = Vec::from_iter(words.take_while(|word| {
        !is_among(word, &["in", "when", "because", "under", "during", "if", "so"])
    }));
    (1..=LONGEST_PHRASE).contains(&head.len()).then(|| head.join(" ").replace('`', ""))
}

#[cfg(test)]
mod tests {
    use super::{Frame, Lesson, Subject};

    #[test]
    fn a_short_procedure_with_one_entity_has_the_worked_confidence() {
        let subjects = vec![Subject::new("keyctl", "entity")];
        let lesson = Lesson { subjects, ..Lesson::of("To rotate keys, run keyctl roll") };
        assert_eq!((lesson.frame, lesson.confidence()), (Frame::Procedure, 0.441));
    }

    #[test]
    fn wording_gives_a_frame_and_subjects() {
        for (text, frame, subject) in [
            (
                "Redis causes a stale cache in production.",
                Frame::Causal,
                ("stale cache", "problem"),
            ),
            ("Redis causes a stale cache in production.", Frame::Causal, ("production", "context")),
            (
                "The deadlock was fixed by sorting locks",
                Frame::Causal,
                ("sorting locks", "resolution"),
            ),
            (
                "Deploying requires a `kubeconfig_path`",
                Frame::Constraint,
                ("kubeconfig_path", "entity"),
            ),
            ("When load is high, prefer batches", Frame::Pattern, ("load is high", "context")),
            ("Valkey is interchangeable with Redis", Frame::Equivalence, ("valkey", "entity")),
            ("Qdrant is a vector store", Frame::Taxonomy, ("qdrant", "entity")),
        ] {
            let lesson = Lesson::of(text);
            assert!(
                lesson.frame == frame
                    && lesson.subjects.contains(&Subject::new(subject.0, subject.1)),
                "{lesson:?}"
            );
        }
    }
}
