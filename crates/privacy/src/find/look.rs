//! Telling a secret from words and code by its look.

use std::sync::LazyLock;

use itertools::Itertools as _;
use regex::bytes::Regex;

use super::ascii;

const LONGEST_WORD: usize = 15;

/// Words joined up, as in `sk-learn-pipeline-notes-2` or `YOUR_TOKEN_HERE`.
pub(super) fn is_phrase(text: &str) -> bool {
    let is_word = |part: &str| {
        let is_all = |class: fn(&u8) -> bool| part.bytes().all(|byte| class(&byte));
        let is_one_case = is_all(u8::is_ascii_lowercase) || is_all(u8::is_ascii_uppercase);
        (is_one_case && part.len() <= LONGEST_WORD)
            || (is_all(u8::is_ascii_digit) && part.len() <= 4)
    };
    let mut parts = text.split(['-', '_', '.', '/']);
    parts.clone().nth(1).is_some() && parts.all(is_word)
}

/// It changes between digits, small letters and capitals more often than a name does.
pub(super) fn is_random(text: &str) -> bool {
    let is_change = |&(before, after): &(u8, u8)| {
        let is_word = before.is_ascii_alphanumeric() && after.is_ascii_alphanumeric();
        (is_word && before.is_ascii_digit() != after.is_ascii_digit())
            || (before.is_ascii_lowercase() && after.is_ascii_uppercase())
    };
    let changes = text.bytes().tuple_windows().filter(is_change).count();
    let most_per_change = if has_digit_and_letter(text) { 8 } else { 5 };
    text.len() >= 12 && changes >= 4 && text.len() <= changes * most_per_change
}

pub(super) fn has_digit_and_letter(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit()) && text.contains(char::is_alphabetic)
}

/// Whether the text begins with what only stands for a value: a variable, a template or a mask.
pub(super) fn opens_with_stand_in(text: &str) -> bool {
    static STAND_IN: LazyLock<Regex> = LazyLock::new(|| {
        ascii(
            r#"(?x)^(?:
                \[REDACTED | [$\#][{(] | \{[{}] | %[(s] | \.\.\. | <[[:alpha:]][[:alpha:]\x20_-]{0,40}>
              | \{[[:alpha:]_.:?]{1,40}\} | %[A-Z_]{1,40}%
              | (?: \$[A-Z][A-Z0-9_]{0,60} | \$[[:alpha:]_]{1,60} | \*{3,40} | (?i:x{3,40})
                  | (?i:(?:your|the|new|old)?[\x20_-]?pass(?:word|wd|phrase)?(?:[_-]here)?)
                ) (?:$|[\s,;"'`)@\\])
            )"#,
        )
    });
    STAND_IN.is_match(text.as_bytes())
}

/// Whether the text begins with an expression, a type or a plain word of a sentence.
pub(super) fn opens_with_code(text: &str) -> bool {
    static CODE: LazyLock<Regex> = LazyLock::new(|| {
        ascii(
            r#"(?x)^(?:
                [(\[{] | &(?:'|\[|mut\b) | \\[nr] | ![a-z]{1,20}\x20 | [[:alpha:]_]{1,60}::\w
              | [&*$]{0,2} [[:alpha:]_]\w{0,60} (?:(?:\.|::|->|\?\.)\w{1,60})* !?
                (?: \((?:$|[\s"'&)|]|[\w.$]{1,60}[\s(),:=<\[]) | \[["'\w.] | <(?:[A-Z&'\[u*]|\w{1,30}>) | ::< )
              | (?: [&*$]{0,2} [[:alpha:]_]{1,60} (?:(?:\.|::|->|\?\.)[[:alpha:]_]{1,60})+
                  | [&*][[:alpha:]_]{1,60} | [[:alpha:]]{0,30}_[[:alpha:]_]{0,30}(?i:pass|pwd|secret)[[:alpha:]_]{0,30}
                  | (?i:pass(?:word|wd)?_)[[:alpha:]_]{1,30}
                  | [[:alpha:]]{0,30}(?:Password|String|Str|Secret|Type|Input|Field|Value)
                  | [A-Z]{2,30}(?:_[A-Z]{2,30})+ | [A-Z]{0,4}(?:STR|VOID|CHAR)
                  | [a-z_]{1,30}_t | _{0,2}[ui](?:32|64|size)
                  | (?i: string|bytes|bool|boolean|text|char|varchar|none|null|true|false|undefined|void
                       | self|this|that|await|async|impl|const|match|unsafe|function|lambda|input|value|option|optional
                       | required|empty|unset|hidden|redacted|your|must|should|used|will|when|with)
                ) [.?!:]? (?:$|[\s,;)\]}>`|])
            )"#,
        )
    });
    CODE.is_match(text.as_bytes())
}
