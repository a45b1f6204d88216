//! Which windows are never recorded.

use itertools::Itertools as _;
use scrubjay_core::{activity::DenyRules, text::fold};

const APPS: [&str; 8] = [
    "1password",
    "bitwarden",
    "keychain access",
    "lastpass",
    "keepass",
    "keepassxc",
    "authy",
    "authenticator",
];
#[rustfmt::skip]
const TITLES: [&str; 23] = [
    "incognito", "inprivate", "private browsing",
    "bank", "banking", "banca", "sanpaolo", "unicredit", "poste", "paypal", "conto corrente",
    "password", "passwords", "two-factor", "2fa", "otp", "credential", "credentials",
    "secret note", "secret notes", "secure note", "secure notes", "recovery codes",
];

/// The rules that hold unless the operator replaces them.
pub fn usual_rules() -> DenyRules {
    DenyRules { apps: APPS.map(String::from).into(), titles: TITLES.map(String::from).into() }
}

/// Whether an entry of `rules` is in the application's name or the window's title, as whole words.
pub fn denies(rules: &DenyRules, app: &str, title: &str) -> bool {
    let holds_any = |text, entries: &[String]| {
        let text = spaced(text);
        entries
            .iter()
            .map(|entry| spaced(entry))
            .any(|entry| !entry.trim().is_empty() && text.contains(&entry))
    };
    holds_any(app, &rules.apps) || holds_any(title, &rules.titles)
}

/// Its words with one space around each. Chinese, Japanese and Thai put none between words, so each
/// of their characters counts as one.
fn spaced(text: &str) -> String {
    let stands_alone = |letter| matches!(letter, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}');
    let apart: String = fold(text)
        .chars()
        .flat_map(|letter| {
            let gap = stands_alone(letter).then_some(' ');
            [gap, Some(letter), gap].into_iter().flatten()
        })
        .collect();
    let mut words =
        apart.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    format!(" {} ", words.join(" "))
}
