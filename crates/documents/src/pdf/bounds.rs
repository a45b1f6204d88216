//! Limits that the PDF parser lacks. A panic can be caught, but a full stack or heap ends the process.

use std::{io, io::Read, iter};

use flate2::read::ZlibDecoder;
use pdf_extract::{
    Dictionary, Document as Pdf, LoadOptions, Object, ObjectId, Stream, content::Content,
};
use scrubjay_core::{Error, Result};

use super::broken;

const MOST_STREAM_BYTES: u64 = 32 << 20;
const MOST_DRAWN_BYTES: usize = 256 << 20;
/// What drawing anything costs, so that a great many empty forms add up too.
const LEAST_DRAWN_BYTES: usize = 256;
const MOST_NESTING: usize = 32;

/// Loads a PDF without its images, which the parser would take for drawing commands.
pub(super) fn load(bytes: &[u8]) -> Result<Pdf> {
    let options = LoadOptions { filter: Some(unless_too_large), ..LoadOptions::default() };
    let mut pdf = Pdf::load_mem_with_options(bytes, options).map_err(|_| broken())?;
    if pdf.is_encrypted() && pdf.decrypt("").is_err() {
        return Err(Error::invalid("the PDF needs a password"));
    }
    for stream in pdf.objects.values_mut().filter_map(|object| object.as_stream_mut().ok()) {
        if stream.dict.get(b"Subtype").and_then(Object::as_name).is_ok_and(|name| name == b"Image")
        {
            stream.set_plain_content(Vec::new());
        } else if is_too_large(stream) {
            return Err(too_large());
        }
    }
    Ok(pdf)
}

/// Streams of objects are unpacked during the load, so they are judged during it.
fn unless_too_large(id: ObjectId, object: &mut Object) -> Option<(ObjectId, Object)> {
    let packed = object.as_stream().ok().filter(|stream| stream.dict.has_type(b"ObjStm"));
    (!packed.is_some_and(is_too_large)).then(|| (id, object.clone()))
}

fn is_too_large(stream: &Stream) -> bool {
    let mut unpacked = ZlibDecoder::new(stream.content.as_slice()).take(MOST_STREAM_BYTES);
    // An error means that the stream is not compressed this way.
    _ = io::copy(&mut unpacked, &mut io::sink());
    unpacked.limit() == 0
}

/// Follows each page as the parser will, up through its parents and down through its forms.
pub(super) struct Rehearsal<'a> {
    pdf: &'a Pdf,
    drawn_bytes: usize,
}

impl<'a> Rehearsal<'a> {
    pub(super) fn new(pdf: &'a Pdf) -> Self {
        Self { pdf, drawn_bytes: 0 }
    }

    pub(super) fn page(&mut self, id: ObjectId) -> Result<()> {
        let pdf = self.pdf;
        let page = pdf.get_dictionary(id).ok();
        let lineage = || iter::successors(page, |node| child(pdf, node, b"Parent"));
        if lineage().nth(MOST_NESTING).is_some() {
            return Err(broken());
        }
        let resources = lineage().find_map(|node| child(pdf, node, b"Resources"));
        self.draw(&pdf.get_page_content(id).map_err(|_| broken())?, resources, 0)
    }

    fn draw(
        &mut self,
        commands: &[u8],
        resources: Option<&Dictionary>,
        depth: usize,
    ) -> Result<()> {
        self.drawn_bytes += commands.len().max(LEAST_DRAWN_BYTES);
        if self.drawn_bytes > MOST_DRAWN_BYTES {
            return Err(too_large());
        }
        if depth > MOST_NESTING {
            return Err(broken());
        }
        let pdf = self.pdf;
        let Some(forms) = resources.and_then(|resources| child(pdf, resources, b"XObject")) else {
            return Ok(());
        };
        let operations = Content::decode(commands).map_err(|_| broken())?.operations;
        let calls = operations.iter().filter(|operation| operation.operator == "Do");
        for name in calls.filter_map(|call| call.operands.first()?.as_name().ok()) {
            let form =
                forms.get_deref(name, pdf).and_then(Object::as_stream).map_err(|_| broken())?;
            let commands = form.get_plain_content().unwrap_or_else(|_| form.content.clone());
            self.draw(&commands, child(pdf, &form.dict, b"Resources").or(resources), depth + 1)?;
        }
        Ok(())
    }
}

fn child<'a>(pdf: &'a Pdf, parent: &'a Dictionary, key: &[u8]) -> Option<&'a Dictionary> {
    parent.get_deref(key, pdf).and_then(Object::as_dict).ok()
}

fn too_large() -> Error {
    Error::invalid("the PDF is too large once it is decompressed")
}
