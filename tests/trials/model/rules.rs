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
    /// The ids of the notes that replace this one, for whoever can see them.
    pub(super) replaced_by: Vec<Value>,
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

    pub(super) fn status_of_a_write(&self, note: &Note, replaced: Option<&Note>) -> u16 {
        let is_seen = |seen| self.shows(seen, note.owner);
        match (is_seen(note), replaced.is_none_or(is_seen)) {
            (false, _) => 403,
            (true, false) => 404,
            (true, true) => 200,
        }
    }

    pub(super) fn status_of_a_change(&self, before: &Note, after: &Note, person: usize) -> u16 {
        match (self.shows(before, person), person == before.owner && self.shows(after, person)) {
            (false, _) => 404,
            (true, false) => 403,
            (true, true) => 200,
        }
    }

    fn state_of(&self, note: &Note, person: usize) -> &'static str {
        if note.is_archived {
            "archived"
        } else if note.replaced_by.iter().any(|id| self.shows_id(id, person)) {
            "superseded"
        } else {
            "active"
        }
    }

    fn shows_id(&self, id: &Value, person: usize) -> bool {
        self.notes.iter().any(|note| note.memory["id"] == *id && self.shows(note, person))
    }

    /// A correction that the person cannot see goes on standing.
    pub(super) fn restore(&self, note: &mut Note, person: usize) {
        note.is_archived = false;
        note.replaced_by.retain(|id| !self.shows_id(id, person));
    }

    pub(super) fn texts_for(&self, person: usize, state: &str) -> Vec<String> {
        let notes = self.notes.iter().filter(|note| self.state_of(note, person) == state);
        sorted(
            notes
                .filter(|note| self.shows(note, person))
                .map(|note| note.content.clone())
                .collect(),
        )
    }

    /// What the note replaced stays replaced, by whatever replaced the note.
    pub(super) fn erase(&mut self, place: usize) {
        let gone = self.notes.remove(place);
        for note in self.notes.iter_mut().filter(|it| it.replaced_by.contains(&gone.memory["id"])) {
            note.replaced_by.extend_from_slice(&gone.replaced_by);
        }
        self.erased.push(gone);
    }

    pub(super) fn erase_user(&mut self, person: usize) {
        while let Some(place) = self.notes.iter().position(|note| note.owner == person) {
            self.erase(place);
        }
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
