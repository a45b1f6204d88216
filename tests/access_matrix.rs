//! Every RPC, route and tool, of the native API and of each profile, as every kind of caller.
//!
//! The doors are found by asking the server, and `rules.txt` must have a rule for each.

mod doors;
mod world;

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools as _;
use serde_json::Value;

use self::{
    doors::{Answer, Door},
    world::{SECRETS, World},
};
use crate::harness::{items, text};

struct Rule {
    /// The letters of the callers who are let through.
    allowed: &'static str,
    is_audited: bool,
    arguments: &'static str,
    /// How a profile says no while reporting success.
    refusal: Option<&'static str>,
}

fn rules() -> BTreeMap<&'static str, Vec<Rule>> {
    let lines = include_str!("access_matrix/rules.txt").lines();
    let mut rules = BTreeMap::<_, Vec<_>>::new();
    for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (line, refusal) = line.split_once(" else ").map_or((line, None), |(a, b)| (a, Some(b)));
        let (head, arguments) = line.split_at(line.find(" {").unwrap_or(line.len()));
        let (door, allowed) = head.split_whitespace().collect_tuple().expect(line);
        let arguments = if arguments.is_empty() { "{}" } else { arguments };
        rules.entry(door).or_default().push(Rule {
            allowed,
            is_audited: allowed.ends_with('+'),
            arguments,
            refusal,
        });
    }
    rules
}

#[tokio::test]
async fn every_door_lets_through_only_whom_its_rule_names_and_shows_them_only_their_own() {
    let (world, rules) = (World::start().await, rules());
    let doors = doors::discover(&world).await;
    let names = BTreeSet::from_iter(doors.iter().map(Door::rule));
    assert_eq!(names, rules.keys().map(|name| name.to_string()).collect(), "doors, and rules");

    let mut walk = Walk { world: &world, faults: Vec::new(), shown: BTreeSet::new() };
    for door in &doors {
        for rule in &rules[&*door.rule()] {
            walk.try_everyone(door, rule).await;
        }
    }
    assert!(walk.faults.is_empty(), "{}", walk.faults.join("\n"));
    // A check for leaks means something only if the same doors show each secret to its readers.
    let readers =
        SECRETS.iter().flat_map(|(word, readers)| readers.chars().map(move |who| (*word, who)));
    assert_eq!(walk.shown, readers.collect());
}

struct Walk<'world> {
    world: &'world World,
    faults: Vec<String>,
    shown: BTreeSet<(&'static str, char)>,
}

impl Walk<'_> {
    /// Those who are to be refused come first, and can share one set of props.
    async fn try_everyone(&mut self, door: &Door, rule: &Rule) {
        let callers =
            self.world.callers.iter().sorted_by_key(|(who, _)| rule.allowed.contains(*who));
        let mut props = None;
        for (who, caller) in callers {
            let (arguments, ids) = match props.take() {
                Some(props) => props,
                None => self.world.fill(rule.arguments).await,
            };
            let before = self.world.latest_entry().await;
            let answer = door.knock(self.world, caller, arguments.clone()).await;
            let entry = Some(self.world.latest_entry().await).filter(|entry| *entry != before);
            for fault in self.judge(rule, *who, &answer, entry.as_ref(), &ids) {
                self.faults.push(format!(
                    "{door} {}, as {who}: {fault}: {:.200}",
                    rule.arguments, answer.body
                ));
            }
            props = entry.is_none().then_some((arguments, ids));
        }
    }

    fn judge(
        &mut self,
        rule: &Rule,
        who: char,
        answer: &Answer,
        entry: Option<&Value>,
        props: &[String],
    ) -> Vec<String> {
        let is_allowed = rule.allowed.contains(who);
        let passed = answer.passed && !rule.refusal.is_some_and(|no| answer.body.contains(no));
        let touches_props = entry.is_some_and(|entry| {
            let mut targets = items(&entry["targets"]).iter().map(text);
            targets.any(|target| props.iter().any(|prop| target.ends_with(prop)))
        });
        let mut faults = Vec::from_iter(
            [
                (is_allowed && !passed, "was refused"),
                (!is_allowed && passed, "was let through"),
                (!is_allowed && answer.is_malformed, "was refused for another reason than access"),
                (who == '-' && !answer.is_unauthenticated, "was not asked for a token"),
                ((!is_allowed || who == 'X') && entry.is_some(), "changed something"),
                (touches_props && !"OT".contains(who), "changed what is not theirs"),
                (
                    rule.is_audited && is_allowed && who != 'X' && entry.is_none(),
                    "left no audit entry",
                ),
            ]
            .into_iter()
            .filter(|&(is_so, _)| is_so)
            .map(|(_, fault)| fault.to_owned()),
        );
        let body = answer.body.to_lowercase();
        for (word, readers) in SECRETS.into_iter().filter(|(word, _)| body.contains(word)) {
            self.shown.insert((word, who));
            faults.extend((!readers.contains(who)).then(|| format!("was shown {word}")));
        }
        faults
    }
}
