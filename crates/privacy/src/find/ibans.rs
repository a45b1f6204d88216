//! IBANs: a country's code and length, and a remainder of 1 on division by 97.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::{Secret, ascii};
use crate::Kind;

/// Each length, with the countries whose numbers have it.
const LENGTHS: [(usize, &str); 18] = [
    (15, "NO"),
    (16, "BE"),
    (18, "DK FI FK FO GL NL SD"),
    (19, "MK SI"),
    (20, "AT BA EE KZ LT LU MN XK"),
    (21, "CH HR LI LV"),
    (22, "BG BH CR DE GB GE IE ME RS VA"),
    (23, "AE GI IL IQ OM SO TL"),
    (24, "AD CZ ES MD PK RO SA SE SK TN VG"),
    (25, "LY PT ST"),
    (26, "IS TR"),
    (27, "BI DJ FR GR IT MC MR SM"),
    (28, "AL AZ BY CY DO GT HN HU LB NI PL SV"),
    (29, "BR EG PS QA UA"),
    (30, "JO KW MU YE"),
    (31, "MT SC"),
    (32, "LC"),
    (33, "RU"),
];

pub(super) fn find(text: &str) -> impl Iterator<Item = Secret> {
    static START: LazyLock<Regex> =
        LazyLock::new(|| ascii(r"\b[A-Z]{2}\d{2}(?:[A-Z0-9]{11}|(?: |\xc2\xa0)[A-Z0-9])"));
    START.find_iter(text.as_bytes()).filter_map(|found| {
        let span = found.start()..found.start() + opening_iban(&text[found.start()..])?;
        Some(Secret { span, kind: Kind::Iban })
    })
}

/// The length in bytes of the IBAN that the text begins with.
fn opening_iban(text: &str) -> Option<usize> {
    let (length, _) = LENGTHS.into_iter().find(|(_, countries)| countries.contains(&text[..2]))?;
    let spelt = text.char_indices().take(2 * length).filter(|(_, c)| !matches!(c, ' ' | '\u{a0}'));
    let (mut values, mut end) = (Vec::with_capacity(length), 0);
    for (at, character) in spelt.take(length) {
        values.push(character.to_digit(36).filter(|_| !character.is_lowercase())?);
        end = at + 1;
    }
    if values.len() < length || text[end..].starts_with(|c: char| c.is_ascii_alphanumeric()) {
        return None;
    }
    values.rotate_left(4);
    let append = |rest: u32, &value: &u32| (rest * if value < 10 { 10 } else { 100 } + value) % 97;
    (values.iter().fold(0, append) == 1).then_some(end)
}
