//! Generated memories and queries. Each depends only on its number and on the size of the store.

mod words;

use std::time::Duration;

use jiff::Timestamp;
use rand::{RngExt as _, SeedableRng as _, rngs::Xoshiro256PlusPlus};
use scrubjay_core::{
    Body, Kind,
    graph::{Entity, Fact, Statements},
};

pub(super) use self::words::TOPICS;
use self::words::{LINKS, SPEAKERS, STOP_WORDS, TOPIC_WORDS, VERBS, word};

pub(super) const RARE_TAG: &str = "rare";
/// One memory in this many has the rare tag.
pub(super) const RARITY: usize = 1_000;

/// One memory in ten mentions this entity.
pub(super) const HUB: &str = "Hub";

const THREAD_LENGTH: usize = 20;
const SHARE_IN_THREADS: f64 = 0.4;
const LONG_QUERY_CHARS: usize = 2_000;
/// Memories are spread over the three years from the start of 2022.
const FIRST_MOMENT: Timestamp = Timestamp::constant(1_640_995_200, 0);
const PERIOD_SECONDS: u64 = 3 * 365 * 86_400;

pub(super) type Random = Xoshiro256PlusPlus;

/// Keeps the random numbers of one purpose apart from another's.
#[derive(Clone, Copy)]
pub(super) enum Stream {
    Thread,
    Topic,
    Memory,
    Query,
    Vector,
    Entities,
}

