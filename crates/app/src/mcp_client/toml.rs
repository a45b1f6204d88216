//! TOML. `toml_edit` ties a comment to the table below it, though it often ends the one above.

use anyhow::{Context as _, Result, anyhow, bail};
use serde_json::{Value, json};
use toml_edit::{
    DocumentMut, Item, RawString, Table, TableLike, TomlError,
    visit_mut::{self, VisitMut},
};

use super::syntax::Syntax;

/// `[mcp_servers.scrubjay]` gets a header, and what is deeper is written inline.
const HEADER_DEPTH: usize = 2;

pub(super) struct Toml;

impl Syntax for Toml {
    fn read(&self, text: &str) -> Result<Value> {
        Ok(to_json(parse(text)?.as_item()))
    }

    fn set(
        &self,
        text: &str,
        parents: &[&str],
        key: &str,
        value: Option<&Value>,
    ) -> Result<String> {
        let mut document = parse(text)?;
        let parent = parents.iter().try_fold(document.as_item_mut(), |item, key| item.get_mut(key));
        let parent = parent.context("a table is missing")?;
        let depth = if parent.is_table() { parents.len() + 1 } else { usize::MAX };
        let parent = parent.as_table_like_mut().context("a table is missing")?;
        let old = match value {
            Some(value) => replace(parent, key, to_item(value, depth)?),
            None => parent.remove(key),
        };
        if let Some(Item::Table(old)) = old {
            keep_comments_above(&old, &mut document);
        }
        place_new_table_last(&mut document, text.is_empty());
        let edited = document.to_string();
        let uses_crlf = text.contains("\r\n");
        Ok(if uses_crlf { edited.replace("\r\n", "\n").replace('\n', "\r\n") } else { edited })
    }
}

fn parse(text: &str) -> Result<DocumentMut> {
    text.parse().map_err(|error: TomlError| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        let line = before.matches('\n').count() + 1;
        anyhow!("it is not valid TOML: {} on line {line}", error.message())
    })
}

fn replace(parent: &mut dyn TableLike, key: &str, mut new: Item) -> Option<Item> {
    let Some(old) = parent.get_mut(key) else { return parent.insert(key, new) };
    if let (Some(old), Some(new)) = (old.as_value(), new.as_value_mut()) {
        *new.decor_mut() = old.decor().clone();
    }
    Some(std::mem::replace(old, new))
}

fn keep_comments_above(removed: &Table, document: &mut DocumentMut) {
    let above = raw(removed.decor().prefix());
    if above.trim().is_empty() {
        return;
    }
    let above = format!("{}\n", above.trim_end());
    let mut positions = Vec::new();
    each_header(document, |table| positions.extend(table.position()));
    match positions.into_iter().filter(|&position| Some(position) > removed.position()).min() {
        None => document.set_trailing(above + raw(Some(document.trailing()))),
        next => each_header(document, |table| {
            if table.position() == next {
                let joined = format!("{above}{}", raw(table.decor().prefix()));
                table.decor_mut().set_prefix(joined);
            }
        }),
    }
}

/// Below the file's last comments, so that none of them ends up inside it.
fn place_new_table_last(document: &mut DocumentMut, is_first: bool) {
    let mut trailing = raw(Some(document.trailing())).to_owned();
    each_header(document, |table| {
        if table.position().is_none() {
            let gap = if is_first { "" } else { "\n" };
            table.set_position(Some(isize::MAX));
            table.decor_mut().set_prefix(std::mem::take(&mut trailing) + gap);
        }
    });
    document.set_trailing(trailing);
}

fn each_header(document: &mut DocumentMut, act: impl FnMut(&mut Table)) {
    struct Headers<Act>(Act);

    impl<Act: FnMut(&mut Table)> VisitMut for Headers<Act> {
        fn visit_table_mut(&mut self, table: &mut Table) {
            if !table.is_implicit() && !table.is_dotted() {
                self.0(table);
            }
            visit_mut::visit_table_mut(self, table);
        }
    }

    visit_mut::visit_table_mut(&mut Headers(act), document.as_table_mut());
}

fn raw(text: Option<&RawString>) -> &str {
    text.and_then(RawString::as_str).unwrap_or_default()
}

/// Entries are made of strings, lists and tables. Any other value only has to equal itself.
fn to_json(item: &Item) -> Value {
    if let Some(table) = item.as_table_like() {
        table.iter().map(|(key, item)| (key, to_json(item))).collect()
    } else if let Some(tables) = item.as_array_of_tables() {
        tables.iter().map(|table| to_json(&Item::Table(table.clone()))).collect()
    } else if let Some(values) = item.as_array() {
        values.iter().map(|value| to_json(&Item::Value(value.clone()))).collect()
    } else {
        item.as_str().map_or_else(|| json!(item.as_bool()), Value::from)
    }
}

fn to_item(value: &Value, depth: usize) -> Result<Item> {
    let Some(members) = value.as_object().filter(|_| depth <= HEADER_DEPTH) else {
        return to_inline(value).map(Item::Value);
    };
    let members = members.iter().map(|(key, value)| Ok((key, to_item(value, depth + 1)?)));
    let mut table: Table = members.collect::<Result<_>>()?;
    table.set_implicit(depth < HEADER_DEPTH);
    Ok(Item::Table(table))
}

fn to_inline(value: &Value) -> Result<toml_edit::Value> {
    match value {
        Value::String(text) => Ok(text.into()),
        Value::Array(items) => items.iter().map(to_inline).collect(),
        Value::Object(members) => {
            members.iter().map(|(key, value)| Ok((key, to_inline(value)?))).collect()
        }
        _ => bail!("only text, lists and tables can be written"),
    }
}
