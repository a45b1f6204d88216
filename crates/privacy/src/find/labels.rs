//! Values that are secret because of what they are called, as in `DB_PASSWORD=…` or `"api_key": "…"`.

use std::{ops::Range, sync::LazyLock};

use regex::bytes::Regex;

use super::{Secret, ascii, look};
use crate::Kind;

/// How the names of secrets end.
const LABELS: &str = r"pass(?:word|wd|phrase)|pwd|(?:db|pg|sql|redis|smtp|mail|ftp|admin|user)_?pass|secret|token|_auth|(?:api|access|secret|private|account|signing|encryption|internal|master)[ _-]?key";
const SHORTEST_PASSWORD: usize = 4;
const SHORTEST_KEY: usize = 8;
/// Keeps the judging of a value that is then spared from reading far ahead.
const GLANCE: usize = 200;

/// What joins a label to its value.
#[derive(Clone, Copy, PartialEq)]
enum Joint {
    /// `=`, `:`, or the end of an XML tag.
    Sign,
    /// Only a space, or a word such as `is`.
    Prose,
}

pub(super) fn find(text: &str) -> Vec<Secret> {
    static LABELLED: LazyLock<Regex> = LazyLock::new(|| {
        let closing = r#"(?:\\?["'`]\]?|\*\*)?[ \t]{0,40}"#;
        let typed = r"(?:: ?&?(?:'static )?str(?:ing)? ?)?";
        let sign = r"(?::=|=>|[:=]|\xef\xbc\x9a)(?:\*\* )?";
        ascii(&format!(
            r"(?i)(?:{LABELS})(?:{closing}{typed}{sign}|>| (?:is|was):? | )[ \t]{{0,40}}"
        ))
    });
    let (mut secrets, mut at) = (Vec::new(), 0);
    while let Some(found) = LABELLED.find_at(text.as_bytes(), at) {
        let secret = value_after(text, found.range());
        // What was taken for a joint may be the start of another label, as in `secret key: …`.
        at = secret.as_ref().map_or(found.start() + 1, |secret| secret.span.end);
        secrets.extend(secret);
    }
    secrets
}

/// The kind of secret that a whole value is, given its key.
pub(crate) fn named_by(key: &str, value: &str) -> Option<Kind> {
    static LABEL: LazyLock<Regex> = LazyLock::new(|| ascii(&format!("(?i)(?:{LABELS})$")));
    if key.is_empty() {
        return None;
    }
    let kind = kind_of(&key[LABEL.find(key.as_bytes())?.start()..]);
    is_secret_literal(kind, value).then_some(kind)
}

fn kind_of(label: &str) -> Kind {
    let has = |word: &str| {
        label.as_bytes().windows(word.len()).any(|part| part.eq_ignore_ascii_case(word.as_bytes()))
    };
    if has("pass") || has("pwd") {
        Kind::Password
    } else if has("token") || has("auth") {
        Kind::Token
    } else {
        Kind::ApiKey
    }
}

/// `lead` is a label with its joint.
fn value_after(text: &str, lead: Range<usize>) -> Option<Secret> {
    let (before, label, rest) = (&text[..lead.start], &text[lead.clone()], &text[lead.end..]);
    let kind = kind_of(label);
    let is_tag = label.ends_with('>') && before.ends_with('<');
    let is_signed = label.contains([':', '=', '：']) && !rest.starts_with([':', '=']);
    let is_flag =
        before.ends_with("--") && !label.contains([':', '=', '>']) && !rest.starts_with('-');
    let joint = match is_tag || is_signed {
        true => Joint::Sign,
        false if label.ends_with(' ') && !label.contains([':', '=', '>']) => Joint::Prose,
        false => return None,
    };
    // An arm of a `match`, as opposed to `'password' => …`.
    if label.contains("=>") && !label.contains(['"', '\'']) {
        return None;
    }
    let span = match quoted(rest) {
        Some(span) if joint == Joint::Sign || is_flag || label.trim_end().contains(' ') => {
            is_secret_literal(kind, &rest[span.clone()]).then_some(span)?
        }
        _ if label.trim_end().ends_with(':') && is_declared(before) => return None,
        _ if kind == Kind::Password => 0..bare_password(before, rest, joint)?.len(),
        _ => 0..bare_key(label, rest, joint)?.len(),
    };
    Some(Secret { span: lead.end + span.start..lead.end + span.end, kind })
}

