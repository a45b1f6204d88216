//! Promises: the typist's, and those that the typist reports of others.

use std::ops::Range;

use jiff::civil::DateTime;
use scrubjay_core::Kind;

use super::{
    Deed, Setting, deadline,
    line::{Line, capitalised},
};

const PROMISES: &[&str] = &[
    "i will",
    "i shall",
    "i promise",
    "i promised",
    "we promised",
    "i commit to",
    "i committed to",
    "i owe",
    "remind me to",
];
/// These bind only with a deadline.
const INTENTIONS: &[&str] =
    &["we will", "i are going to", "i am going to", "i need to", "i have to", "i must", "i can"];
const HEADINGS: &[&str] = &["todo", "to do", "to-do", "action item", "action"];
const REPORTED: &[&str] = &["promised", "promised me", "agreed to", "committed to", "owes me"];
/// They lead from a promise to its task.
const LEAD_INS: &[&str] = &[
    "to",
    "that",
    "i would",
    "i will",
    "we would",
    "he would",
    "she would",
    "they would",
    "also",
    "definitely",
    "just",
    "go ahead and",
    "make sure to",
];
/// After "I will", these promise nothing.
const IDLE: &[&str] = &[
    "not",
    "never",
    "probably",
    "maybe",
    "possibly",
    "try",
    "see",
    "think",
    "bet",
    "guess",
    "admit",
    "say",
    "need",
    "miss",
    "be",
    "go with",
    "stick with",
    "pass",
    "decide",
    "hold off",
    "let you go",
];
/// Whom a promise is for follows these.
const RECIPIENTS: &[&str] = &[
    "to", "for", "send", "give", "email", "call", "tell", "ping", "show", "pay", "update", "with",
];

pub(super) fn read(line: &Line<'_>, setting: &Setting, now: DateTime) -> Option<Deed> {
    let due = deadline::find(line, now);
    let heading = || line.heading(HEADINGS);
    let intention = || line.asserted(INTENTIONS).filter(|_| due.is_some());
    let own = || line.asserted(PROMISES).or_else(intention).or_else(heading);
    let (debtor, cue) = match anothers(line, due.is_some()) {
        Some((name, cue)) if line.find(PROMISES).is_none() => {
            (Some(setting.full_name(line.name(name))), cue)
        }
        _ => (None, own()?),
    };
    let promisee = line.name_at(cue.end).filter(|_| !line.pauses_after(&cue));
    let mut start = promisee.as_ref().map_or(cue.end, |name| name.end);
    while let Some(lead_in) = line.phrase_at(start, LEAD_INS) {
        start = lead_in.end;
    }
    // "I will be done by Friday" is a promise, and "I will be late" is not.
    let is_idle = line.phrase_at(start, IDLE).is_some()
        && !(line.tokens[start].is("be") && line.find(&["by"]).is_some());
    let end = line.tokens.len();
    if is_idle || (end < start + 2 && due.is_none()) || end == start {
        return None;
    }
    let recipient =
        || (start..end).find_map(|at| line.name_at(line.phrase_at(at, RECIPIENTS)?.end));
    let creditor = promisee.or_else(recipient).map(|name| setting.full_name(line.name(name)));
    let task = capitalised(line.words(start..end));
    Some(Deed {
        kind: Kind::Commitment,
        title: task.clone(),
        text: task,
        debtor,
        people: Vec::from_iter(creditor),
        time: due,
        ..Deed::default()
    })
}

/// The name of one who has promised, and the words that say so.
fn anothers(line: &Line<'_>, has_deadline: bool) -> Option<(Range<usize>, Range<usize>)> {
    // A due date alone would make a debtor of "Prices will rise on Monday".
    let is_task =
        has_deadline && line.find(&["by", "before"]).is_some() || line.opening(HEADINGS).is_some();
    (0..line.tokens.len()).find_map(|at| {
        let name = line
            .name_at(at)
            .filter(|_| line.clause_before(at).is_empty() && !line.is_in_doubt(at))?;
        let assigned = || {
            line.phrase_at(name.end, &["will", "to", "is going to"])
                .filter(|cue| is_task && line.phrase_at(cue.end, &["be"]).is_none())
        };
        let cue = line.phrase_at(name.end, REPORTED).or_else(assigned)?;
        Some((name, cue))
    })
}
