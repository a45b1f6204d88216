//! Choices that are stated, and rulings on what is on the screen.

use std::ops::Range;

use scrubjay_core::Kind;

use super::{
    Deed, Ruling, Setting,
    line::{Line, capitalised},
};
use crate::token::Token;

/// What was chosen follows these.
const CHOSEN: &[&str] = &[
    "decided to",
    "decided on",
    "decided that",
    "decided we",
    "decision is",
    "decision is to",
    "final call is",
    "are going with",
    "am going with",
    "will go with",
    "let go with",
    "lets go with",
    "are sticking with",
    "will stick with",
    "let stick with",
    "we agreed to",
    "we agreed on",
    "we agreed that",
    "settled on",
    "i chose",
    "we chose",
    "have chosen",
    "opted for",
    "opted to",
];
const CHOICE_HEADINGS: &[&str] = &["decision", "final decision", "decided", "verdict"];
const SPURNED: &[&str] =
    &["decided against", "decided not to", "will pass on", "are passing on", "no-go"];
const DEFERRED: &[&str] = &[
    "on hold",
    "hold off",
    "holding off",
    "decision pending",
    "decision is pending",
    "will decide",
];
const GRANTS: &[&str] = &[
    "go ahead",
    "going ahead",
    "lgtm",
    "ship it",
    "green light",
    "please proceed",
    "let proceed",
    "let do it",
];
/// These rule only when the typist is their subject, or they have none.
const APPROVALS: &[&str] = &[
    "approve",
    "approved",
    "approving",
    "accept",
    "accepted",
    "sign off on",
    "signed off",
    "signed off on",
];
const REFUSALS: &[&str] =
    &["reject", "rejected", "rejecting", "decline", "declined", "declining", "turned down"];

pub(super) fn read(line: &Line<'_>, setting: &Setting) -> Option<Deed> {
    let (ruling, title, cue) = choice(line).or_else(|| ruling(line, setting))?;
    let reason = line.reason_at(cue.end);
    let given = line.phrase_at(reason, &["because", "because of", "since", "due to", "given that"]);
    let is_bare = title.contains(&setting.title) && !line.text.contains(&setting.title);
    Some(Deed {
        kind: Kind::Decision,
        text: if is_bare {
            format!("{title}. {}", capitalised(line.text))
        } else {
            line.text.to_owned()
        },
        title,
        ruling: Some(ruling),
        rationale: given
            .map(|cue| capitalised(line.words(cue.end..line.tokens.len())))
            .unwrap_or_default(),
        ..Deed::default()
    })
}

/// A ruling, a title, and the words that show it.
type Found = Option<(Ruling, String, Range<usize>)>;

fn choice(line: &Line<'_>) -> Found {
    let heading = line.heading(CHOICE_HEADINGS);
    let spurned = line.asserted(SPURNED);
    let ruling = if spurned.is_some() { Ruling::Rejected } else { Ruling::Approved };
    let cue = spurned
        .or_else(|| line.asserted(CHOSEN))
        .or(heading)
        .or_else(|| line.opening(&["going with"]))?;
    let is_anothers = line
        .clause_before(cue.start)
        .iter()
        .any(|token| token.is_any(&["he", "she", "they", "it", "you"]));
    let start = cue.start - line.clause_before(cue.start).len();
    let title = capitalised(line.words(start..line.reason_at(cue.end)));
    (!is_anothers && cue.end < line.tokens.len()).then_some((ruling, title, cue))
}

fn ruling(line: &Line<'_>, setting: &Setting) -> Found {
    let own = |verbs| line.find(verbs).filter(|cue| is_typists(line, cue));
    // "I'll go ahead and book it" is a promise.
    let grant = || {
        line.find(GRANTS)
            .filter(|cue| !line.clause_before(cue.start).iter().any(|token| token.is("i")))
    };
    let (ruling, cue) = [
        (Ruling::Pending, line.find(DEFERRED)),
        (Ruling::Rejected, own(REFUSALS)),
        (Ruling::Approved, own(APPROVALS).or_else(grant)),
    ]
    .into_iter()
    .find_map(|(ruling, cue)| Some((ruling, cue.filter(|cue| !line.is_in_doubt(cue.start))?)))?;
    let ruling = match (ruling, line.is_denied(cue.start)) {
        (ruling, false) => ruling,
        (Ruling::Approved, true) if line.find(&["yet"]).is_some() => Ruling::Pending,
        (Ruling::Approved, true) => Ruling::Rejected,
        _ => return None,
    };
    let word = match ruling {
        Ruling::Approved => "Approved",
        Ruling::Rejected => "Rejected",
        Ruling::Pending => "On hold",
    };
    let title = match matter(line, &cue)
        .or(Some(setting.title.as_str()).filter(|title| !title.is_empty()))
    {
        Some(matter) => format!("{word}: {matter}"),
        None => capitalised(line.words(0..line.reason_at(cue.end))),
    };
    Some((ruling, title, cue))
}

/// "The card was declined" and "the server rejected it" tell of something else.
fn is_typists(line: &Line<'_>, cue: &Range<usize>) -> bool {
    let before = line.clause_before(cue.start);
    let has = |words: &[&str]| before.iter().any(|token| token.is_any(words));
    let is_bare_verb =
        line.tokens[cue.start].is_any(&["approve", "accept", "reject", "decline", "sign"]);
    let is_subjectless =
        before.iter().all(|token| token.is_any(&["yes", "ok", "okay", "not", "quote", "request"]));
    let is_done = has(&["is", "are"]) && !has(&["being", "getting", "always", "still"]);
    (has(&["i", "we"]) && !has(&["was", "were", "got", "get", "will"]))
        || (!is_bare_verb && (is_subjectless || is_done))
}

/// What is ruled on, where the line names it.
fn matter<'text>(line: &Line<'text>, cue: &Range<usize>) -> Option<&'text str> {
    let is_telling = |token: &Token<'_>| {
        token.is_content()
            && !token.is_any(&[
                "it", "i", "we", "you", "yes", "ok", "okay", "please", "let", "put", "putting",
                "good", "yet",
            ])
    };
    let named = |words: Range<usize>| {
        line.tokens[words.clone()].iter().any(is_telling).then(|| line.words(words))
    };
    let start =
        line.phrase_at(cue.end, &["with", "on", "and", "for"]).map_or(cue.end, |link| link.end);
    let reason = line.reason_at(start);
    let end =
        (start..reason).find(|&at| line.tokens[at].pause.is_some()).map_or(reason, |at| at + 1);
    let is_aside = line.phrase_at(cue.end, &["until", "from my", "for now", "by"]).is_some();
    let object = named(start..end).filter(|_| !line.pauses_after(cue) && !is_aside);
    let before = line.clause_before(cue.start);
    let subject = before.iter().position(|token| token.is("is") || token.is("are"));
    let first = cue.start - before.len();
    object.or_else(|| named(first..first + subject?))
}
