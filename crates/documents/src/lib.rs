//! Reads Markdown, text, HTML and PDF, and cuts them into chunks.
//!
//! Each reader turns its format into headings, prose and code, which one chunker packs. Nothing
//! here does I/O, and everything blocks.

mod chunker;
mod decode;
mod format;
mod html;
mod markdown;
mod pdf;

use scrubjay_core::Result;
use url::Url;

use crate::chunker::Chunker;
pub use crate::{
    chunker::{MOST_CHUNK_BYTES, MOST_CHUNKS, MOST_CODE_BYTES, one_line},
    format::Format,
};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Document {
    /// Empty if the document names none.
    pub title: String,
    pub chunks: Vec<Chunk>,
    /// What a crawler may follow from anywhere on an HTML page: absolute, without fragments.
    pub links: Vec<Url>,
    /// The page asks not to be indexed. Its chunks are read all the same.
    pub noindex: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Chunk {
    pub text: String,
    /// The headings above the text, outermost first.
    pub section: Vec<String>,
    /// The fragment, without `#`, that leads to the nearest heading that has one.
    pub anchor: Option<String>,
    /// The page of a PDF, counted from 1.
    pub page: Option<u32>,
}

/// Reads a document. `charset` is the encoding that its sender declared, and `base` its address.
pub fn read(
    format: Format,
    bytes: &[u8],
    charset: Option<&str>,
    base: Option<&Url>,
) -> Result<Document> {
    let text = || decode::text(format, bytes, charset);
    match format {
        Format::Markdown => markdown::read(&text()?),
        Format::Html => html::read(&text()?, base),
        Format::Pdf => pdf::read(bytes),
        Format::Text => {
            let mut chunker = Chunker::default();
            chunker.prose(&text()?);
            Ok(Document { chunks: chunker.finish()?, ..Document::default() })
        }
    }
}
