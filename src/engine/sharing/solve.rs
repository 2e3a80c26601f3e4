//! Progressive filling, over the loose groups and whatever they turn out to reach.

use std::mem;

use super::heap::ABSENT;
use super::{ROUNDING, Sharing};

/// Something settled that takes part of a link.
#[derive(Clone, Copy, Debug)]
pub enum Holder {
    Group(u32),
    PinnedFlow(u32),
}

impl<T: Default> Sharing<T> {
    /// Finds a level for every loose flow, lowest first.
    #[inline(never)]
    pub(super) fn solve(&mut self) {
        // Levels never fall within a solve, whatever rounding says. That is what makes it end.
        let mut floor = 0.0;
        self.spread();
        while let Some((key, id)) = self.queue.first() {
            let (full, ceiling) = (self.filling_level(id), self.groups[id as usize].ceilings.least_key());
            let level = full.min(ceiling);
            if level == f64::INFINITY {
                self.queue.remove(id, &mut self.places.queue);
            } else if level > key {
                self.queue.set(id, level, &mut self.places.queue);
            } else if ceiling < full {
                floor = self.meet_ceiling(id).max(floor);
            } else if !self.loosen_above(id, floor) {
                floor = full.max(floor);
                self.queue.remove(id, &mut self.places.queue);
                self.settle(id, floor);
            }
            self.spread();
        }
        while let Some(id) = self.to_review.pop() {
            if self.links[id].watched {
                self.review(id);
            }
        }
    }

    /// Loosens the group of each marked link, and so on downstream, then queues those links.
    #[inline]
    fn spread(&mut self) {
        let mut next = 0;
        while let Some(&id) = self.marked.get(next) {
            if !self.groups[id as usize].is_empty() {
                self.loosen(id);
            }
            next += 1;
        }
        while let Some(id) = self.marked.pop() {
            let key = self.filling_level(id).min(self.groups[id as usize].ceilings.least_key());
            let link = &mut self.links[id];
            link.marked = false;
            if self.places.queue[id as usize] == ABSENT {
                link.solves_since_review += 1;
                if link.solves_since_review > link.flows {
                    self.to_review.push(id);
                }
            }
            if key < f64::INFINITY {
                self.queue.set(id, key, &mut self.places.queue);
            }
        }
    }

    /// The level of its loose flows at which a link is full.
    #[inline]
    fn filling_level(&mut self, id: u32) -> f64 {
        if self.links[id].loose_flows == 0 {
            return f64::INFINITY;
        }
        if self.links[id].loose_demand.is_worn() {
            self.recount(id);
        }
        let link = &self.links[id];
        (1.0 - link.settled_load) / link.loose_demand.value
    }

    /// Deals with the lowest ceiling in a group. Returns the level of the flow if it was pinned, else 0.
    fn meet_ceiling(&mut self, group: u32) -> f64 {
        let (key, index) = self.groups[group as usize].ceilings.first().expect("a finite ceiling belongs to a flow");
        match self.lowest_ceiling(index) {
            (ceiling, _) if ceiling > key => {
                self.groups[group as usize].ceilings.set(index, ceiling, &mut self.places.ceilings);
            }
            (ceiling, Some(id)) => match self.links[id].ceiling_above(ceiling) {
                Some(higher) => self.links[id].ceiling = higher,
                None => self.watch(id),
            },
            (bound, None) => {
                self.pin_loose(index);
                return bound;
            }
        }
        0.0
    }

    /// Loosens what is settled on a link above the level that fills it, highest first. Returns whether there was any.
    fn loosen_above(&mut self, id: u32, floor: f64) -> bool {
        let threshold = |sharing: &mut Self| sharing.filling_level(id).max(floor) * (1.0 + ROUNDING);
        let first_threshold = threshold(self);
        if self.links[id].top <= first_threshold {
            return false;
        }
        let mut above = mem::take(&mut self.scratch);
        let mut top = 0.0;
        for (level, holder) in self.settled_on(id) {
            if level > first_threshold { above.push((level, holder)) } else { top = level.max(top) }
        }
        let any = !above.is_empty();
        above.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (rank, (level, holder)) in above.drain(..).enumerate() {
            match holder {
                _ if rank > 0 && level <= threshold(self) => top = level.max(top),
                Holder::Group(group) => self.loosen(group),
                Holder::PinnedFlow(index) => self.unpin(index, id),
            }
        }
        (self.links[id].top, self.scratch) = (top, above);
        any
    }

    fn settled_on(&self, id: u32) -> impl Iterator<Item = (f64, Holder)> {
        let link = &self.links[id];
        let groups = link.cells.iter().map(|&cell| self.cells[cell].group);
        let settled = groups.filter(|&group| !self.groups[group as usize].loose);
        let pinned =
            self.uses.list(link.plain).map(|at| (self.flows[at.flow].top_level(), Holder::PinnedFlow(at.flow)));
        settled.map(|group| (self.groups[group as usize].level, Holder::Group(group))).chain(pinned)
    }
}
