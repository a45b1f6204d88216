//! The text of a PDF, page by page.

mod bounds;

use std::panic;

use pdf_extract::{Document as Pdf, PlainTextOutput};
use scrubjay_core::{Error, Result};

use crate::{
    Document,
    chunker::{Chunker, one_line},
};

const MOST_PAGES: usize = 5_000;

pub(crate) fn read(bytes: &[u8]) -> Result<Document> {
    // The parser panics on much that it does not expect.
    panic::catch_unwind(|| extract(bytes)).unwrap_or_else(|_| Err(broken()))
}

fn extract(bytes: &[u8]) -> Result<Document> {
    let pdf = bounds::load(bytes)?;
    let pages = pdf.get_pages();
    if pages.len() > MOST_PAGES {
        return Err(Error::invalid(format!("the PDF has more than {MOST_PAGES} pages")));
    }
    let mut chunker = Chunker::default();
    let mut rehearsal = bounds::Rehearsal::new(&pdf);
    for (number, id) in pages {
        rehearsal.page(id)?;
        let mut text = String::new();
        pdf_extract::output_doc_page(&pdf, &mut PlainTextOutput::new(&mut text), number)
            .map_err(|_| broken().at(format_args!("page {number}")))?;
        text.retain(|c| c.is_whitespace() || !c.is_control());
        chunker.page(number);
        chunker.prose(&text);
    }
    let chunks = chunker.finish();
    if chunks.is_empty() {
        return Err(Error::invalid("the PDF has no text: if it is a scan, run OCR on it first"));
    }
    Ok(Document { title: title(&pdf).unwrap_or_default(), chunks, ..Document::default() })
}

fn title(pdf: &Pdf) -> Option<String> {
    let info = pdf.trailer.get_deref(b"Info", pdf).ok()?.as_dict().ok()?;
    let title = pdf_extract::decode_text_string(info.get_deref(b"Title", pdf).ok()?).ok()?;
    Some(one_line(&title.replace('\0', "")))
}

/// The parser's own messages may quote the document, so they are left out.
fn broken() -> Error {
    Error::invalid("the PDF is damaged, or uses a feature that cannot be read")
}
