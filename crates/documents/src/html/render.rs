//! Writes content as light Markdown. Link targets and emphasis would only dilute an embedding.
//!
//! The recursion is as deep as the page, which parsing has bounded.

use std::mem;

use scraper::ElementRef;
use scrubjay_core::Result;

use super::furniture::is_furniture;
use crate::{Chunk, chunker::Chunker};

const BLOCKS: &[&str] = &[
    "address",
    "article",
    "aside",
    "blockquote",
    "caption",
    "dd",
    "details",
    "div",
    "dl",
    "dt",
    "figcaption",
    "figure",
    "header",
    "hr",
    "main",
    "ol",
    "p",
    "section",
    "summary",
    "table",
    "ul",
];

pub(super) fn chunks(content: ElementRef) -> Result<Vec<Chunk>> {
    let mut writer = Writer::default();
    writer.children(content);
    writer.end_paragraph();
    writer.chunker.finish()
}

#[derive(Default)]
struct Writer {
    chunker: Chunker,
    paragraph: String,
    /// A list item's bullet or number, which waits for the item's first word.
    marker: Option<String>,
    /// In a heading or a row, where blocks do not break the line.
    on_one_line: bool,
}

impl Writer {
    fn children(&mut self, element: ElementRef) {
        let mut number =
            element.attr("start").and_then(|start| start.parse().ok()).unwrap_or(1_u32);
        for node in element.children() {
            if let Some(text) = node.value().as_text() {
                self.text(text);
            } else if let Some(child) = ElementRef::wrap(node).filter(|&e| !is_furniture(e)) {
                if child.value().name() == "li" {
                    self.end_line();
                    let ordered = element.value().name() == "ol";
                    self.marker = Some(if ordered { format!("{number}. ") } else { "- ".into() });
                    number = number.saturating_add(1);
                    self.children(child);
                    self.marker = None;
                } else {
                    self.element(child);
                }
            }
        }
    }

    fn element(&mut self, element: ElementRef) {
        match element.value().name() {
            "br" => self.end_line(),
            "code" | "pre" if self.on_one_line => self.children(element),
            "code" if !has_structure(element) => {
                self.text("`");
                self.children(element);
                self.text("`");
            }
            "pre" => self.code(element),
            // Unmarked, 2 to the 7th would read as 27.
            "sup" => match line(element) {
                text if text.is_empty() => {}
                text if text.contains(' ') => self.text(&format!("^({text})")),
                text => self.text(&format!("^{text}")),
            },
            "tr" if !has_structure(element) => self.row(element),
            name @ ("h1" | "h2" | "h3" | "h4" | "h5" | "h6") if !self.on_one_line => {
                self.end_paragraph();
                let text = line(element);
                self.chunker.heading(name.as_bytes()[1] - b'0', &text, anchor(element));
            }
            name if BLOCKS.contains(&name) || matches!(name, "td" | "th") => {
                self.end_paragraph();
                self.children(element);
                self.end_paragraph();
            }
            _ => self.children(element),
        }
    }

    fn text(&mut self, text: &str) {
        for character in text.chars() {
            if !character.is_whitespace() {
                self.paragraph.extend(self.marker.take());
                self.paragraph.push(character);
            } else if !self.paragraph.is_empty() && !self.paragraph.ends_with([' ', '\n']) {
                self.paragraph.push(' ');
            }
        }
    }

    fn row(&mut self, row: ElementRef) {
        let cells: Vec<_> =
            row.child_elements().map(|cell| line(cell).replace('|', "\\|")).collect();
        self.end_line();
        self.text(&format!("| {} |", cells.join(" | ")));
        self.end_line();
    }

    fn code(&mut self, pre: ElementRef) {
        self.end_paragraph();
        let mut code = String::new();
        verbatim(pre, &mut code);
        let code = code.trim_start_matches('\n').trim_end();
        if !code.is_empty() {
            let longest_run = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
            let fence = "`".repeat(longest_run.max(2) + 1);
            let language = language(pre).unwrap_or_default();
            self.chunker.code(&format!("{fence}{language}\n{code}\n{fence}"));
        }
    }

    fn end_line(&mut self) {
        if self.on_one_line {
            return self.text(" ");
        }
        self.paragraph.truncate(self.paragraph.trim_end().len());
        if !self.paragraph.is_empty() {
            self.paragraph.push('\n');
        }
    }

    fn end_paragraph(&mut self) {
        if self.on_one_line {
            return self.text(" ");
        }
        self.chunker.prose(&mem::take(&mut self.paragraph));
    }
}

fn line(element: ElementRef) -> String {
    let mut writer = Writer { on_one_line: true, ..Writer::default() };
    writer.children(element);
    writer.paragraph.trim_end().to_owned()
}

/// Whether a row, say, lays out a page or a listing, and would be ruined on one line.
fn has_structure(element: ElementRef) -> bool {
    let mut names = element.descendent_elements().map(|inner| inner.value().name());
    names.any(|name| matches!(name, "pre" | "table" | "h1" | "h2" | "h3" | "h4"))
}

fn verbatim(element: ElementRef, code: &mut String) {
    for node in element.children() {
        if let Some(text) = node.value().as_text() {
            code.push_str(text);
        } else if let Some(child) = ElementRef::wrap(node).filter(|&e| !is_furniture(e)) {
            verbatim(child, code);
            // Some highlighters make each line an element.
            let name = child.value().name();
            if name == "br" || name == "div" && !code.ends_with('\n') {
                code.push('\n');
            }
        }
    }
}

fn language(pre: ElementRef<'_>) -> Option<&str> {
    let holders = pre.child_elements().chain([pre]);
    holders.flat_map(|e| e.value().classes()).find_map(|class| class.strip_prefix("language-"))
}

/// Generators put the id on the heading, on a link in it, or on the section that it opens.
fn anchor(heading: ElementRef) -> Option<String> {
    let mut holders = heading.descendent_elements().filter(|e| e.value().name() != "button");
    let own = holders.find_map(|e| e.attr("id").or_else(|| e.attr("name")));
    let of_section = || {
        let mut earlier = heading.prev_siblings().filter_map(ElementRef::wrap);
        let opens = earlier.all(|sibling| matches!(sibling.value().name(), "a" | "span"));
        heading.parent().filter(|_| opens).and_then(ElementRef::wrap)?.attr("id")
    };
    own.or_else(of_section).map(str::to_owned)
}
