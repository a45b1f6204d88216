//! From bytes in any encoding to text with Unix line ends.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use scrubjay_core::{Error, Result};

use crate::Format;

/// How far into a page its encoding may be declared.
const DECLARATION_BYTES: usize = 4096;

/// A byte order mark outranks `charset`, which outranks a page's own word, which outranks a guess.
pub(crate) fn text(format: Format, bytes: &[u8], charset: Option<&str>) -> Result<String> {
    let encoding = charset
        .and_then(|label| Encoding::for_label_no_replacement(label.as_bytes()))
        .or_else(|| (format == Format::Html).then(|| declared(bytes)).flatten())
        .unwrap_or_else(|| guess(bytes));
    let (text, ..) = encoding.decode(bytes);
    if text.contains('\0') {
        return Err(Error::invalid(
            "the document is not text: it is binary, or UTF-16 without a byte order mark",
        ));
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

fn declared(page: &[u8]) -> Option<&'static Encoding> {
    let head = String::from_utf8_lossy(&page[..page.len().min(DECLARATION_BYTES)]);
    head.to_ascii_lowercase().split("<meta").skip(1).find_map(|rest| {
        let (_, value) = rest.split('>').next()?.split_once("charset")?;
        let value = value.trim_start().strip_prefix('=')?.trim_start_matches([' ', '"', '\'']);
        let label = value.split([' ', '"', '\'', ';', '/']).next()?;
        // A declaration that reads as ASCII cannot be in UTF-16, whatever it says.
        Encoding::for_label_no_replacement(label.as_bytes()).map(Encoding::output_encoding)
    })
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    if str::from_utf8(bytes).is_ok() {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Allow)
}
