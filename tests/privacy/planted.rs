//! Made-up secrets. They are put together here, so that no scanner takes this file for a leak.

/// Each secret holds one of these, in some case.
pub(super) const TRACES: [&str; 4] = [WORD, "4111 1111", "370400440532013000", "3704 0044"];
pub(super) const WORD: &str = "zq7plant4x";
pub(super) const KINDS: [&str; 8] = [
    "private_key",
    "api_key",
    "gemini_key",
    "github_token",
    "token",
    "password",
    "iban",
    "payment_card",
];

/// One secret that fits a label, a name or a path.
pub(super) fn key() -> String {
    format!("sk-{}", WORD.repeat(3))
}

/// A sentence that begins with `opening`, and holds a secret of each kind.
pub(super) fn all(opening: &str) -> String {
    let tail = WORD.repeat(3);
    format!(
        "{opening} needs {}, AIza{tail}, ghp_{tail}, Bearer {tail}, password: {WORD}, \
        postgres://ilse:{WORD}@db/app, DE89 3704 0044 0532 0130 00, DE89370400440532013000, \
        4111 1111 1111 1111 and {}",
        key(),
        private_key(2),
    )
}

pub(super) fn private_key(lines: usize) -> String {
    let [begin, end] = ["BEGIN", "END"].map(|end| format!("-----{end} {} KEY-----", "PRIVATE"));
    format!("{begin}\n{}{end}", format!("{}\n", WORD.repeat(6)).repeat(lines))
}

/// A PDF of one page with one line of text.
pub(super) fn pdf(line: &str) -> String {
    let drawing = format!("BT /F 4 Tf 9 700 Td ({line}) Tj ET");
    let objects = [
        "<</Type/Catalog/Pages 2 0 R>>".to_owned(),
        "<</Type/Pages/Count 1/Kids[3 0 R]/MediaBox[0 0 595 842]>>".to_owned(),
        "<</Type/Page/Parent 2 0 R/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>>".to_owned(),
        format!("<</Length {}>>\nstream\n{drawing}\nendstream", drawing.len()),
        "<</Type/Font/Subtype/Type1/BaseFont/Courier>>".to_owned(),
    ];
    let (mut file, mut offsets) = ("%PDF-1.4\n".to_owned(), String::new());
    for (number, object) in (1..).zip(objects) {
        offsets += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let table = format!("xref\n0 6\n0000000000 65535 f \n{offsets}");
    format!("{file}{table}trailer\n<</Size 6/Root 1 0 R>>\nstartxref\n{}\n%%EOF\n", file.len())
}
