//! Whether a later claim repeats an earlier one, replaces it, or may contradict it.
//!
//! Wrongly retiring a fact is worse than missing an update. So a claim is replaced only when the later
//! one says that something changed, and both name the same thing. Anything less is a doubt.

mod doubt;
mod gist;
mod replacement;

use itertools::Itertools as _;

pub(crate) use self::gist::Gist;
use crate::Claim;

/// From the weakest finding to the strongest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    MayConflict,
    Conflicts,
    Replaces,
    Repeats,
}

/// `cosine` is that of the two texts, if they are embedded. It can raise a doubt, but retires nothing.
pub fn judge(older: &Claim, newer: &Claim, cosine: Option<f32>) -> Option<Verdict> {
    let is_repeat = |(old, new): (&Gist, &Gist)| old.says_the_same_as(new);
    let is_alike = older.unread == newer.unread && older.gists.len() == newer.gists.len();
    if is_alike && older.gists.iter().zip(&newer.gists).all(is_repeat) {
        return Some(Verdict::Repeats);
    }
    let compare = |olds: &[Gist], news: &[Gist], cosine| {
        // What the older says besides would be lost with it.
        let says_one_thing = |old: &Gist| olds.len() == 1 && !old.mood.is_list;
        let verdict = |(old, new): (&Gist, &Gist)| {
            if [old, new].iter().any(|each| each.mood.is_unsure || each.mood.is_former)
                || new.mood.adds
                || old.is_set_apart_from(new)
            {
                None
            } else if replacement::is_sure(old, new) {
                Some(if says_one_thing(old) { Verdict::Replaces } else { Verdict::Conflicts })
            } else {
                doubt::about(old, new, cosine)
            }
        };
        // A claim that the newer makes again has not been updated by the rest of it.
        let unconfirmed =
            olds.iter().filter(|old| !news.iter().any(|new| old.says_the_same_as(new)));
        unconfirmed.cartesian_product(news).filter_map(verdict).max()
    };
    let ([olds, old_facts], [news, new_facts]) =
        ([&older.gists, &older.stated], [&newer.gists, &newer.stated]);
    let by_facts = compare(old_facts, new_facts, None);
    let by_facts = by_facts
        .map(|verdict| if olds.len() > 1 { verdict.min(Verdict::Conflicts) } else { verdict });
    compare(olds, news, cosine).max(by_facts)
}
