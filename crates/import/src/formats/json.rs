//! JSON Lines, or a JSON array, with an object for each memory.

use super::Format;
use crate::{input::Input, json};

pub(super) const FORMAT: Format = Format {
    name: "json",
    recognises,
    read: |input, sink| {
        json::records(input, &["memories", "results"], &mut |place, _, record| {
            sink.record(place, record)
        })
    },
};

fn recognises(input: &Input) -> bool {
    input.has_extension(&["json", "jsonl", "ndjson"])
        || (input.head.trim_start().starts_with(['{', '['])
            && !input.has_extension(&["csv", "tsv"]))
}
