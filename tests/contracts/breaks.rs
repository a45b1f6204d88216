//! The changes to a schema that would break a program written against it.

use serde_json::{Value, json};

/// Unless they are the names of fields, these only inform.
const WORDING: [&str; 5] = ["description", "summary", "title", "tags", "info"];

pub(super) fn breaks(promised: &Value, served: &Value) -> Vec<String> {
    let mut found = Vec::new();
    walk("", promised, served, &mut found);
    found
}

fn walk(place: &str, old: &Value, new: &Value, found: &mut Vec<String>) {
    let names_fields = place.ends_with("/properties");
    match (old, new) {
        (Value::Object(fields), Value::Object(_)) => {
            let is_compared = |name: &str| names_fields || !WORDING.contains(&name);
            for (name, old) in fields.iter().filter(|(name, _)| is_compared(name)) {
                let is_looser = name == "required" && !names_fields && new[name] != true;
                if !is_looser {
                    walk(&format!("{place}/{name}"), old, &new[name], found);
                }
            }
            let was_required = |name: &&Value| list(&old["required"]).contains(name);
            let demands = list(&new["required"]).iter().filter(|name| !was_required(name));
            found.extend(demands.map(|name| format!("{place} now requires {name}")));
        }
        (Value::Array(olds), Value::Array(news)) => {
            let lost =
                olds.iter().filter(|old| !news.iter().any(|new| breaks(old, new).is_empty()));
            found.extend(lost.map(|old| format!("{place} has lost {old}")));
            let is_demand = |new: &&Value| {
                new["required"] == true && !olds.iter().any(|old| old["name"] == new["name"])
            };
            let demands = news.iter().filter(is_demand);
            found.extend(demands.map(|new| format!("{place} now requires {}", new["name"])));
        }
        _ => found.extend((old != new).then(|| format!("{place} was {old}"))),
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

#[test]
fn a_loss_or_a_new_demand_is_a_break_and_an_addition_is_none() {
    let promised = json!({
        "description": "Words", "required": ["kind"], "parameters": [{"name": "a", "required": false}],
        "properties": {"kind": {"enum": ["x", "y"]}, "title": {"type": "string"}},
    });
    for (pointer, value, is_break) in [
        ("/description", json!("Others"), false),
        ("/required", json!([]), false),
        ("/properties/kind/enum", json!(["z", "y", "x"]), false),
        ("/parameters", json!([{"name": "b"}, {"name": "a", "required": false}]), false),
        ("/required", json!(["kind", "title"]), true),
        ("/properties/kind/enum", json!(["x"]), true),
        ("/properties/title", Value::Null, true),
        ("/properties/title/type", json!("integer"), true),
        ("/parameters/0/required", json!(true), true),
        ("/parameters", json!([{"name": "a"}, {"name": "b", "required": true}]), true),
    ] {
        let mut served = promised.clone();
        *served.pointer_mut(pointer).unwrap() = value;
        assert_eq!(!breaks(&promised, &served).is_empty(), is_break, "{served}");
    }
}
