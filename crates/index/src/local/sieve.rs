//! A quick first test of a filter.
//!
//! A narrow filter is put to every passage of a pool. Outlines are a tenth the size of slots and
//! hold no pointers, so turning most passages away reads little memory.

use std::ops::RangeInclusive;

use scrubjay_core::{
    Kind,
    index::{Admission, Attributes, Label},
};

/// The attributes that most often make a filter narrow. Labels are cut to a few bits.
#[derive(Clone, Copy, Default)]
pub(super) struct Outline {
    occurred_at: i64,
    tags: u32,
    project: u16,
    kind: u16,
}

impl Outline {
    pub(super) fn of(attributes: &Attributes) -> Self {
        Self {
            occurred_at: attributes.occurred_at,
            tags: tag_bits(&attributes.tags),
            project: project_bits(attributes.project),
            kind: kind_bit(attributes.kind),
        }
    }
}

/// Passes everything that an [`Admission`] admits, and little else.
pub(super) struct Sieve {
    occurred: RangeInclusive<i64>,
    /// All the bits of one tag from each group must be set.
    tags: Vec<Vec<u32>>,
    projects: Vec<u16>,
    kinds: u16,
}

impl Sieve {
    pub(super) fn of(admission: &Admission<'_>) -> Self {
        let kinds = admission.kinds.iter().copied().map(kind_bit).reduce(|all, bit| all | bit);
        Self {
            occurred: admission.occurred.clone(),
            tags: admission
                .tags
                .iter()
                .map(|group| group.chunks(1).map(tag_bits).collect())
                .collect(),
            projects: admission.projects.iter().copied().map(project_bits).collect(),
            kinds: kinds.unwrap_or(u16::MAX),
        }
    }

    /// Whether it passes everything.
    pub(super) fn is_open(&self) -> bool {
        let Self { occurred, tags, projects, kinds } = self;
        *occurred == (i64::MIN..=i64::MAX)
            && tags.is_empty()
            && projects.is_empty()
            && *kinds == u16::MAX
    }

    #[inline]
    pub(super) fn passes(&self, outline: Outline) -> bool {
        self.tags.iter().all(|group| group.iter().any(|&bits| bits & !outline.tags == 0))
            && outline.kind & self.kinds != 0
            && self.occurred.contains(&outline.occurred_at)
            && (self.projects.is_empty() || self.projects.contains(&outline.project))
    }
}

/// A Bloom filter.
fn tag_bits(tags: &[Label]) -> u32 {
    let bit = |hash: i64| 1_u32.rotate_left(hash as u32);
    tags.iter().fold(0, |bits, tag| bits | bit(tag.0) | bit(tag.0 >> 32))
}

fn project_bits(project: Label) -> u16 {
    project.0 as u16
}

fn kind_bit(kind: Kind) -> u16 {
    1_u16.rotate_left(kind as u32)
}
