//! Who sees and changes what.

use std::collections::HashSet;

use serde_json::Value;

use crate::harness::sorted;

pub(super) const PEOPLE: [(&str, &str); 5] =
    [("heron", "ilse"), ("heron", "bram"), ("heron", "nils"), ("stoat", "ilse"), ("stoat", "osk")];
/// Each tenant has one of this name.
pub(super) const PROJECT: &str = "apollo";

#[derive(Clone)]
pub(super) struct Note {
    pub(super) memory: Value,
    pub(super) owner: usize,
    pub(super) content: String,
    pub(super) is_shared: bool,
    pub(super) is_in_project: bool,
    pub(super) is_archived: bool,
}

impl Note {
    pub(super) fn visibility(&self) -> &'static str {
        if self.is_shared { "shared" } else { "private" }
    }
}

#[derive(Default)]
pub(super) struct Model {
    pub(super) notes: Vec<Note>,
    /// Since the last comparison.
    pub(super) erased: Vec<Note>,
    restricted_tenants: HashSet<&'static str>,
    members: HashSet<usize>,
}

impl Model {
    pub(super) fn shows(&self, note: &Note, person: usize) -> bool {
        let tenant = PEOPLE[person].0;
        let is_kept_out = note.is_in_project
            && self.restricted_tenants.contains(tenant)
            && !self.members.contains(&person);
        match note.is_shared {
            true => tenant == PEOPLE[note.owner].0 && !is_kept_out,
            false => person == note.owner,
        }
    }

    pub(super) fn status_of_a_change(&self, before: &Note, after: &Note, person: usize) -> u16 {
        match (self.shows(before, person), person == before.owner && self.shows(after, person)) {
            (false, _) => 404,
            (true, false) => 403,
            (true, true) => 200,
        }
    }

    pub(super) fn texts_for(&self, person: usize, is_archived: bool) -> Vec<String> {
        let notes = self.notes.iter().filter(|note| note.is_archived == is_archived);
        sorted(
            notes
                .filter(|note| self.shows(note, person))
                .map(|note| note.content.clone())
                .collect(),
        )
    }

    pub(super) fn erase_user(&mut self, person: usize) {
        self.erased.extend(self.notes.extract_if(.., |note| note.owner == person));
        self.members.remove(&person);
    }

    /// Whether the project of the person's tenant is now restricted.
    pub(super) fn toggle_restriction(&mut self, person: usize) -> bool {
        let tenant = PEOPLE[person].0;
        !self.restricted_tenants.remove(tenant) && self.restricted_tenants.insert(tenant)
    }

    /// Whether the person is now a member.
    pub(super) fn toggle_membership(&mut self, person: usize) -> bool {
        !self.members.remove(&person) && self.members.insert(person)
    }
}
