//! When a memory has earned a more lasting type.

use jiff::Timestamp;

use super::{MemoryType, Settings};
use crate::Memory;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Promotion {
    pub to: MemoryType,
    pub reason: String,
}

impl Memory {
    /// `links` is how many it has, in either direction.
    pub fn promotion(
        &self,
        links: usize,
        settings: &Settings,
        now: Timestamp,
    ) -> Option<Promotion> {
        let (rules, recalls) = (&settings.consolidation.promotion, self.retention.recall_count);
        let (importance, retrievability) = (self.body.importance, self.retrievability(now));
        let (working, steps, lasting) = (
            &rules.working_to_episodic,
            &rules.episodic_to_procedural,
            &rules.episodic_to_semantic,
        );
        let (to, reason) = match self.body.memory_type() {
            MemoryType::Working
                if recalls >= working.min_access_count && importance >= working.min_importance =>
            {
                (
                    MemoryType::Episodic,
                    format!("recalled {recalls} times, with importance {importance:.2}"),
                )
            }
            MemoryType::Working if links >= working.min_relationships => {
                (MemoryType::Episodic, format!("it has {links} links"))
            }
            MemoryType::Episodic
                if recalls >= steps.min_access_count
                    && steps.patterns.is_match(&self.body.content.to_lowercase()) =>
            {
                (
                    MemoryType::Procedural,
                    format!("recalled {recalls} times, and reads as a procedure"),
                )
            }
            MemoryType::Episodic
                if recalls >= lasting.min_access_count
                    && retrievability > lasting.min_retrievability =>
            {
                (
                    MemoryType::Semantic,
                    format!("recalled {recalls} times, with retrievability {retrievability:.2}"),
                )
            }
            _ => return None,
        };
        Some(Promotion { to, reason })
    }
}
