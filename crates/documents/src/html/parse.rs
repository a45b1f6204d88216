//! Parsing within limits.

use html5ever::{ParseOpts, tendril::TendrilSink, tree_builder::TreeBuilderOpts};
use scraper::{Html, HtmlTreeSink};
use scrubjay_core::{Error, Result, limits};

const MOST_NESTING: usize = 256;
const MOST_NODES: usize = 1_000_000;
const STEP_BYTES: usize = 4_096;

/// The parser's time is quadratic in the nesting, so the limits are checked as it goes.
pub(super) fn bounded(mut text: &str) -> Result<Html> {
    // We run no scripts, so what `<noscript>` holds is markup to us.
    let tree_builder = TreeBuilderOpts { scripting_enabled: false, ..Default::default() };
    let options = ParseOpts { tree_builder, ..Default::default() };
    let mut parser = html5ever::parse_document(HtmlTreeSink::new(Html::new_document()), options);
    while !text.is_empty() {
        let (step, rest) = text.split_at(text.floor_char_boundary(STEP_BYTES));
        parser.process(step.into());
        text = rest;
        let page = parser.tokenizer.sink.sink.0.borrow();
        let mut nodes = page.tree.nodes();
        if nodes.len() > MOST_NODES {
            return Err(limits::exceeded(format!("the page has more than {MOST_NODES} nodes")));
        }
        if nodes.next_back().is_some_and(|newest| newest.ancestors().count() > MOST_NESTING) {
            return Err(too_deep());
        }
    }
    let page = parser.finish();
    if is_deeper(&page, MOST_NESTING) { Err(too_deep()) } else { Ok(page) }
}

pub(super) fn is_deeper(page: &Html, depth: usize) -> bool {
    let mut leaves = page.tree.nodes().filter(|node| !node.has_children());
    leaves.any(|leaf| leaf.ancestors().nth(depth).is_some())
}

fn too_deep() -> Error {
    limits::exceeded(format!("the page nests elements more than {MOST_NESTING} deep"))
}
