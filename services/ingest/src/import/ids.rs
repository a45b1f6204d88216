//! From the ids that things had elsewhere to ours.

use std::collections::HashMap;

use itertools::Itertools as _;
use jiff::Timestamp;
use scrubjay_core::{Digest, MemoryId, Principal, Result, limits};
use scrubjay_proto::v1::{ImportRow, import_row::Item};
use uuid::{Builder, Uuid};

use crate::changes::Changes;

/// A UUIDv7 that sorts by `created_at`, and is the same whenever this caller imports the same thing.
pub(super) fn derive(caller: &Principal, former_id: &str, created_at: Timestamp) -> Uuid {
    let micros = created_at.as_microsecond().max(0).unsigned_abs();
    let digest = Digest::of([caller.tenant.as_str(), caller.user.as_str(), former_id]);
    let mut rest: [u8; 10] = std::array::from_fn(|index| digest.to_uuid().as_bytes()[index]);
    // RFC 9562 lets the 12 bits after the version order ids within a millisecond.
    rest[..2].copy_from_slice(&((micros % 1_000 * 4_096 / 1_000) as u16).to_be_bytes());
    Builder::from_unix_timestamp_millis(micros / 1_000, &rest).into_uuid()
}

/// The caller's memories that the rows name. An export that returns to its own server names them
/// by their present ids.
pub(super) async fn find_own(
    changes: &mut Changes,
    rows: &[ImportRow],
) -> Result<HashMap<String, MemoryId>> {
    let Changes { writer, caller, now, .. } = changes;
    let items = rows.iter().filter_map(|row| row.item.as_ref());
    let names = items.flat_map(named).filter(|id| limits::check_label("", id).is_ok());
    let names = names.unique().cloned().collect_vec();
    let ids = names.iter().filter_map(|name| name.parse().ok()).collect_vec();
    let native = writer.load(&ids, *now).await?.into_iter();
    let native = native.filter(|memory| memory.owner == caller.user);
    let imported = writer.load_imported(&caller.user, &names, *now).await?.into_iter();
    Ok(native
        .map(|memory| (memory.id.to_string(), memory.id))
        .chain(imported.map(|memory| (memory.body.source.former_id, memory.id)))
        .collect())
}

fn named(item: &Item) -> Vec<&String> {
    match item {
        Item::Memory(imported) => {
            let sources = imported.memory.iter().filter_map(|memory| memory.source.as_ref());
            sources.flat_map(|each| each.derived_from.iter().chain([&each.former_id])).collect()
        }
        Item::Link(link) => vec![&link.source_id, &link.target_id],
        Item::Action(imported) => {
            imported.action.iter().flat_map(|each| [&each.memory_id, &each.other_id]).collect()
        }
        Item::Setting(_) => Vec::new(),
    }
}
