//! The text of a PDF, page by page.

mod bounds;

use std::panic;

use pdf_extract::{Document as Pdf, ObjectId, PlainTextOutput, dictionary};
use scrubjay_core::{Error, Result, limits};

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
    let mut pdf = bounds::load(bytes)?;
    let pages = pdf.get_pages();
    limits::check("the PDF", pages.len(), MOST_PAGES, "pages")?;
    let mut rehearsal = bounds::Rehearsal::new(&pdf);
    pages.values().try_for_each(|&id| rehearsal.page(id))?;
    let mut chunker = Chunker::default();
    for (number, id) in pages {
        let text =
            page_text(&mut pdf, id).ok_or_else(|| broken().at(format_args!("page {number}")));
        chunker.page(number);
        chunker.prose(&text?);
    }
    let chunks = chunker.finish()?;
    if chunks.is_empty() {
        return Err(Error::invalid("the PDF has no text: if it is a scan, run OCR on it first"));
    }
    Ok(Document { title: title(&pdf).unwrap_or_default(), chunks, ..Document::default() })
}

/// The parser lists every page to find one, so the catalogue is left with this one alone.
fn page_text(pdf: &mut Pdf, page: ObjectId) -> Option<String> {
    let tree = pdf.add_object(dictionary! { "Type" => "Pages", "Kids" => vec![page.into()] });
    pdf.catalog_mut().ok()?.set("Pages", tree);
    let mut text = String::new();
    pdf_extract::output_doc_page(pdf, &mut PlainTextOutput::new(&mut text), 1).ok()?;
    text.retain(|c| c.is_whitespace() || !c.is_control());
    Some(text)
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
