use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{Fading, MemoryType, Retention, Settings};
use crate::{Body, Kind, Memory, MemoryId, TenantId, UserId, Visibility};

const START: Timestamp = Timestamp::constant(1_800_000_000, 0);

fn day(days: i64) -> Timestamp {
    START + SignedDuration::from_hours(24 * days)
}

fn fading(content: &str, memory_type: MemoryType) -> Memory {
    let body = Body { reads_as: memory_type, ..Body::new(content, START) };
    let stability = Settings::default().initial_stability(memory_type);
    Memory {
        retention: Retention::new(Fading::Asked, stability),
        ..Memory::new(MemoryId::generate(), TenantId::default(), UserId::local(), body, START)
    }
}

#[test]
fn nine_days_at_stability_two_give_the_worked_figures() {
    let mut memory = fading("x", MemoryType::Episodic);
    assert_eq!(format!("{:.5}", memory.retrievability(day(9))), "0.60653");
    memory.reinforce(&Settings::default(), day(9));
    assert_eq!(format!("{:.5}", memory.retention.stability), "3.57388");
    assert_eq!(memory.retrievability(day(9)), 1.0);
}

#[test]
fn a_memory_is_forgotten_after_about_fourteen_and_a_half_stabilities() {
    let forgotten_at =
        fading("x", MemoryType::Episodic).forgotten_at(&Settings::default()).unwrap();
    assert!(day(28) < forgotten_at && forgotten_at < day(29));
}

#[test]
fn what_is_pinned_shared_or_of_a_lasting_kind_never_fades() {
    let changes: [fn(&mut Memory); 5] = [
        |memory| memory.body.pinned = true,
        |memory| memory.body.visibility = Visibility::Shared,
        |memory| memory.body.kind = Kind::Decision,
        |memory| memory.body.kind = Kind::Topic,
        |memory| memory.retention.fading = Fading::Off,
    ];
    for change in changes {
        let mut memory = fading("x", MemoryType::Working);
        change(&mut memory);
        assert_eq!(
            (memory.retrievability(day(999)), memory.forgotten_at(&Settings::default())),
            (1.0, None)
        );
    }
    assert_eq!(fading("x", MemoryType::Identity).forgotten_at(&Settings::default()), None);
}

#[test]
fn spreading_halves_with_each_hop_and_has_a_bound() {
    let (mut memory, settings) = (fading("x", MemoryType::Episodic), Settings::default());
    memory.activate(&settings, 2, 0.8);
    assert!((memory.retention.stability - 2.24).abs() < 1e-9);
    (0..1_000).for_each(|_| memory.activate(&settings, 1, 1.0));
    assert_eq!(memory.retention.stability, 365.0);
}

#[test]
fn use_earns_a_more_lasting_type() {
    use MemoryType::{Episodic, Procedural, Semantic, Working};
    for (content, from, recalls, links, days, expected) in [
        ("x", Working, 3, 0, 0, Some(Episodic)),
        ("x", Working, 2, 1, 0, None),
        ("x", Working, 0, 2, 0, Some(Episodic)),
        ("First wedge, then throw", Episodic, 3, 0, 0, Some(Procedural)),
        ("x", Episodic, 4, 0, 0, None),
        ("x", Episodic, 5, 0, 9, Some(Semantic)),
        ("x", Episodic, 5, 0, 10, None),
        ("How to glaze", Semantic, 9, 9, 0, None),
    ] {
        let mut memory = fading(content, from);
        memory.retention.recall_count = recalls;
        let promotion = memory.promotion(links, &Settings::default(), day(days));
        assert_eq!(promotion.map(|each| each.to), expected, "{content} {from} {recalls}");
    }
}

#[test]
fn every_default_is_within_its_own_range() {
    let tree = Settings::default().tree();
    assert_eq!(Settings::with(&Settings::leaves("", tree.clone())).unwrap().tree(), tree);
}

#[test]
fn a_setting_that_is_unknown_or_out_of_range_is_refused_by_name() {
    let set = |key: &str, value: Value| Settings::with(&Settings::leaves(key, value));
    assert_eq!(set("retrieval", json!({"rrf_k": 20.0})).unwrap().retrieval.rrf_k, 20);
    for (key, value) in [
        ("decay.growth", json!(1)),
        ("decay", json!(1)),
        ("decay.initial_stability.working", json!(0)),
        ("decay.thresholds.healthy", json!(1.5)),
        ("retrieval.rrf_k", json!(0.5)),
        ("retrieval.rrf_k", json!("many")),
        ("contradiction.negation_signals", json!([""])),
        ("consolidation.promotion.episodic_to_procedural.patterns", json!(["("])),
    ] {
        assert!(set(key, value).unwrap_err().message.contains(key), "{key}");
    }
}
