//! The formats, and telling them apart.

mod csv;
mod json;
mod mcp_memory;
mod mem0;
mod memory_access;
mod scrubjay;
mod synaptra;

use itertools::Itertools as _;
use scrubjay_core::Result;

use crate::{input::Input, sink::Sink};

pub struct Format {
    /// As `--format` takes it.
    pub name: &'static str,
    pub(crate) recognises: fn(&Input) -> bool,
    /// A fault of one row goes to the sink. A fault of the whole is returned.
    pub(crate) read: fn(&Input, &mut Sink) -> Result<()>,
}

/// The first that recognises a source reads it, so the general ones come last.
pub static FORMATS: &[Format] = &[
    synaptra::FORMAT,
    memory_access::FORMAT,
    scrubjay::FORMAT,
    mcp_memory::FORMAT,
    mem0::FORMAT,
    json::FORMAT,
    csv::FORMAT,
];

pub(crate) fn detect(input: &Input) -> Result<&'static Format> {
    FORMATS.iter().find(|format| (format.recognises)(input)).ok_or_else(|| {
        let names = FORMATS.iter().map(|format| format.name).join(", ");
        input.fault(format!("it is in none of the formats {names}: name one with --format"))
    })
}
