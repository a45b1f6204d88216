//! Two machines and a server, changed in any order.

use std::{cell::RefCell, collections::BTreeSet, fs, rc::Rc};

use itertools::Itertools as _;
use proptest::{prelude::*, test_runner::RngSeed};
use scrubjay_sync::{Deletions, Options, Server as _};

use crate::{Machine, server::Mock};

const NAMES: [&str; 4] = ["a.md", "b.md", "c.md", "a_conflict_1.md"];
/// The side after the two machines.
const SERVER: usize = 2;

#[derive(Debug, Clone)]
enum Step {
    Change(usize, Change),
    Sync(usize),
    /// A change that comes after so many of a sync's calls to the server.
    SyncDuring(usize, usize, usize, Change),
    /// The server goes away after so many calls.
    SyncCutShort(usize, usize),
}

#[derive(Debug, Clone, Copy)]
enum Change {
    Append(&'static str),
    Rename(&'static str, &'static str),
    Delete(&'static str),
}

#[derive(Default)]
struct World {
    machines: Vec<Machine>,
    /// Every line that was written, but for those that somebody saw and deleted.
    lines: RefCell<BTreeSet<String>>,
    written: RefCell<usize>,
}

impl World {
    fn change(&self, server: &Mock, side: usize, change: Change) {
        let machine = self.machines.get(side);
        let read = |name: &str| match machine {
            Some(machine) => fs::read_to_string(machine.path(name)).ok(),
            None if name == "MEMORY.md" => Some(server.index()),
            None => server.files().remove(name),
        };
        match (change, machine) {
            (Change::Append(name), _) => {
                let line = format!("line {}.", self.written.replace_with(|count| *count + 1));
                let text = format!("{}{line}\n", read(name).unwrap_or_default());
                machine.map_or_else(|| server.write(name, &text), |at| at.write(name, &text));
                self.lines.borrow_mut().insert(line);
            }
            (Change::Rename(from, to), _) if read(from).is_none() || read(to).is_some() => {}
            (Change::Rename(from, to), Some(at)) => fs::rename(at.path(from), at.path(to)).unwrap(),
            (Change::Rename(from, to), None) => server.move_topic(from, to),
            (Change::Delete(name), _) => {
                let Some(text) = read(name) else { return };
                self.lines.borrow_mut().retain(|line| !text.contains(line));
                machine.map_or_else(|| server.delete(name), |at| at.remove(name));
            }
        }
    }

    /// A sync may be refused or cut short, which must do no harm.
    fn sync(&self, server: &Mock, machine: usize) {
        let options = Options { deletions: Deletions::Allowed, ..Options::default() };
        let _ = self.machines[machine].sync_with(server, &options);
        server.calm_down();
    }
}

fn step() -> impl Strategy<Value = Step> {
    let name = || prop::sample::select(&NAMES[..]);
    let change = prop_oneof![
        4 => name().prop_map(Change::Append),
        1 => Just(Change::Append("MEMORY.md")),
        2 => (name(), name()).prop_map(|(from, to)| Change::Rename(from, to)),
        1 => name().prop_map(Change::Delete),
    ];
    prop_oneof![
        6 => (0..=SERVER, change.clone()).prop_map(|(side, change)| Step::Change(side, change)),
        3 => (0..SERVER).prop_map(Step::Sync),
        2 => (0..SERVER, 1..6_usize, 0..=SERVER, change)
            .prop_map(|(machine, calls, side, change)| Step::SyncDuring(machine, calls, side, change)),
        1 => (0..SERVER, 1..6_usize).prop_map(|(machine, calls)| Step::SyncCutShort(machine, calls)),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128,
        rng_seed: RngSeed::Fixed(9),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_text_is_lost_and_all_come_to_agree(steps in prop::collection::vec(step(), 1..40)) {
        let server = Mock::default();
        let world = Rc::new(World { machines: vec![Machine::new(), Machine::new()], ..World::default() });
        for step in steps {
            match step {
                Step::Change(side, change) => world.change(&server, side, change),
                Step::Sync(machine) => world.sync(&server, machine),
                Step::SyncDuring(machine, calls, side, change) => {
                    let same = Rc::clone(&world);
                    server.after_calls(calls, move |server| same.change(server, side, change));
                    world.sync(&server, machine);
                }
                Step::SyncCutShort(machine, calls) => {
                    server.after_calls(calls, Mock::go_away);
                    world.sync(&server, machine);
                }
            }
        }
        for machine in &world.machines {
            // A first sync that was cut short may have left no index, and the rest been deleted.
            if !machine.path("MEMORY.md").exists() {
                machine.write("MEMORY.md", "");
            }
        }
        [0, 1, 0].into_iter().for_each(|machine| world.sync(&server, machine));

        let lines = world.lines.borrow();
        for machine in &world.machines {
            prop_assert!(machine.is_in_step(&server));
            prop_assert_eq!(machine.files(), server.files());
            let index = machine.read("MEMORY.md");
            let all = machine.files().into_values().join("") + &index;
            prop_assert_eq!(lines.iter().find(|line| !all.contains(*line)), None);
            let stored = server.get("MEMORY.md").unwrap().text;
            let notes = |text: &str| text.lines().filter(|line| line.starts_with("line")).sorted().join("");
            prop_assert_eq!(notes(&index), notes(&stored));
            let is_listed = |name: &String| index.contains(&format!("({name})"));
            prop_assert!(server.files().keys().all(is_listed));
        }
    }
}