/// In `const BAD_PASSWORD: DWORD`, what follows the name is a type.
fn is_declared(before: &str) -> bool {
    let before_name = before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    ["const ", "pub static ", "pub ", "let "].iter().any(|word| before_name.ends_with(word))
}

/// What stands between the quotes that the text begins with, which may be escaped themselves.
fn quoted(text: &str) -> Option<Range<usize>> {
    static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
        ascii(r#"^(?:[br]?"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`\n]*`|\\"[^"\n]*\\")"#)
    });
    let end = QUOTED.find(text.as_bytes())?.end();
    Some(match text.as_bytes()[0] {
        b'\\' => 2..end - 2,
        b'b' | b'r' => 2..end - 1,
        _ => 1..end - 1,
    })
}

fn is_secret_literal(kind: Kind, value: &str) -> bool {
    if look::opens_with_stand_in(value) {
        return false;
    }
    if kind != Kind::Password {
        let is_mixed = value.len() >= SHORTEST_KEY && look::has_digit_and_letter(value);
        let is_one_word = value.bytes().all(|byte| byte.is_ascii_graphic());
        return is_one_word && (is_mixed || look::is_random(value)) && !look::is_phrase(value);
    }
    // In `ask("Password: ", "…")` the first quote closes a string.
    let follows_string = value.starts_with([' ', ',', ')', ';']);
    let is_prompt = value.contains(' ') && value.to_ascii_lowercase().contains("password");
    value.chars().count() >= SHORTEST_PASSWORD && !follows_string && !is_prompt && !is_path(value)
}

/// `PWD` is also the shell's folder.
fn is_path(value: &str) -> bool {
    value
        .strip_prefix('/')
        .is_some_and(|rest| rest.starts_with(char::is_lowercase) && rest.contains('/'))
}

fn bare_password<'text>(before: &str, rest: &'text str, joint: Joint) -> Option<&'text str> {
    static END: LazyLock<Regex> =
        LazyLock::new(|| ascii(r#"[\s,;]|</|\\?"(?:\W|$)|\xef\xbc\x8c|\xe3\x80\x82"#));
    let glance = &rest[..rest.floor_char_boundary(GLANCE)];
    let word = |text: &'text str| {
        let word = &text[..END.find(text.as_bytes()).map_or(text.len(), |end| end.start())];
        // In a query string the next parameter follows.
        let word = if before.ends_with(['?', '&']) {
            word.split('&').next().unwrap_or(word)
        } else {
            word
        };
        word.trim_end_matches(['.', ')', ']', '}', '\'', '`'])
    };
    let opening = word(glance);
    let is_secret = opening.chars().count() >= SHORTEST_PASSWORD
        && (joint == Joint::Sign || is_unlike_prose(opening))
        && !look::opens_with_stand_in(glance.trim_start_matches(['"', '\'']))
        && !look::opens_with_code(glance)
        && !is_path(opening);
    is_secret.then(|| word(rest))
}

/// "The password is wrong" and "password PBKDF2" tell no password. "The password is tulip99" does.
fn is_unlike_prose(word: &str) -> bool {
    static TERM: LazyLock<Regex> = LazyLock::new(|| {
        ascii(
            r"(?i)^(?:[^[:alnum:]]|(?:sha|md|base|utf|argon|pbkdf|pbes|pkcs|aes|rfc|oauth|http/|v)[#-]?\d|\d+-[a-z])|\w\(|::",
        )
    });
    word.len() >= 6 && look::has_digit_and_letter(word) && !TERM.is_match(word.as_bytes())
}

/// `token` and `secret` are everyday names in code, so the value has to look the part.
fn bare_key<'text>(label: &str, rest: &'text str, joint: Joint) -> Option<&'text str> {
    let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-+/.".contains(byte);
    let body = rest.bytes().take_while(is_part).count();
    if body < SHORTEST_KEY
        || rest[body..].starts_with(['(', '[', '<', ':', '!']) && !rest[body..].starts_with("</")
    {
        return None;
    }
    let padding = rest[body..].bytes().take(2).take_while(|&byte| byte == b'=').count();
    let value = rest[..body + padding].trim_end_matches('.');
    let is_setting = label.ends_with('=') && !label.contains(' ');
    let is_secret = match joint {
        Joint::Sign if is_setting => {
            is_secret_literal(Kind::ApiKey, value)
                && (look::is_random(value) || !value.contains('.'))
        }
        Joint::Sign => look::is_random(value),
        Joint::Prose => value.len() >= 20 && look::is_random(value),
    };
    is_secret.then_some(value)
}
