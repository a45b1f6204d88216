//! Cutting a job's sources into windows that each fit one prompt.

use std::{ops::Range, sync::Arc};

use itertools::Itertools as _;
use scrubjay_core::{
    Body, Memory, MemoryId,
    text::{estimate_tokens, passages, without_recalled},
};
use serde::{Deserialize, Serialize};

const WINDOW_TOKENS: usize = 3_000;
/// What a line costs besides its text and speaker.
const LINE_TOKENS: usize = 30;
/// What these say is how an agent was set up, or what its tools printed.
const MACHINERY: [&str; 4] = ["system", "developer", "tool", "function"];

/// A passage of a source. It stays the same place when other sources are erased.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Cursor(MemoryId, usize);

pub(super) struct Line {
    pub(super) source: Arc<Memory>,
    pub(super) text: String,
    at: Cursor,
}

/// Lines of one thread, pool and project. There is at least one.
pub(super) struct Window {
    pub(super) lines: Vec<Line>,
}

/// The windows of all that comes after `read_to`.
pub(super) fn windows(mut sources: Vec<Memory>, read_to: Option<Cursor>) -> Vec<Window> {
    sources.retain(|source| is_said(&source.body));
    sources.sort_by_key(|source| source.id);
    let (mut windows, mut tokens) = (Vec::<Window>::new(), 0);
    for line in sources.into_iter().flat_map(lines).filter(|line| Some(line.at) > read_to) {
        let cost =
            LINE_TOKENS + estimate_tokens(&line.text) + estimate_tokens(&line.source.body.speaker);
        match windows
            .last_mut()
            .filter(|window| tokens + cost <= WINDOW_TOKENS && window.adjoins(&line))
        {
            Some(window) => {
                window.lines.push(line);
                tokens += cost;
            }
            None => {
                windows.push(Window { lines: vec![line] });
                tokens = cost;
            }
        }
    }
    windows
}

pub(super) fn is_said(body: &Body) -> bool {
    !MACHINERY.iter().any(|role| body.speaker.eq_ignore_ascii_case(role))
}

fn lines(source: Memory) -> Vec<Line> {
    let (text, source) = (without_recalled(&source.body.content), Arc::new(source));
    let line = |(index, span): (usize, Range<usize>)| Line {
        source: source.clone(),
        text: text[span].to_owned(),
        at: Cursor(source.id, index),
    };
    passages(&text)
        .into_iter()
        .enumerate()
        .map(line)
        .filter(|line| !line.text.trim().is_empty())
        .collect()
}

impl Window {
    pub(super) fn first(&self) -> &Memory {
        &self.lines[0].source
    }

    pub(super) fn last(&self) -> &Line {
        &self.lines[self.lines.len() - 1]
    }

    pub(super) fn end(&self) -> Cursor {
        self.last().at
    }

    pub(super) fn sources(&self) -> impl Iterator<Item = &Memory> {
        self.lines.iter().map(|line| &*line.source).dedup_by(|left, right| left.id == right.id)
    }

    fn adjoins(&self, line: &Line) -> bool {
        let (one, other) = (&self.first().body, &line.source.body);
        (one.visibility, &one.project, &one.thread)
            == (other.visibility, &other.project, &other.thread)
    }
}
