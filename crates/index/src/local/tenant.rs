//! One tenant's pools, and where in them each memory is.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use scrubjay_core::{
    MemoryId, Pool,
    index::{Change, Entry, Passage, Place},
};
use uuid::Uuid;

use super::{
    pool::{Address, PoolIndex},
    segment::Slot,
};

/// What grows with the tenant is kept in trees, which never pause to rehash.
#[derive(Default)]
pub(super) struct TenantIndex {
    pools: Vec<PoolIndex>,
    pool_numbers: HashMap<Pool, u32>,
    /// By id, as a number: those compare several times faster than bytes.
    homes: BTreeMap<u128, Home>,
    /// The pool and the address of the first passage of each memory that has a place.
    places: BTreeSet<(Place, u32, Address)>,
}

struct Home {
    pool: u32,
    /// In the order of their spans.
    passages: Box<[Address]>,
}

impl TenantIndex {
    pub(super) fn apply(&mut self, change: Change) {
        match change {
            Change::Put(entry) => self.put(*entry),
            Change::Remove(id) => {
                if let Some(home) = self.unlist(id) {
                    self.vacate(home.pool, &home.passages);
                }
            }
        }
    }

    pub(super) fn ids(&self) -> Vec<MemoryId> {
        self.homes.keys().map(|&id| MemoryId(Uuid::from_u128(id))).collect()
    }

    /// Those of the pools that exist, with their numbers.
    pub(super) fn open<'pools>(
        &self,
        pools: impl IntoIterator<Item = &'pools Pool>,
    ) -> BTreeMap<u32, &PoolIndex> {
        let numbers = pools.into_iter().filter_map(|pool| self.pool_numbers.get(pool));
        numbers.map(|&number| (number, &self.pools[number as usize])).collect()
    }

    /// The pool and the address of the memory's passage that begins at `start`.
    pub(super) fn passage(&self, id: MemoryId, start: u32) -> Option<(u32, Address)> {
        let Home { pool, passages } = self.homes.get(&id.0.as_u128())?;
        let start_of = |&address: &Address| {
            self.pools[*pool as usize].slot(address).map(|slot| slot.passage.span.start)
        };
        let found = passages.binary_search_by_key(&Some(start), start_of).ok()?;
        Some((*pool, passages[found]))
    }

    /// The pool and the address of the first passage of each memory at the place.
    pub(super) fn passages_at(&self, place: Place) -> impl Iterator<Item = (u32, Address)> {
        let onward = self.places.range((place, 0, Address::default())..);
        onward.map_while(move |&(each, pool, address)| (each == place).then_some((pool, address)))
    }

    fn put(&mut self, entry: Entry) {
        let Entry { id, pool, attributes, features, passages, embedding } = entry;
        let pool = *self.pool_numbers.entry(pool).or_insert_with(|| {
            self.pools.push(PoolIndex::default());
            self.pools.len() as u32 - 1
        });
        let mut reused = Vec::new();
        if let Some(former) = self.unlist(id) {
            let kept = if former.pool == pool { passages.len() } else { 0 };
            reused = former.passages.into_vec();
            self.vacate(former.pool, &reused.split_off(kept.min(reused.len())));
        }

        let index = &mut self.pools[pool as usize];
        let store = |(number, mut passage): (usize, Passage)| {
            passage.terms.counts.shrink_to_fit();
            let vector =
                embedding.as_ref().and_then(|each| Some((&each.model, each.vector(number)?)));
            let slot = Slot { id, attributes: attributes.clone(), features, passage };
            index.put(reused.get(number).copied(), slot, vector)
        };
        let passages: Box<[_]> = passages.into_iter().enumerate().map(store).collect();
        let first = features.place.zip(passages.first());
        self.places.extend(first.map(|(place, &address)| (place, pool, address)));
        self.homes.insert(id.0.as_u128(), Home { pool, passages });
    }

    /// Forgets where a memory is, and leaves its passages to the caller.
    fn unlist(&mut self, id: MemoryId) -> Option<Home> {
        let home = self.homes.remove(&id.0.as_u128())?;
        if let Some(&first) = home.passages.first()
            && let Some(slot) = self.pools[home.pool as usize].slot(first)
            && let Some(place) = slot.features.place
        {
            self.places.remove(&(place, home.pool, first));
        }
        Some(home)
    }

    fn vacate(&mut self, pool: u32, passages: &[Address]) {
        passages.iter().for_each(|&address| self.pools[pool as usize].remove(address));
    }
}
