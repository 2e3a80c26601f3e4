//! Which declared route joins two members of a zone.

use rustc_hash::FxHashMap;

use crate::platform::description::RouteKey;

#[derive(Debug, Default)]
pub(in crate::platform) struct Table {
    members: usize,
    /// Row by row, where most pairs have a route. Otherwise empty.
    dense: Vec<Option<RouteKey>>,
    sparse: FxHashMap<[u32; 2], RouteKey>,
}

impl Table {
    pub fn new(members: usize, routes: usize) -> Self {
        // A route takes about as much room in the map as eight cells do.
        let cells = if members * members <= 8 * routes { members * members } else { 0 };
        Self { members, dense: vec![None; cells], sparse: FxHashMap::default() }
    }

    #[inline]
    pub fn get(&self, from: u32, to: u32) -> Option<RouteKey> {
        match self.dense.get(from as usize * self.members + to as usize) {
            Some(cell) => *cell,
            None => self.sparse.get(&[from, to]).copied(),
        }
    }

    /// Enters a route unless the pair has one. Gives the one that holds.
    #[inline]
    pub fn enter(&mut self, from: u32, to: u32, key: RouteKey) -> RouteKey {
        match self.dense.get_mut(from as usize * self.members + to as usize) {
            Some(cell) => *cell.get_or_insert(key),
            None => *self.sparse.entry([from, to]).or_insert(key),
        }
    }
}