impl Stream {
    pub(super) fn at(self, number: usize) -> Random {
        Random::seed_from_u64((self as u64) << 56 | number as u64)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Texts {
    memories: usize,
    vocabulary: f64,
}

impl Texts {
    /// The vocabulary grows with the square root of the store, as it does in real text.
    pub(super) fn new(memories: usize) -> Self {
        Self { memories: memories.max(1), vocabulary: 150.0 * (memories as f64).sqrt() }
    }

    /// A thread keeps to one topic.
    pub(super) fn topic(number: usize) -> usize {
        let first = number - Self::position(number).unwrap_or(0);
        Stream::Topic.at(first).random_range(0..TOPICS)
    }

    /// The memory's place in its thread, if it is a message.
    pub(super) fn position(number: usize) -> Option<usize> {
        let in_thread = Stream::Thread.at(number / THREAD_LENGTH).random_bool(SHARE_IN_THREADS);
        in_thread.then_some(number % THREAD_LENGTH)
    }

    /// Two entities, of which the low-numbered are common, perhaps the hub, and a fact between two of them.
    pub(super) fn statements(self, number: usize) -> Statements {
        let random = &mut Stream::Entities.at(number);
        let mut name =
            || format!("Entity {}", (self.memories as f64 / 10.0).powf(random.random()) as usize);
        let names =
            number.is_multiple_of(10).then(|| HUB.to_owned()).into_iter().chain([name(), name()]);
        let entities = Vec::from_iter(names.map(|name| Entity::new(&name, Entity::THING)));
        Statements {
            facts: vec![Fact::new(&entities[0].name, "goes with", &entities[1].name)],
            entities,
        }
    }

    pub(super) fn memory(self, number: usize) -> Body {
        let (random, topic) = (&mut Stream::Memory.at(number), Self::topic(number));
        let sentences = (0..random.random_range(1..=2)).map(|_| self.sentence(topic, random));
        let content = sentences.collect::<Vec<_>>().join(" ");
        let age = Duration::from_secs(PERIOD_SECONDS * number as u64 / self.memories as u64);
        let mut body = Body::new(content, FIRST_MOMENT + age);
        if let Some(position) = Self::position(number) {
            let thread = number / THREAD_LENGTH;
            body.kind = Kind::Message;
            body.thread = format!("thread-{thread}");
            body.speaker = SPEAKERS[(thread + position % 2) % SPEAKERS.len()].to_owned();
        }
        if number.is_multiple_of(RARITY) {
            body.tags.push(RARE_TAG.to_owned());
        }
        body
    }

    /// About twelve of the default model's tokens.
    pub(super) fn question(self, number: usize) -> String {
        let random = &mut Stream::Query.at(number);
        let topic = &TOPIC_WORDS[random.random_range(0..TOPICS)];
        let (thing, other) = (pick(topic, random), pick(topic, random));
        let (speaker, verb) = (pick(&SPEAKERS, random), pick(&VERBS, random));
        let word = self.zipf_word(random);
        match random.random_range(0..10) {
            0..3 => format!("What did {speaker} say about the {thing} {word}?"),
            3..6 => format!("When was the {thing} {word} {verb} for the {other}?"),
            6..9 => format!("Who {verb} the {word} of our {thing} {other}?"),
            _ => format!("Why was {} {verb}?", self.identifier(random)),
        }
    }

    pub(super) fn long_query(self, number: usize) -> String {
        let random = &mut Stream::Query.at(number);
        let mut query = String::new();
        while query.len() < LONG_QUERY_CHARS {
            query += &self.sentence(random.random_range(0..TOPICS), random);
            query.push(' ');
        }
        query.truncate(LONG_QUERY_CHARS);
        query
    }

    pub(super) fn stop_words(number: usize) -> String {
        let random = &mut Stream::Query.at(number);
        [(); 10].map(|()| pick(&STOP_WORDS, random)).join(" ")
    }

    pub(super) fn punctuation(number: usize) -> String {
        let random = &mut Stream::Query.at(number);
        [(); 10].map(|()| pick(&["?", "!", ".", "-", "*", "(", ")", "/", ":"], random)).concat()
    }

    pub(super) fn commonest_word() -> String {
        word(0)
    }

    fn sentence(self, topic: usize, random: &mut Random) -> String {
        let subject = if random.random_bool(0.3) { pick(&SPEAKERS, random) } else { "We" };
        let mut sentence = format!("{subject} {}", pick(&VERBS, random));
        for phrase in 0..random.random_range(2..=4) {
            let link = if phrase == 0 { "the" } else { pick(&LINKS, random) };
            let (thing, word) = (pick(&TOPIC_WORDS[topic], random), self.zipf_word(random));
            sentence.extend([" ", link, " ", thing, " ", &word]);
        }
        if random.random_bool(0.1) {
            sentence.extend([", see ", &self.identifier(random)]);
        }
        sentence + "."
    }

    fn identifier(self, random: &mut Random) -> String {
        let (first, second) = (self.zipf_word(random), self.zipf_word(random));
        match random.random_range(0..4) {
            0 => format!("OPS-{}", random.random_range(0..=self.memories / 20)),
            1 => format!("src/{first}/{second}.rs"),
            2 => format!("{first}_{second}"),
            _ => format!("v{}.{}.0", random.random_range(0..9), random.random_range(0..40)),
        }
    }

    /// A rank whose logarithm is uniform is drawn in inverse proportion to itself: Zipf's law.
    fn zipf_word(self, random: &mut Random) -> String {
        word((self.vocabulary.powf(random.random()) as usize).saturating_sub(1))
    }
}

pub(super) fn pick<T: Copy>(choices: &[T], random: &mut Random) -> T {
    choices[random.random_range(0..choices.len())]
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::Texts;

    #[test]
    fn a_text_depends_on_its_number_and_not_on_what_was_made_before() {
        let text = |number| (Texts::new(500).memory(number), Texts::new(500).question(number));
        let forwards: Vec<_> = (0..500).map(text).collect();
        assert!((0..500).rev().all(|number| text(number) == forwards[number]));
        let contents: HashSet<_> = forwards.iter().map(|(body, _)| &body.content).collect();
        assert_eq!(contents.len(), 500);
        assert!(forwards.iter().all(|(body, _)| body.validate().is_ok()));
    }
}
