//! Random histories, checked against a model that is small enough to trust.

mod rules;

use rand::{RngExt as _, rngs::StdRng, seq::IteratorRandom as _};
use scrubjay_core::Role;
use serde_json::{Value, json};

use self::rules::{Model, Note, PEOPLE, PROJECT};
use super::{chance, scaled};
use crate::harness::{Deployment, EAGER_COUNTING, User, contents, path, sorted};

const STEPS: usize = 200;
const COMPARED_EVERY: usize = 40;
/// One recall has to be able to return them all.
const MOST_NOTES: usize = 60;

#[tokio::test]
async fn every_read_agrees_with_the_model_after_any_history() {
    let deployment = Deployment::start_with(&[EAGER_COUNTING]).await;
    let users = PEOPLE.map(|(tenant, name)| deployment.user(tenant, name));
    let mut trial = Trial { deployment, users, model: Model::default(), chance: chance() };
    for step in 1..=scaled(STEPS) {
        trial.act(step).await;
        if step % COMPARED_EVERY == 0 {
            trial.compare(step).await;
        }
    }
}

struct Trial {
    deployment: Deployment,
    users: [User; PEOPLE.len()],
    model: Model,
    chance: StdRng,
}

impl Trial {
    async fn act(&mut self, step: usize) {
        let person = self.chance.random_range(0..PEOPLE.len());
        let (tenant, name) = PEOPLE[person];
        let admin = self.deployment.user_in_role(tenant, "root", Role::Admin);
        match self.chance.random_range(0..200) {
            0 => self.deployment.restart().await,
            1 => {
                admin.post("/v1/erasures", json!({"user": name, "confirm": true})).await.ok();
                self.model.erase_user(person);
            }
            2..6 => _ = self.users[person].post("/v1/runs", json!({"own": true})).await.ok(),
            6..14 => {
                let restricted = self.model.toggle_restriction(person);
                admin
                    .patch(&format!("/v1/projects/{PROJECT}"), json!({"restricted": restricted}))
                    .await
                    .ok();
            }
            14..24 => {
                let members = format!("/v1/projects/{PROJECT}/members");
                match self.model.toggle_membership(person) {
                    true => admin.post(&members, json!({"user": name})).await.ok(),
                    false => admin.delete(&format!("{members}/{name}")).await.ok(),
                };
            }
            24..80 if self.model.notes.len() < MOST_NOTES => self.write(person, step).await,
            _ => self.change(person, step).await,
        }
    }

    async fn write(&mut self, person: usize, step: usize) {
        let mut note = Note {
            memory: json!({}),
            owner: person,
            content: content(step),
            is_shared: self.chance.random(),
            is_in_project: self.chance.random(),
            is_archived: false,
            replaced_by: Vec::new(),
        };
        let replaced = self.any_note().filter(|_| self.chance.random());
        let old = replaced.map(|place| &self.model.notes[place]);
        let project = if note.is_in_project { PROJECT } else { "" };
        let request = json!({
            "content": note.content, "visibility": note.visibility(), "project": project, "kind": "message",
            "replaces": Value::from_iter(old.map(|old| old.memory["id"].clone())),
        });
        let reply = self.users[person].post("/v1/memories", request).await;
        let expected = self.model.status_of_a_write(&note, old);
        assert_eq!(reply.status, expected, "step {step}: {}", reply.body);
        if expected == 200 {
            note.memory = reply.ok();
            if let Some(place) = replaced {
                self.model.notes[place].replaced_by.push(note.memory["id"].clone());
            }
            self.model.notes.push(note);
        }
    }

    fn any_note(&mut self) -> Option<usize> {
        (0..self.model.notes.len()).choose(&mut self.chance)
    }

    async fn change(&mut self, mut person: usize, step: usize) {
        let Some(place) = self.any_note() else { return };
        let before = self.model.notes[place].clone();
        if self.chance.random() {
            person = before.owner;
        }
        let (user, mut after) = (&self.users[person], before.clone());
        let change = match self.chance.random_range(0..8) {
            0 => None,
            1 | 2 => {
                after.content = content(step);
                Some(json!({"content": after.content}))
            }
            3 => {
                after.is_archived = true;
                Some(json!({"state": "archived"}))
            }
            4 => {
                self.model.restore(&mut after, person);
                Some(json!({"state": "active"}))
            }
            _ => {
                after.is_shared ^= true;
                Some(json!({"visibility": after.visibility()}))
            }
        };
        let reply = match &change {
            Some(change) => user.edit(&before.memory, change.clone()).await,
            None => user.erase(&before.memory).await,
        };
        let expected = self.model.status_of_a_change(&before, &after, person);
        assert_eq!(reply.status, expected, "step {step}, {change:?}: {}", reply.body);
        match change {
            Some(_) if expected == 200 => self.model.notes[place] = after,
            None if expected == 200 => self.model.erase(place),
            _ => {}
        }
    }

    async fn compare(&mut self, step: usize) {
        let Self { users, model, .. } = self;
        // While the index lags, a recall may miss a teammate's memory but never shows too much.
        for (person, user) in users.iter().enumerate() {
            let (found, allowed) = (user.recall("note").await, model.texts_for(person, "active"));
            assert!(found.iter().all(|text| allowed.contains(text)), "step {step}: {found:?}");
        }
        for user in users.iter() {
            user.settle().await;
        }
        for (person, user) in users.iter().enumerate() {
            let active = model.texts_for(person, "active");
            assert_eq!(sorted(user.recall("note").await), active, "step {step}");
            assert_eq!(sorted(user.list().await), active, "step {step}");
            for state in ["active", "superseded", "archived"] {
                let page = user.get(&format!("/v1/memories?states={state}&page_size=1000")).await;
                let listed = sorted(contents(&page.ok()["memories"]));
                assert_eq!(listed, model.texts_for(person, state), "step {step}, {state}");
            }
            let shown = model.notes.iter().filter(|note| model.shows(note, person));
            assert_eq!(user.status().await["memories"], shown.count(), "step {step}");
            let kept = model.notes.iter().map(|note| (note, model.shows(note, person)));
            for (note, is_shown) in kept.chain(model.erased.iter().map(|note| (note, false))) {
                let status = user.get(&path(&note.memory)).await.status;
                assert_eq!(status, if is_shown { 200 } else { 404 }, "step {step}");
            }
        }
        model.erased.clear();
    }
}

/// Notes are messages, which replace each other only when told to.
fn content(step: usize) -> String {
    format!("note {step}")
}
