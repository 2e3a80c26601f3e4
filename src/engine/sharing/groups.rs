//! Groups and their cells, and the moves of flows between groups and their own bounds.

use super::heap::{ABSENT, Heap};
use super::links::Sum;
use super::uses::Place;
use super::{NONE, Phase, Sharing};

/// The flows whose bottleneck is one link.
#[derive(Debug, Default)]
pub struct Group {
    pub level: f64,
    /// Whether its level is to be found again. Its cells then count as loose demand instead of settled load.
    pub loose: bool,
    /// The work done per unit of weight, as of the date `since`.
    clock: f64,
    since: f64,
    /// Flows by the reading of the clock at which they end.
    pub ends: Heap,
    /// Flows by a level that is at most their bound and the ceilings of their links.
    pub ceilings: Heap,
    cells: Vec<u32>,
}

/// The flows of one group on one watched link.
#[derive(Debug, Default)]
pub struct Cell {
    pub group: u32,
    link: u32,
    pub flows: u32,
    /// The list of their uses.
    pub head: u32,
    /// Their load per unit of level.
    pub demand: Sum,
    place_in_group: u32,
    place_in_link: u32,
}

impl Group {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    #[inline]
    pub fn clock_at(&self, date: f64) -> f64 {
        self.clock + self.level * (date - self.since)
    }
}

impl<T: Default> Sharing<T> {
    /// Gives up a group's level, and marks the watched links that it crosses.
    #[inline]
    pub(super) fn loosen(&mut self, id: u32) {
        let group = &mut self.groups[id as usize];
        if group.loose {
            return;
        }
        (group.clock, group.since, group.loose) = (group.clock_at(self.now), self.now, true);
        for cell in group.cells.iter().map(|&cell| &self.cells[cell]) {
            let link = &mut self.links[cell.link];
            link.settled_load -= cell.demand.value * group.level;
            link.add_loose(cell.flows, cell.demand.value);
            if !std::mem::replace(&mut link.marked, true) {
                self.marked.push(cell.link);
            }
        }
    }

    /// Makes a link the bottleneck of all the loose flows on it, at this level.
    pub(super) fn settle(&mut self, id: u32, level: f64) {
        self.loosen(id);
        // Backwards, since an emptied cell is replaced by the last one.
        for place in (0..self.links[id].cells.len()).rev() {
            let cell = self.links[id].cells[place];
            let Cell { group, flows, .. } = self.cells[cell];
            if group != id && self.groups[group as usize].loose {
                for _ in 0..flows {
                    let index = self.uses[self.cells[cell].head].flow;
                    let (virtual_work, ceiling) = self.leave_group(index);
                    self.enter_group(index, id, virtual_work, ceiling);
                }
            }
        }
        let group = &mut self.groups[id as usize];
        (group.level, group.loose) = (level, false);
        let top_of_others = self.links[id].top;
        for cell in group.cells.iter().map(|&cell| &self.cells[cell]) {
            let link = &mut self.links[cell.link];
            link.remove_loose(cell.flows, cell.demand.value);
            link.add_settled(cell.demand.value, level);
        }
        self.links[id].top = top_of_others;
        self.update_date(id);
    }

    /// Enters the date at which a group's first flow would end at its last level.
    #[inline(never)]
    pub(super) fn update_date(&mut self, id: u32) {
        let group = &self.groups[id as usize];
        if let Some((end, _)) = group.ends.first() {
            let date = self.now + ((end - group.clock) / group.level).max(0.0);
            self.group_dates.set(id, date, &mut self.places.group_dates);
        }
    }

    #[inline(always)]
    pub(super) fn schedule_pinned(&mut self, index: u32, work: f64) {
        let flow = &mut self.flows[index];
        let end = self.now + work / flow.bound;
        (flow.phase, flow.work_or_end) = (Phase::Pinned, end);
        self.schedule(index, end);
    }

    /// Runs a flow at its bound. It is on its links, but in no group and not yet part of their loads.
    #[inline(never)]
    pub(super) fn pin(&mut self, index: u32, work: f64) {
        let level = self.flows[index].top_level();
        for at in self.flows[index].uses.clone() {
            if let Some(id) = self.watched_link(at) {
                self.links[id].add_settled(self.uses[at].load, level);
                self.uses.push(&mut self.links[id].plain, at);
            }
        }
        self.schedule_pinned(index, work);
    }

    /// Takes a flow out of its loose group, to run at its bound.
    pub(super) fn pin_loose(&mut self, index: u32) {
        let (virtual_work, _) = self.leave_group(index);
        for at in self.flows[index].uses.clone() {
            if let Some(id) = self.watched_link(at) {
                self.links[id].remove_loose(1, self.uses[at].load);
            }
        }
        self.pin(index, virtual_work * self.flows[index].weight);
    }

    /// Makes a pinned flow a loose one of a group.
    pub(super) fn unpin(&mut self, index: u32, group: u32) {
        let (work, level) = (self.remaining(self.id(index)), self.flows[index].top_level());
        for at in self.flows[index].uses.clone() {
            if let Some(id) = self.watched_link(at) {
                self.links[id].settled_load -= self.uses[at].load * level;
                self.uses.unlink(&mut self.links[id].plain, at);
            }
        }
        self.release_into(index, group, work);
        self.drop_stale_dates();
    }

