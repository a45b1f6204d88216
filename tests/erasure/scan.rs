//! Looking for a word in all that a deployment keeps.

use std::{fs, iter, path::Path};

use scrubjay_core::text::Term;

use crate::harness::Deployment;

#[derive(Debug, PartialEq)]
enum Place {
    Tables,
    /// Any file of a data folder, as text.
    Files,
    /// The index's files, as a term's hash.
    Index,
}

/// It must be in every place that this set-up has, or a later scan would prove nothing.
pub(super) async fn assert_kept(deployment: &Deployment, word: &str) {
    let expected = match deployment.is_cluster() {
        false => vec![Place::Tables, Place::Files, Place::Index],
        true if deployment.backends().index_url().is_none() => vec![Place::Tables, Place::Index],
        true => vec![Place::Tables],
    };
    assert_eq!(places_of(deployment, word).await, expected, "{word}");
}

pub(super) async fn assert_gone(deployment: &Deployment, word: &str) {
    let places = places_of(deployment, word).await;
    assert_eq!(places, [], "{word} is in the tables {:?}", tables_with(deployment, word).await);
    assert!(deployment.all().into_iter().all(|id| !deployment[id].log().contains(word)));
}

/// By name.
pub(super) async fn tables_with(deployment: &Deployment, word: &str) -> Vec<String> {
    let dump = deployment.dump().await;
    let rows = dump.lines().filter(|row| row.contains(word));
    let mut tables =
        Vec::from_iter(rows.filter_map(|row| Some(row.split_once(": ")?.0.to_owned())));
    tables.sort();
    tables.dedup();
    tables
}

async fn places_of(deployment: &Deployment, word: &str) -> Vec<Place> {
    let holds = |part: &str, bytes: &[u8]| {
        deployment.all().into_iter().any(|id| is_below(&deployment[id].data().join(part), bytes))
    };
    // A name is kept with its capital too.
    let (text, hash) = (&word.as_bytes()[1..], varint(Term::stemmed(word).0));
    let found = [(Place::Files, holds("", text)), (Place::Index, holds("index", &hash))];
    let in_tables = (Place::Tables, deployment.dump().await.contains(word));
    iter::once(in_tables).chain(found).filter_map(|(place, holds)| holds.then_some(place)).collect()
}

fn is_below(path: &Path, wanted: &[u8]) -> bool {
    match fs::read_dir(path) {
        Ok(mut entries) => entries.any(|entry| is_below(&entry.unwrap().path(), wanted)),
        Err(_) => {
            fs::read(path).unwrap_or_default().windows(wanted.len()).any(|bytes| bytes == wanted)
        }
    }
}

/// A number as the index packs it: seven bits to a byte, lowest first.
fn varint(number: u32) -> Vec<u8> {
    let rests = iter::successors(Some(number), |rest| Some(rest >> 7).filter(|&rest| rest > 0));
    rests.map(|rest| (rest & 0x7f) as u8 | if rest > 0x7f { 0x80 } else { 0 }).collect()
}
