//! A queue that is bounded in count and in bytes.

use std::collections::VecDeque;

/// What waits to be sent, oldest first.
pub struct Backlog<Item> {
    /// Each with its size.
    items: VecDeque<(Item, usize)>,
    bytes: usize,
    max_items: usize,
    max_bytes: usize,
}

impl<Item> Backlog<Item> {
    pub fn new(max_items: usize, max_bytes: usize) -> Self {
        Self { items: VecDeque::new(), bytes: 0, max_items, max_bytes }
    }

    /// Returns what was dropped to stay within bounds: the oldest, or an item that can never fit.
    #[must_use]
    pub fn push(&mut self, item: Item, bytes: usize) -> Vec<Item> {
        if bytes > self.max_bytes {
            return vec![item];
        }
        self.items.push_back((item, bytes));
        self.bytes += bytes;
        let mut dropped = Vec::new();
        while self.items.len() > self.max_items || self.bytes > self.max_bytes {
            dropped.extend(self.pop());
        }
        dropped
    }

    pub fn oldest(&self) -> Option<&Item> {
        self.iter().next()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().map(|(item, _)| item)
    }

    /// Removes the oldest.
    pub fn pop(&mut self) -> Option<Item> {
        let (item, bytes) = self.items.pop_front()?;
        self.bytes -= bytes;
        Some(item)
    }

    pub fn count(&self) -> usize {
        self.items.len()
    }
}