    /// Makes a flow a loose one of a group. It is on its links, but not part of their loads.
    #[inline(never)]
    pub(super) fn release_into(&mut self, index: u32, group: u32, work: f64) {
        if index as usize >= self.places.ends.len() {
            self.places.ends.resize(index as usize + 1, ABSENT);
            self.places.ceilings.resize(index as usize + 1, ABSENT);
        }
        self.loosen(group);
        self.mark(group);
        for at in self.flows[index].uses.clone() {
            if let Some(id) = self.watched_link(at) {
                self.links[id].add_loose(1, self.uses[at].load);
                self.mark(id);
            }
        }
        self.enter_group(index, group, work / self.flows[index].weight, self.lowest_ceiling(index).0);
    }

    /// The lowest level at which a flow meets a ceiling or its bound, and the link in the first case.
    pub(super) fn lowest_ceiling(&self, index: u32) -> (f64, Option<u32>) {
        let flow = &self.flows[index];
        // A use in a cell is on a watched link, which has no ceiling.
        let links = flow.uses.clone().filter_map(|at| self.link_outside_cell(at));
        links.fold((flow.top_level(), None), |lowest, id| {
            if self.links[id].ceiling < lowest.0 { (self.links[id].ceiling, Some(id)) } else { lowest }
        })
    }

    #[inline]
    fn link_outside_cell(&self, at: u32) -> Option<u32> {
        if let Place::Link(id) = self.uses[at].place() { Some(id) } else { None }
    }

    /// For a use that is in no cell.
    #[inline]
    fn watched_link(&self, at: u32) -> Option<u32> {
        self.link_outside_cell(at).filter(|&id| self.links[id].watched)
    }

    /// The group is loose, and `virtual_work` is the work left over the flow's weight.
    fn enter_group(&mut self, index: u32, id: u32, virtual_work: f64, ceiling: f64) {
        let (flow, group) = (&mut self.flows[index], &mut self.groups[id as usize]);
        (flow.phase, flow.group) = (Phase::Grouped, id);
        group.ends.set(index, group.clock + virtual_work, &mut self.places.ends);
        group.ceilings.set(index, ceiling, &mut self.places.ceilings);
        for at in flow.uses.clone() {
            if let Some(link) = self.watched_link(at) {
                self.enter_cell(at, id, link);
            }
        }
    }

    /// Takes a flow out of its group, which is loose. Returns its virtual work and its ceiling.
    pub(super) fn leave_group(&mut self, index: u32) -> (f64, f64) {
        for at in self.flows[index].uses.clone() {
            if let Place::Cell(cell) = self.uses[at].place() {
                self.leave_cell(at, cell);
            }
        }
        let id = self.flows[index].group;
        let group = &mut self.groups[id as usize];
        let virtual_work = (group.ends.remove(index, &mut self.places.ends) - group.clock).max(0.0);
        let ceiling = group.ceilings.remove(index, &mut self.places.ceilings);
        if group.is_empty() {
            (group.level, group.clock, group.loose) = (0.0, 0.0, false);
            if self.places.group_dates[id as usize] != ABSENT {
                self.group_dates.remove(id, &mut self.places.group_dates);
            }
        }
        (virtual_work, ceiling)
    }

    #[inline]
    pub(super) fn enter_cell(&mut self, at: u32, group: u32, link: u32) {
        let id = self.find_cell(group, link).unwrap_or_else(|| self.open_cell(group, link));
        let cell = &mut self.cells[id];
        cell.flows += 1;
        cell.demand.add(self.uses[at].load);
        self.links[link].recent_cell = id;
        self.uses[at].move_to(Place::Cell(id));
        self.uses.push(&mut cell.head, at);
    }

    #[inline]
    fn find_cell(&self, group: u32, link: u32) -> Option<u32> {
        let (of_link, of_group) = (&self.links[link].cells, &self.groups[group as usize].cells);
        let shorter = if of_link.len() < of_group.len() { of_link } else { of_group };
        let is_wanted = |&id: &u32| self.cells[id].group == group && self.cells[id].link == link;
        let recent = Some(self.links[link].recent_cell).filter(|id| !shorter.is_empty() && is_wanted(id));
        recent.or_else(|| shorter.iter().copied().find(is_wanted))
    }

    fn open_cell(&mut self, group: u32, link: u32) -> u32 {
        let (of_link, of_group) = (&mut self.links[link].cells, &mut self.groups[group as usize].cells);
        let (place_in_link, place_in_group) = (of_link.len() as u32, of_group.len() as u32);
        let id = self.cells.insert(Cell { group, link, head: NONE, place_in_group, place_in_link, ..Cell::default() });
        of_link.push(id);
        of_group.push(id);
        id
    }

    #[inline]
    pub(super) fn leave_cell(&mut self, at: u32, id: u32) {
        let cell = &mut self.cells[id];
        self.uses[at].move_to(Place::Link(cell.link));
        self.uses.unlink(&mut cell.head, at);
        cell.flows -= 1;
        cell.demand.value -= self.uses[at].load;
        if cell.flows == 0 {
            self.close_cell(id);
        } else if cell.demand.is_worn() {
            cell.demand = Sum::exact(self.uses.list(cell.head).map(|other| other.load).sum());
        }
    }

    fn close_cell(&mut self, id: u32) {
        let Cell { group, link, place_in_group, place_in_link, .. } = self.cells[id];
        let (of_link, of_group) = (&mut self.links[link].cells, &mut self.groups[group as usize].cells);
        self.cells[of_link[of_link.len() - 1]].place_in_link = place_in_link;
        self.cells[of_group[of_group.len() - 1]].place_in_group = place_in_group;
        of_link.swap_remove(place_in_link as usize);
        of_group.swap_remove(place_in_group as usize);
        self.cells[id].group = NONE;
        self.cells.free(id);
    }
}
