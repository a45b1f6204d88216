//! Looking closely at named passages.

use scrubjay_core::{
    Vector,
    index::{Candidate, Entry, Features, Index, Label, Place, Probe, Scope},
    text::{bm25, query_terms},
};

use crate::support::*;

fn placed(entry: Entry, place: Place) -> Entry {
    Entry { features: Features { place: Some(place), speaker: None }, ..entry }
}

/// Each candidate's number and the start of its span.
async fn found(index: &dyn Index, scope: &Scope, probe: &Probe) -> Vec<(u32, u32)> {
    let candidates = examine(index, scope, probe).await;
    candidates.iter().map(|each| (each.id.0.as_u128() as u32, each.span.start)).collect()
}

pub(crate) async fn a_candidate_holds_what_was_stored(index: &dyn Index) {
    let place = Place { thread: Label(i64::MIN + 1), position: u32::MAX };
    let features = Features { place: Some(place), speaker: Some(Label(i64::MAX - 1)) };
    let mut stored = angled(entry(1, &["cedar", "acorn acorn beech"]), &[1.0, 0.0]);
    (stored.features, stored.attributes.occurred_at) = (features, -NOW - 1);
    stored.passages[1].cues = 0b1000_0001;
    put(index, [stored]).await;

    let probe = Probe {
        passages: vec![(id(1), 100), (id(1), 100), (id(1), 101), (id(2), 0)],
        terms: ["beech", "cedar", "acorn"].map(|word| query_terms(word)[0]).into(),
        vector: Some((model("plane", 2), Vector::quantize(&[1.0, 1.0]))),
        ..Probe::default()
    };
    let expected = Candidate {
        id: id(1),
        features,
        occurred_at: -NOW - 1,
        span: 100..117,
        cues: 0b1000_0001,
        length: 3,
        cosine: Some(0.5_f32.sqrt()),
        weights: vec![bm25::weight(1, 3), 0.0, bm25::weight(2, 3)],
    };
    assert_same_candidates(&examine(index, &scope(), &probe).await, &[expected]);
    assert_eq!(examine(index, &scope(), &Probe::default()).await, []);
    assert_eq!(by_words(index, &scope(), "beech", 1).await[0].place, Some(place));
    assert_eq!(by_angle(index, &scope(), 1).await[0].place, Some(place));
}

pub(crate) async fn a_place_names_first_passages(index: &dyn Index) {
    let at = |number, thread, position| {
        placed(entry(number, &["acorn", "beech"]), place(thread, position))
    };
    put(index, [at(1, "walk", 7), at(2, "walk", 8), at(3, "supper", 7)]).await;
    let probe = Probe { places: vec![place("walk", 7)], ..Probe::default() };
    assert_eq!(found(index, &scope(), &probe).await, [(1, 0)]);
    let twice = Probe { passages: vec![(id(1), 0)], ..probe.clone() };
    assert_eq!(found(index, &scope(), &twice).await, [(1, 0)]);

    // Until each has been indexed again, edited memories can share a place.
    put(index, [at(2, "walk", 7), at(3, "walk", 7)]).await;
    assert_eq!(found(index, &scope(), &probe).await, [(1, 0), (2, 0), (3, 0)]);
    put(index, [at(2, "walk", 9)]).await;
    remove(index, &[3]).await;
    put(index, [entry(4, &["cedar", "elm"])]).await;
    assert_eq!(found(index, &scope(), &probe).await, [(1, 0)]);
}

pub(crate) async fn only_what_the_scope_admits_is_examined(index: &dyn Index) {
    let mut entries = [1, 2, 3, 4].map(|n| placed(entry(n, &["acorn"]), place("walk", n)));
    entries[1].pool = pool("user:bob");
    entries[2].attributes.expires_at = NOW;
    entries[3].attributes.retired_at = NOW;
    put(index, entries).await;
    let by_id = Probe { passages: (1..=4).map(|n| (id(n), 0)).collect(), ..Probe::default() };
    let by_place =
        Probe { places: (1..=4).map(|n| place("walk", n)).collect(), ..Probe::default() };
    for probe in [by_id, by_place] {
        assert_eq!(found(index, &scope(), &probe).await, [(1, 0)]);
        let history = Scope { moment: scope().moment.with_history(), ..scope() };
        assert_eq!(found(index, &history, &probe).await, [(1, 0), (4, 0)]);
        let stranger = Scope { tenant: "south".parse().unwrap(), ..scope() };
        assert_eq!(found(index, &stranger, &probe).await, []);
    }
}

pub(crate) async fn a_cosine_needs_the_same_model(index: &dyn Index) {
    put(index, [angled(entry(1, &["acorn"]), &[0.0]), entry(2, &["beech"])]).await;
    for (name, expected) in [(Some("plane"), true), (Some("unknown"), false), (None, false)] {
        let vector = name.map(|name| (model(name, 2), Vector::quantize(&[1.0, 0.0])));
        let probe = Probe { passages: vec![(id(1), 0), (id(2), 0)], vector, ..Probe::default() };
        let candidates = examine(index, &scope(), &probe).await;
        let has_cosine = Vec::from_iter(candidates.iter().map(|each| each.cosine.is_some()));
        assert_eq!(has_cosine, [expected, false], "with the model {name:?}");
    }
}
