//! Edits to a file of settings that leave the rest of its text as it was.

use anyhow::{Result, ensure};
use itertools::Itertools as _;
use serde_json::Value;

pub(super) trait Syntax {
    /// What the text says. An error gives the place and quotes nothing, as a line may hold a key.
    fn read(&self, text: &str) -> Result<Value>;

    /// Sets or removes `key` in the object that `parents` lead to.
    fn set(&self, text: &str, parents: &[&str], key: &str, value: Option<&Value>)
    -> Result<String>;

    /// The text with just the edits that make it say `wanted`.
    fn rewrite(&self, text: &str, wanted: &Value) -> Result<String> {
        let present = self.read(text)?;
        let mut text = text.to_owned();
        for Change { parents, key, value } in changes(&[], &present, wanted) {
            text = self.set(&text, &parents, key, value)?;
        }
        // Of two equal keys, an editor finds the first and a reader takes the last.
        let is_as_wanted = changes(&[], &self.read(&text)?, wanted).is_empty();
        ensure!(is_as_wanted, "it cannot be edited safely: is a key given twice?");
        Ok(text)
    }
}

struct Change<'a> {
    parents: Vec<&'a str>,
    key: &'a str,
    value: Option<&'a Value>,
}

fn changes<'a>(parents: &[&'a str], old: &'a Value, new: &'a Value) -> Vec<Change<'a>> {
    let keys = [new, old].into_iter().filter_map(Value::as_object).flat_map(|object| object.keys());
    let changes_at = |key: &'a String| match (old.get(key), new.get(key)) {
        (old, new) if old == new => Vec::new(),
        // A TOML table with no header of its own goes with its last member.
        (None, Some(Value::Object(new))) if new.is_empty() => Vec::new(),
        (Some(old @ Value::Object(_)), Some(new @ Value::Object(_))) => {
            changes(&[parents, &[key.as_str()]].concat(), old, new)
        }
        (_, value) => vec![Change { parents: parents.to_vec(), key, value }],
    };
    keys.unique().flat_map(changes_at).collect()
}
