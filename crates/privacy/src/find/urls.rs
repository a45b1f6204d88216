//! The password in `scheme://user:password@host`.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::{Secret, ascii, look};
use crate::Kind;

pub(super) fn find(text: &str) -> impl Iterator<Item = Secret> {
    // A user's name, and a password as people paste it, may hold an `@` too.
    static CREDENTIALS: LazyLock<Regex> =
        LazyLock::new(|| ascii(r#"://[^\s:/?#"<>\[]*:[^\s/"]+@"#));
    CREDENTIALS.find_iter(text.as_bytes()).filter_map(|found| {
        let (_, password) = text[found.start() + "://".len()..found.end() - 1].split_once(':')?;
        // As in `http://host:8080?from=ilse@example.com`.
        let after_digits = password.trim_start_matches(|c: char| c.is_ascii_digit());
        let is_port = after_digits.len() < password.len() && after_digits.starts_with(['?', ',']);
        let end = found.end() - 1;
        (!is_port && !look::opens_with_stand_in(password))
            .then(|| Secret { span: end - password.len()..end, kind: Kind::Password })
    })
}
