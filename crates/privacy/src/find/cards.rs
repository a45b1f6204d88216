//! Payment cards. One number in ten passes Luhn's check, so a card must also have an issuer's prefix
//! and length, and be grouped as cards are.

use std::{
    ops::{Range, RangeInclusive},
    sync::LazyLock,
};

use regex::Regex;

use super::{Secret, regex};
use crate::Kind;

/// Ranges of the first four digits, with the lengths that are issued in each.
const ISSUERS: [(RangeInclusive<u32>, &[usize]); 16] = [
    (2200..=2204, &[16, 17, 18, 19]), // Mir
    (2221..=2720, &[16]),             // Mastercard
    (3000..=3059, &[14, 16]),         // Diners Club
    (3400..=3499, &[15]),             // American Express
    (3528..=3589, &[16, 19]),         // JCB
    (3600..=3699, &[14, 16]),         // Diners Club
    (3700..=3799, &[15]),             // American Express
    (3800..=3999, &[14, 16]),         // Diners Club
    (4000..=4999, &[13, 16, 19]),     // Visa
    (5018..=5038, &[16, 18, 19]),     // Maestro
    (5100..=5599, &[16]),             // Mastercard
    (5893..=5893, &[16, 18, 19]),     // Maestro
    (6000..=6099, &[16, 19]),         // Discover, RuPay
    (6200..=6304, &[16, 17, 18, 19]), // UnionPay, Maestro
    (6440..=6599, &[16, 19]),         // Discover
    (6759..=6763, &[16, 18, 19]),     // Maestro
];
const MOST_GROUPS: usize = 5;

pub(super) fn find(text: &str) -> Vec<Secret> {
    static RUN: LazyLock<Regex> = LazyLock::new(|| regex("[0-9](?:[ \u{a0}\u{202f}-]?[0-9]){12,}"));
    let (mut secrets, mut groups) = (Vec::new(), Vec::new());
    for run in RUN.find_iter(text) {
        groups.clear();
        groups.extend(free_groups(text, run.range()));
        let (mut first, mut after_card) = (0, 0);
        while first < groups.len() {
            // In a table of four-digit numbers, some four in a row would pass.
            let is_in_table =
                first > after_card + 1 && groups[first - 1].len() == 4 && groups[first].len() == 4;
            let card = (1..=MOST_GROUPS)
                .rev()
                .filter_map(|count| groups.get(first..first + count))
                .find(|groups| !is_in_table && is_card(text, groups));
            first += card.map_or(1, <[_]>::len);
            if let Some(card) = card {
                let span = card[0].start..card[card.len() - 1].end;
                secrets.push(Secret { span, kind: Kind::PaymentCard });
                after_card = first;
            }
        }
    }
    secrets
}

/// A run's groups of digits, but for those at its ends that are part of a word or of a decimal.
fn free_groups(text: &str, run: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let is_joined = |outward: &mut dyn Iterator<Item = u8>| match outward.next() {
        Some(b'.') => outward.next().is_some_and(|byte| byte.is_ascii_digit()),
        next => next.is_some_and(|byte| byte.is_ascii_alphanumeric() || byte == b'_'),
    };
    let mut start = run.start;
    let group = move |piece: &str| {
        let digits = piece.bytes().take_while(u8::is_ascii_digit).count();
        start += piece.len();
        start - piece.len()..start - piece.len() + digits
    };
    text[run].split_inclusive(|c: char| !c.is_ascii_digit()).map(group).filter(move |group| {
        !is_joined(&mut text[..group.start].bytes().rev())
            && !is_joined(&mut text[group.end..].bytes())
    })
}

fn is_card(text: &str, groups: &[Range<usize>]) -> bool {
    let is_grouped_so = match groups {
        [first, middle @ .., last] => {
            first.len() == 4
                && middle.iter().all(|group| (3..=6).contains(&group.len()))
                && last.len() <= 7
        }
        // A 64-bit id has as many digits as the longest cards.
        [solid] => solid.len() <= 16 || speaks_of_card(&text.as_bytes()[..solid.start]),
        [] => false,
    };
    let length = groups.iter().map(Range::len).sum();
    if !is_grouped_so || !(13..=19).contains(&length) {
        return false;
    }
    let digits = groups.iter().flat_map(|group| text[group.clone()].bytes());
    let digits = digits.map(|digit| u32::from(digit - b'0'));
    let prefix = digits.clone().take(4).fold(0, |prefix, digit| prefix * 10 + digit);
    let luhn = |(place, digit): (usize, u32)| match place % 2 {
        0 => digit,
        _ => digit * 2 % 10 + digit / 5,
    };
    ISSUERS
        .iter()
        .any(|(prefixes, lengths)| prefixes.contains(&prefix) && lengths.contains(&length))
        && digits.rev().enumerate().map(luhn).sum::<u32>().is_multiple_of(10)
}

fn speaks_of_card(before: &[u8]) -> bool {
    before.windows(4).rev().take(40).any(|word| word.eq_ignore_ascii_case(b"card"))
}
