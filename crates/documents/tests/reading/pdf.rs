use pdf_extract::{Document as Pdf, Object, Stream, dictionary};
use scrubjay_core::ErrorKind;
use scrubjay_documents::{Format, read};

/// A PDF with these drawing commands on its pages. They can call on a form, `/X`, that runs `form`.
fn pdf(pages: &[&str], form: &str) -> Vec<u8> {
    let mut pdf = Pdf::with_version("1.5");
    let tree = pdf.new_object_id();
    let font = dictionary! { "Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Courier" };
    let form = pdf.add_object(Stream::new(dictionary! { "Subtype" => "Form" }, form.into()));
    let mut kids = Vec::<Object>::new();
    for &page in pages {
        let content = pdf.add_object(Stream::new(dictionary! {}, page.into()));
        let page = dictionary! { "Type" => "Page", "Parent" => tree, "Contents" => content };
        kids.push(pdf.add_object(page).into());
    }
    let pages = dictionary! {
        "Type" => "Pages",
        "Count" => kids.len() as i64,
        "Kids" => kids,
        "MediaBox" => [0, 0, 595, 842].map(Object::from).to_vec(),
        "Resources" => dictionary! {
            "Font" => dictionary! { "F" => font },
            "XObject" => dictionary! { "X" => form },
        },
    };
    pdf.set_object(tree, pages);
    let root = pdf.add_object(dictionary! { "Type" => "Catalog", "Pages" => tree });
    pdf.trailer.set("Root", root);
    pdf.trailer.set("Info", dictionary! { "Title" => Object::string_literal("Manual") });
    let mut bytes = Vec::new();
    pdf.compress();
    pdf.save_to(&mut bytes).unwrap();
    bytes
}

fn writing(text: &str) -> String {
    format!("BT /F 12 Tf 72 700 Td ({text}) Tj ET")
}

#[test]
fn chunks_cite_their_page() {
    let bytes = pdf(&[&writing("First"), "", "/X Do"], &writing("Third"));
    let document = read(Format::Pdf, &bytes, None, None).unwrap();
    assert_eq!(document.title, "Manual");
    let pages: Vec<_> = document.chunks.iter().map(|chunk| (chunk.page, &*chunk.text)).collect();
    assert_eq!(pages, [(Some(1), "First"), (Some(3), "Third")]);
}

#[test]
fn a_pdf_that_cannot_be_read_is_an_error() {
    for (bytes, cause) in [
        (pdf(&[&writing("Cut short")], "")[..90].to_vec(), "damaged"),
        // The parser panics at text with no font.
        (pdf(&["BT (No font) Tj ET"], ""), "damaged"),
        // It would overflow its stack at a form that draws itself.
        (pdf(&["/X Do"], "/X Do"), "damaged"),
        (pdf(&[&" ".repeat(33 << 20)], ""), "too large"),
        (pdf(&[""], ""), "no text"),
    ] {
        let error = read(Format::Pdf, &bytes, None, None).unwrap_err();
        assert_eq!(error.kind, ErrorKind::InvalidArgument);
        assert!(error.message.contains(cause), "{error}");
    }
}
