//! Differences that keep two similar texts from being one.

use foldhash::HashSet;
use itertools::Itertools as _;
use scrubjay_core::text::{Word, fold, is_stop_word, words};

/// Besides the signals of a contradiction, these turn a statement round.
const DENIALS: [&str; 9] =
    ["no", "not", "never", "none", "nobody", "nothing", "neither", "nor", "without"];
const NUMBERS: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen \
    fourteen fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty \
    ninety hundred thousand million billion half once twice first second third fourth fifth sixth \
    seventh eighth ninth tenth eleventh twelfth last dozen";
/// Each of these makes a word its own opposite.
const REVERSALS: [&str; 6] = ["un", "non", "in", "im", "dis", "de"];
const OPPOSITES: &str = "on/off enable/disable enabled/disabled enables/disables allow/deny allowed/denied \
    allowed/forbidden before/after above/below up/down more/less min/max minimum/maximum open/closed \
    start/stop starts/stops increase/decrease increases/decreases include/exclude includes/excludes \
    passed/failed passes/fails public/private required/optional left/right true/false";

/// Whether one text holds a signal, as whole words, and the other holds none.
pub fn differ_in_negation(texts: [&str; 2], signals: &[String]) -> bool {
    let [one, other] = texts.map(|text| {
        let text = spaced(text);
        signals.iter().any(|signal| text.contains(&spaced(signal)))
    });
    one != other
}

/// Whether they differ in a number, a name, the order of their names, or a denial.
pub fn differ_in_substance(texts: [&str; 2]) -> bool {
    let [one, other] = texts.map(Substance::of);
    let is_apart =
        |one: &Substance, other: &Substance| !one.has_the_names_of(other) || one.opposes(other);
    one.numbers != other.numbers
        || one.denials != other.denials
        || !one.names_shared_with(&other).eq(other.names_shared_with(&one))
        || is_apart(&one, &other)
        || is_apart(&other, &one)
}

struct Substance {
    /// In order, since "from 3 to 5" is not "from 5 to 3".
    numbers: Vec<String>,
    denials: Vec<String>,
    names: Vec<String>,
    words: HashSet<String>,
}

impl Substance {
    fn of(text: &str) -> Self {
        let folded = Vec::from_iter(spaced(text).split_whitespace().map(str::to_owned));
        let spelled = folded.iter().filter(|&word| NUMBERS.split(' ').contains(word.as_str()));
        let figures = pieces(text).filter(|piece| piece.contains(char::is_numeric)).map(fold);
        let is_code = |piece: &&str| piece.contains(['_', '/', '@', '.', '+', '#', '-']);
        // "Will" is a name, unless it opens a sentence.
        let opens = |word: &Word<'_>| {
            text[..word.start]
                .trim_end()
                .chars()
                .next_back()
                .is_none_or(|mark| ".!?:".contains(mark))
        };
        let is_plain =
            |word: &Word<'_>| word.text == "I" || (opens(word) && is_stop_word(&word.folded()));
        let capitalised =
            words(text).filter(|word| word.text.contains(char::is_uppercase) && !is_plain(word));
        let names =
            capitalised.map(|word| word.folded()).chain(pieces(text).filter(is_code).map(fold));
        Self {
            numbers: figures.chain(spelled.cloned()).collect(),
            denials: folded
                .iter()
                .filter(|word| DENIALS.contains(&word.as_str()))
                .sorted()
                .dedup()
                .cloned()
                .collect(),
            names: names.map(bare).collect(),
            words: folded.into_iter().chain(pieces(text).map(fold)).map(bare).collect(),
        }
    }

    /// In order, since "Ilse reports to Bram" is not "Bram reports to Ilse".
    fn names_shared_with(&self, other: &Self) -> impl Iterator<Item = &String> {
        self.names.iter().filter(|name| other.names.contains(name)).unique()
    }

    /// Whether it has a word that the other lacks, and the other has that word's opposite.
    fn opposes(&self, other: &Self) -> bool {
        let only_theirs = |word: &str| other.words.contains(word) && !self.words.contains(word);
        self.words.difference(&other.words).any(|word| {
            let listed = OPPOSITES.split(' ').filter_map(|pair| pair.split_once('/'));
            listed.filter(|(one, _)| one == word).any(|(_, opposite)| only_theirs(opposite))
                || REVERSALS.iter().any(|prefix| only_theirs(&format!("{prefix}{word}")))
        })
    }

    /// A capital at a sentence's start may be a name's, so it must be there in one case or the other.
    fn has_the_names_of(&self, other: &Self) -> bool {
        other.names.iter().all(|name| self.words.contains(name))
    }
}

fn bare(word: String) -> String {
    word.strip_suffix("'s").map(str::to_owned).unwrap_or(word)
}

/// What stands between spaces, without the punctuation of its sentence.
fn pieces(text: &str) -> impl Iterator<Item = &str> {
    text.split_whitespace().map(|piece| {
        piece
            .trim_start_matches(['(', '"', '\'', '`'])
            .trim_end_matches([')', '"', '\'', '`', ',', ';', ':', '.', '!', '?'])
    })
}

/// The folded words, each between spaces, with contractions of "not" written out.
fn spaced(text: &str) -> String {
    let written_out = |word: String| match word.strip_suffix("n't") {
        Some(verb) => format!("{verb} not"),
        None if word == "cannot" => "can not".to_owned(),
        None => word,
    };
    format!(" {} ", words(text).map(|word| written_out(word.folded())).join(" "))
}

#[cfg(test)]
mod tests {
    use scrubjay_core::lifecycle::Settings;

    use super::*;

    #[test]
    fn a_negation_is_a_whole_word_on_one_side() {
        let signals = Settings::default().contradiction.negation_signals;
        for (texts, expected) in [
            (["The kiln is hot", "The kiln is not hot"], true),
            (["The kiln is hot", "The kiln isn’t hot"], true),
            (["We fire daily", "We no longer fire daily"], true),
            (["The kiln is hot", "Note: the kiln is hot, nevertheless"], false),
            (["The kiln is not hot", "The kiln is never hot"], false),
        ] {
            assert_eq!(differ_in_negation(texts, &signals), expected, "{texts:?}");
        }
    }

    #[test]
    fn a_number_a_name_or_a_denial_sets_texts_apart() {
        for (texts, expected) in [
            (["Port is 8410", "Port is 8411"], true),
            (["Set it to -5", "Set it to 5"], true),
            (["Scale from 3 to 5", "Scale from 5 to 3"], true),
            (["Keep two copies", "Keep three copies"], true),
            (["Ilse owns billing", "Bram owns billing"], true),
            (["It is written in C++", "It is written in C#"], true),
            (["See src/a.rs", "See src/b.rs"], true),
            (["Tea with milk", "Tea without milk"], true),
            (["Ilse reports to Bram", "Bram reports to Ilse"], true),
            (["It runs on db-east", "It runs on db-west"], true),
            (["Pay on the fourth day", "Pay on the fifth day"], true),
            (["The one on call is Will", "The one on call is Can"], true),
            (["From 2 to 1 after 2 hours", "From 2 to 1 after 1 hours"], true),
            (["Backups are enabled", "Backups are disabled"], true),
            (["The lift is safe", "The lift is unsafe"], true),
            (["Tavish drinks oolong.", "Oolong is what Tavish drinks"], false),
            (["The port is 8410.", "Our port is 8410, as always"], false),
        ] {
            assert_eq!(differ_in_substance(texts), expected, "{texts:?}");
        }
    }
}
