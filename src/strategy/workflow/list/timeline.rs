//! The cores and memory that a plan leaves free on one host over time.

use std::collections::BTreeMap;
use std::ops::Bound::{Excluded, Unbounded};

use super::gaps::{Gaps, end_of};
use crate::strategy::workflow::{Problem, Room};
use crate::workload::workflow::TaskId;

/// A few demands that stand for those of all tasks. Hosts index their gaps for each of them.
pub(super) struct Classes {
    rooms: Vec<Room>,
    /// By task: the class with the largest demand that is not above its own.
    of_task: Vec<u8>,
    /// Whether memory can keep a task from a free core anywhere.
    counts_memory: bool,
}

/// A task's needs.
#[derive(Clone, Copy)]
pub(super) struct Demand {
    room: Room,
    class: usize,
}

/// At most `most` of the values, evenly spread, with the least among them.
fn levels(values: impl Iterator<Item = f64>, most: usize) -> Vec<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_unstable_by(f64::total_cmp);
    values.dedup();
    values.iter().copied().step_by(values.len().div_ceil(most)).collect()
}

impl Classes {
    pub fn new(problem: &Problem) -> Self {
        let counts_memory = problem.machines().iter().any(|it| it.room.cores > 1 && it.room.memory.is_finite());
        let mut classes = Self { rooms: Vec::new(), of_task: Vec::new(), counts_memory };
        let demands: Vec<Room> = problem.workflow().ids().map(|task| classes.room(problem, task)).collect();
        let widths = levels(demands.iter().map(|room| room.cores as f64), 8);
        let sizes = levels(demands.iter().map(|room| room.memory), 32 / widths.len());
        let floor = |levels: &[f64], value: f64| levels[levels.partition_point(|&level| level <= value) - 1];
        for demand in demands {
            let room = Room { cores: floor(&widths, demand.cores as f64) as i64, memory: floor(&sizes, demand.memory) };
            let class = classes.rooms.iter().position(|&known| known == room).unwrap_or_else(|| {
                classes.rooms.push(room);
                classes.rooms.len() - 1
            });
            classes.of_task.push(class as u8);
        }
        classes
    }

    fn room(&self, problem: &Problem, task: TaskId) -> Room {
        let room = Room::of(problem.workflow().task(task));
        if self.counts_memory { room } else { Room { memory: 0.0, ..room } }
    }

    #[inline]
    pub fn demand(&self, problem: &Problem, task: TaskId) -> Demand {
        Demand { room: self.room(problem, task), class: self.of_task[task.index()].into() }
    }
}

#[derive(Clone)]
pub(super) enum Timeline {
    /// One task at a time.
    Single(Gaps),
    Shared(Box<Shared>),
}

#[derive(Clone)]
pub(super) struct Shared {
    /// What is free from each date until the next. Dates are not negative, so their bits sort as they do.
    free: BTreeMap<u64, Room>,
    /// By class: its demand, and when that fits.
    fits: Vec<(Room, Gaps)>,
}

impl Timeline {
    pub fn new(room: Room, classes: &Classes) -> Self {
        if room.cores == 1 {
            return Self::Single(Gaps::default());
        }
        let fits = classes.rooms.iter().map(|&class| (class, Gaps::default())).collect();
        Self::Shared(Box::new(Shared { free: BTreeMap::from([(0, room)]), fits }))
    }

    /// The first date from `from` on at which a demand that the host can hold fits for `length` seconds.
    #[inline]
    pub fn first_fit(&self, demand: Demand, from: f64, length: f64) -> f64 {
        match self {
            Self::Single(gaps) => gaps.first_fit(from, length),
            Self::Shared(shared) => shared.first_fit(demand, from, length),
        }
    }

    /// Books what [`first_fit`](Self::first_fit) has offered.
    pub fn occupy(&mut self, demand: Demand, start: f64, end: f64) {
        match self {
            Self::Single(gaps) => gaps.occupy(start, end.max(start.next_up())),
            Self::Shared(shared) => shared.change(-1, demand.room, start, end.max(start.next_up())),
        }
    }

    /// Undoes a booking.
    pub fn vacate(&mut self, demand: Demand, start: f64, end: f64) {
        match self {
            Self::Single(gaps) => gaps.vacate(start, end.max(start.next_up())),
            Self::Shared(shared) => shared.change(1, demand.room, start, end.max(start.next_up())),
        }
    }
}

impl Shared {
    fn first_fit(&self, demand: Demand, mut from: f64, length: f64) -> f64 {
        let (class, gaps) = &self.fits[demand.class];
        loop {
            let start = gaps.first_fit(from, length);
            if *class == demand.room {
                return start;
            }
            let during = self.free.range(self.step_at(start).0..end_of(start, length).to_bits());
            let Some((&tight, _)) = during.rev().find(|(_, free)| !free.holds(demand.room)) else { return start };
            let roomy = self.free.range((Excluded(tight), Unbounded)).find(|(_, free)| free.holds(demand.room));
            from = f64::from_bits(*roomy.expect("the host is empty in the end").0);
        }
    }

    fn step_at(&self, date: f64) -> (u64, Room) {
        let (&since, &free) = self.free.range(..=date.to_bits()).next_back().expect("there is a step at date 0");
        (since, free)
    }

    fn change(&mut self, times: i8, room: Room, start: f64, end: f64) {
        for date in [start, end] {
            self.free.insert(date.to_bits(), self.step_at(date).1);
        }
        let mut until = end;
        for (&since, free) in self.free.range_mut(start.to_bits()..end.to_bits()).rev() {
            let (since, before) = (f64::from_bits(since), *free);
            free.add(times, room);
            for (class, gaps) in &mut self.fits {
                match (before.holds(*class), free.holds(*class)) {
                    (true, false) => gaps.occupy(since, until),
                    (false, true) => gaps.vacate(since, until),
                    _ => {}
                }
            }
            until = since;
        }
        for date in [start, end].into_iter().filter(|&date| date > 0.0) {
            if self.step_at(date.next_down()).1 == self.free[&date.to_bits()] {
                self.free.remove(&date.to_bits());
            }
        }
    }
}
