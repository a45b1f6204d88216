//! The three-way merge of the lines that people write. It has no conflicts: both sides' lines stay.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools as _;
use scrubjay_core::Digest;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::Line;

/// The file's lines, without the notes that the server has dropped and with those that it has gained.
pub(super) fn merge(file: &[Line], base: &[Digest], stored: &[Line]) -> Vec<Line> {
    let places = file.iter().positions(|line| line.is_note).collect_vec();
    let ours = places.iter().map(|&place| file[place].id).collect_vec();
    let theirs = stored.iter().map(|line| line.id).collect_vec();
    let (in_ours, in_theirs) = (align(base, &ours), align(base, &theirs));
    let dropped =
        |here: &HashMap<usize, usize>, there: &HashMap<usize, usize>| -> BTreeSet<usize> {
            here.iter().filter(|(line, _)| !there.contains_key(line)).map(|(_, &at)| at).collect()
        };
    let (dropped_there, dropped_here) =
        (dropped(&in_ours, &in_theirs), dropped(&in_theirs, &in_ours));

    let kept = (0..ours.len()).filter(|at| !dropped_there.contains(at)).collect_vec();
    let offered = (0..theirs.len()).filter(|at| !dropped_here.contains(at)).collect_vec();
    let kept_ids = kept.iter().map(|&at| ours[at]).collect_vec();
    let offered_ids = offered.iter().map(|&at| theirs[at]).collect_vec();
    let common = align(&offered_ids, &kept_ids);
    let (times_kept, times_offered) = (kept_ids.iter().counts(), offered_ids.iter().counts());

    let removed: BTreeSet<_> = dropped_there.iter().map(|&at| places[at]).collect();

    // A new note goes after the one that it follows on the server, or where a dropped one stood.
    let first = places.first().copied().or_else(|| file.iter().position(Line::is_item));
    let (mut place, mut gained) = (first.unwrap_or(file.len()), HashMap::<_, Vec<_>>::new());
    for (number, line) in offered.iter().map(|&at| &stored[at]).enumerate() {
        if let Some(&twin) = common.get(&number) {
            let next = places.get(kept[twin] + 1).filter(|next| removed.contains(next));
            place = next.copied().unwrap_or(places[kept[twin]] + 1);
        } else if times_kept.get(&line.id) < times_offered.get(&line.id) {
            gained.entry(place).or_default().push(line);
        }
    }

    let mut merged = Vec::<Line>::new();
    for place in 0..=file.len() {
        for line in gained.remove(&place).unwrap_or_default() {
            if line.follows_blank && merged.last().is_some_and(|last| !last.is_blank()) {
                merged.push(Line::blank());
            }
            merged.push(line.clone());
        }
        merged.extend(file.get(place).filter(|_| !removed.contains(&place)).cloned());
    }
    merged
}

/// For each line of `old` that `new` still has, its place there.
fn align(old: &[Digest], new: &[Digest]) -> HashMap<usize, usize> {
    let runs = capture_diff_slices(Algorithm::Myers, old, new).into_iter();
    let equal = runs.filter(|run| run.tag() == DiffTag::Equal);
    equal.flat_map(|run| run.old_range().zip(run.new_range())).collect()
}
