//! User names for the provider's subjects, which may hold any text. No two get the same name.

use std::str::FromStr;

use scrubjay_core::{Digest, Error, Result, UserId, limits::NAME_CHARS};

const PREFIX_CHARS: usize = 20;

/// What keeps the provider's users apart from those that HMAC tokens name. It may be empty.
#[derive(Debug, Clone, Default)]
pub struct UserPrefix(String);

impl FromStr for UserPrefix {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text.len() > PREFIX_CHARS || text.parse::<UserId>().is_err() {
            let message = format!("use 1 to {PREFIX_CHARS} letters, digits, `_`, `.` and `-`");
            return Err(Error::invalid(message));
        }
        Ok(Self(text.to_owned()))
    }
}

impl UserPrefix {
    /// Percent-encoding with `_` for `%`, so that an admin can work a name out.
    pub(super) fn name(&self, subject: &str) -> Result<UserId> {
        let mut name = self.0.clone();
        for byte in subject.bytes() {
            if byte.is_ascii_alphanumeric() || b".-".contains(&byte) {
                name.push(byte.into());
            } else {
                name.push_str(&format!("_{byte:02x}"));
            }
        }
        if name.len() > NAME_CHARS || name == UserId::local().as_str() {
            // The encoding never yields `__`, so no subject can spell such a name.
            let suffix = format!("__{}", Digest::of([subject]));
            name.truncate(NAME_CHARS - suffix.len());
            name.push_str(&suffix);
        }
        name.parse()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn name(prefix: &str, subject: &str) -> String {
        UserPrefix(prefix.to_owned()).name(subject).unwrap().to_string()
    }

    #[test]
    fn nobody_becomes_the_local_user() {
        for (prefix, subject) in [("", "local"), ("lo", "cal")] {
            assert!(name(prefix, subject).starts_with("local__"));
        }
    }

    proptest! {
        #[test]
        fn a_subject_cannot_take_a_name_by_spelling_it(subject in "(?s).{1,150}") {
            let taken = name("", &subject);
            prop_assume!(taken != subject);
            prop_assert_ne!(name("", &taken), taken);
        }

        #[test]
        fn subjects_that_differ_get_names_that_differ(
            start in "(a{90,110})?",
            one in "[_@|405f]{1,4}",
            other in "[_@|405f]{1,4}",
        ) {
            let name = |end| name("oidc.", &format!("{start}{end}"));
            prop_assert_eq!(name(&one) == name(&other), one == other);
        }
    }
}
