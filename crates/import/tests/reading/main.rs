//! Reading files as people save them.

mod dates;
mod json;
mod tables;

use scrubjay_core::Result;
use scrubjay_import::{Options, Source};
use scrubjay_proto::v1::{Memory, import_row::Item};

#[derive(Debug, Default)]
struct Reading {
    format: &'static str,
    memories: Vec<Memory>,
    /// Each with its line.
    refused: Vec<(u64, String)>,
}

impl Reading {
    fn contents(&self) -> Vec<&str> {
        self.memories.iter().map(|memory| memory.content.as_str()).collect()
    }

    fn refused_lines(&self) -> Vec<u64> {
        self.refused.iter().map(|(line, _)| *line).collect()
    }
}

fn read(bytes: impl AsRef<[u8]>) -> Result<Reading> {
    read_with(bytes, Options::default())
}

/// The file has no extension, so only its content can tell its format.
fn read_with(bytes: impl AsRef<[u8]>, options: Options) -> Result<Reading> {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let path = folder.path().join("saved");
    std::fs::write(&path, bytes).expect("it can be written to");
    let source = Source::open(path, options)?;
    let mut reading = Reading { format: source.format.name, ..Reading::default() };
    source.read(|row| {
        match row.item {
            Ok(Item::Memory(imported)) => reading.memories.extend(imported.memory),
            Ok(other) => panic!("{other:?} is not a memory"),
            Err(error) => reading.refused.push((row.place.line, error.message)),
        }
        Ok(())
    })?;
    Ok(reading)
}

fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases: 128,
        rng_seed: proptest::test_runner::RngSeed::Fixed(7),
        failure_persistence: None,
        ..Default::default()
    }
}
