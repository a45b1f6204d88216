//! Prints the chunks of each file that is named, and the time that reading took.

use std::{env, error::Error, fs, io, io::Write, time::Instant};

use scrubjay_documents::{Chunk, Format, read};

fn main() -> Result<(), Box<dyn Error>> {
    let mut out = io::stdout().lock();
    for path in env::args().skip(1) {
        let bytes = fs::read(&path)?;
        let format = Format::detect(&path, None, &bytes).ok_or("not a document")?;
        let began = Instant::now();
        let document = read(format, &bytes, None, None)?;
        eprintln!("{} chunks in {} µs", document.chunks.len(), began.elapsed().as_micros());
        writeln!(out, "{}", document.title)?;
        for Chunk { text, section, anchor, page } in document.chunks {
            writeln!(out, "\n== {section:?} {anchor:?} {page:?}\n{text}")?;
        }
    }
    Ok(())
}
