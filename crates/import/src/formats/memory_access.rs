//! The SQLite file of memory-access, at schema versions 0 to 8.

mod lessons;
mod tasks;

use prost_types::Timestamp;
use scrubjay_core::{Result, time};
use scrubjay_proto::convert::timestamp;
use serde::Deserialize;

use super::Format;
use crate::{
    input::Input,
    sink::Sink,
    sqlite::{Database, is_sqlite},
};

pub(super) const FORMAT: Format = Format { name: "memory-access", recognises: is_sqlite, read };

const NEWEST_SCHEMA: i64 = 8;

#[derive(Deserialize)]
struct Migration {
    version: i64,
}

fn read(input: &Input, sink: &mut Sink) -> Result<()> {
    let mut database = Database::open(input)?;
    if !database.columns("insights")?.iter().any(|name| name == "normalized_text") {
        return Err(input.fault("it is a SQLite file, but not one of memory-access"));
    }
    let migrations = database.all::<Migration>("schema_versions")?;
    if let Some((_, Migration { version })) =
        migrations.iter().find(|(_, each)| each.version > NEWEST_SCHEMA)
    {
        return Err(input.fault(format!(
            "its schema is version {version}, and the newest known is {NEWEST_SCHEMA}"
        )));
    }
    lessons::read(&mut database, sink)?;
    tasks::read(&mut database, sink)
}

fn read_time(text: &str) -> Result<Option<Timestamp>> {
    (!text.trim().is_empty()).then(|| time::parse(text).map(timestamp)).transpose()
}
