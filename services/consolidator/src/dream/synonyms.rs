//! Which names of topics mean the same.

use std::collections::BTreeSet;

use foldhash::HashMap;
use itertools::Itertools as _;
use scrubjay_core::graph::EntityKey;
use scrubjay_prose::differ_in_substance;

/// Each names something other than several of what it seems the plural of.
const FALSE_PLURALS: [&str; 12] = [
    "arms", "customs", "ethics", "futures", "goods", "https", "means", "news", "odds", "rails",
    "teams", "windows",
];
const SHORTEST_SINGULAR: usize = 3;
const NEGATING_PREFIXES: [&str; 2] = ["non", "anti"];

/// A name, less its case, its accents and how its words are joined.
pub(super) fn form(name: &str) -> String {
    let key = EntityKey::of(name).0;
    // A hyphen before a figure may be its sign.
    let part = |(letter, next): (char, char)| match letter {
        '-' | '_' if next.is_alphabetic() => ' ',
        _ => letter,
    };
    let parted: String = key.chars().chain([' ']).tuple_windows().map(part).collect();
    parted.split_whitespace().join(" ")
}

/// Gives the same number to the forms that are one topic. `alike` has the places of the pairs that
/// are close in meaning, closest first.
pub(super) fn groups(forms: &[String], alike: &[[usize; 2]]) -> Vec<usize> {
    let places: HashMap<&str, usize> = forms.iter().map(String::as_str).zip(0..).collect();
    let plurals = forms.iter().enumerate().filter_map(|(plural, form)| {
        Some([*singulars(form).find_map(|singular| places.get(singular.as_str()))?, plural])
    });
    let mut groups = Vec::from_iter(0..forms.len());
    for pair in plurals {
        join(&mut groups, pair);
    }
    for &pair in alike {
        // A name that is close to two opposites must not make them one.
        let [left, right] =
            pair.map(|end| groups.iter().positions(|&it| it == groups[end]).collect_vec());
        let is_apart = |&one: &usize| right.iter().any(|&it| differ([&forms[one], &forms[it]]));
        if left != right && !left.iter().any(is_apart) {
            join(&mut groups, pair);
        }
    }
    groups
}

fn join(groups: &mut [usize], pair: [usize; 2]) {
    let [kept, dropped] = pair.map(|end| groups[end]);
    for group in groups.iter_mut().filter(|group| **group == dropped) {
        *group = kept;
    }
}

/// What a form would be if its last word is a plural.
fn singulars(form: &str) -> impl Iterator<Item = String> {
    let word = form.rsplit(' ').next().unwrap_or(form);
    let may_be_plural = word.chars().all(char::is_alphabetic)
        && !word.ends_with("ss")
        && !FALSE_PLURALS.contains(&word);
    let hisses = ["ses", "xes", "zes", "ches", "shes"].iter().any(|end| word.ends_with(end));
    let endings = [Some(("s", "")), hisses.then_some(("es", "")), Some(("ies", "y"))];
    endings.into_iter().flatten().filter_map(move |(plural, singular)| {
        let is_long = word.strip_suffix(plural)?.len() + singular.len() >= SHORTEST_SINGULAR;
        let stem = form.strip_suffix(plural)?;
        (may_be_plural && is_long).then(|| format!("{stem}{singular}"))
    })
}

/// Whether they are two topics, however close an embedder finds them.
fn differ(forms: [&str; 2]) -> bool {
    let [one, other] = forms.map(|form| {
        let words = form.split(' ').filter(|word| !["of", "the"].contains(word));
        BTreeSet::from_iter(words.map(|word| word.strip_suffix('s').unwrap_or(word)))
    });
    let is_narrower = one != other && (one.is_subset(&other) || other.is_subset(&one));
    // As in "plan B" and "phase II".
    let is_mark = |word: &&str| {
        word.len() <= 1
            || word.chars().all(|letter| "ivx".contains(letter))
            || NEGATING_PREFIXES.contains(word)
    };
    is_narrower || one.symmetric_difference(&other).any(is_mark) || differ_in_substance(forms)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn are_one(names: [&str; 2], alike: &[[usize; 2]]) -> bool {
        let forms = names.map(form);
        forms[0] == forms[1] || groups(&forms, alike).iter().all_equal()
    }

    #[test]
    fn spelling_and_plurals_need_no_embedder() {
        for (names, expected) in [
            (["The Café Menu", "cafe-menu"], true),
            (["glaze_tests", "glaze test"], true),
            (["batches", "batch"], true),
            (["caches", "cache"], true),
            (["policy", "Policies"], true),
            (["APIs", "API"], true),
            (["planes", "plan"], false),
            (["news", "new"], false),
            (["HTTPS", "HTTP"], false),
            (["1990s", "1990"], false),
            (["offset -5", "offset 5"], false),
            (["pricing", "pricing page"], false),
        ] {
            assert_eq!(are_one(names, &[]), expected, "{names:?}");
        }
    }

    #[test]
    fn closeness_never_outweighs_a_number_a_negation_or_a_narrower_name() {
        for (names, expected) in [
            (["Car Repair", "Automobile Repair"], true),
            (["database migration", "migration database"], true),
            (["Q3 budget", "Q4 budget"], false),
            (["phase II", "phase III"], false),
            (["plan A", "plan B"], false),
            (["C++ build", "C# build"], false),
            (["paid leave", "unpaid leave"], false),
            (["paying clients", "non-paying customers"], false),
            (["tea with milk", "tea without milk"], false),
            (["kilns", "kiln repair"], false),
        ] {
            assert_eq!(are_one(names, &[[0, 1]]), expected, "{names:?}");
        }
    }

    #[test]
    fn a_name_between_two_opposites_joins_only_the_closer() {
        let forms = ["paid leave", "staff holiday", "unpaid leave"].map(form);
        assert_eq!(groups(&forms, &[[0, 1], [1, 2]]), [0, 0, 2]);
    }
}
