//! The tasks that have no slave yet: by bytes per flop, and then by size.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use crate::strategy::bag::steady::{Grade, Weights, grade_number, intensity};
use crate::strategy::bag::{Slave, TaskId, sort_key};
use crate::workload::bag::{Task, Tasks};

/// Four shelves to each doubling of the bytes per flop.
const SHELF_BITS: u32 = 2;

/// The size, then the first task of a run of equal ones. Of equal sizes, the first in the bag sorts last.
type Key = (u64, Reverse<TaskId>);

/// The tasks of one grade.
#[derive(Default)]
struct Shelf {
    /// With the end of each run.
    runs: BTreeMap<Key, TaskId>,
    count: u32,
    flops: f64,
    volume: f64,
}

/// A run of equal tasks that is still in the pool.
#[derive(Clone, Copy)]
pub(super) struct Find {
    shelf: usize,
    pub size: f64,
    pub first: TaskId,
    pub count: u32,
}

#[derive(Default)]
pub(super) struct Pool {
    /// By grade number.
    shelves: Vec<Shelf>,
    /// Those that were ever used, in order.
    used: Vec<usize>,
    count: u32,
    total_size: f64,
    pub weights: Weights,
    /// The size of a task is its seconds on a slave of the mean speed and bandwidth.
    per_flop: f64,
    per_byte: f64,
}

impl Pool {
    pub fn new(slaves: &[Slave], weights: Weights) -> Self {
        let inverse_mean = |figure: fn(&Slave) -> f64| slaves.len() as f64 / slaves.iter().map(figure).sum::<f64>();
        Self {
            shelves: std::iter::repeat_with(Shelf::default).take(256 << SHELF_BITS).collect(),
            per_flop: inverse_mean(|slave| slave.speed),
            per_byte: inverse_mean(|slave| 1.0 / slave.input.per_byte),
            weights,
            ..Self::default()
        }
    }

    pub fn count(&self) -> u32 {
        self.count
    }

    pub fn total_size(&self) -> f64 {
        self.total_size
    }

    pub fn size(&self, flops: f64, volume: f64) -> f64 {
        flops * self.per_flop + volume * self.per_byte
    }

    pub fn add(&mut self, added: Range<TaskId>, tasks: &Tasks) {
        let weights = self.weights;
        let shelf_of = |task: &Task| grade_number(intensity(task.flops, weights.volume(task)), SHELF_BITS);
        let key = |run: &Range<TaskId>, task: &Task| {
            (sort_key(self.size(task.flops, weights.volume(task))), Reverse(run.start))
        };
        let mut entries: Vec<_> =
            tasks.runs(added.clone()).map(|(run, task)| (shelf_of(&task), key(&run, &task), run.end)).collect();
        for (run, task) in tasks.runs(added) {
            self.account(shelf_of(&task), &task, run.len() as i64);
        }
        // A tree is built much faster from sorted entries than it is grown.
        entries.sort_unstable();
        for entries in entries.chunk_by(|a, b| a.0 == b.0) {
            let (number, runs) = (entries[0].0, entries.iter().map(|&(_, key, end)| (key, end)));
            if let Err(place) = self.used.binary_search(&number) {
                self.used.insert(place, number);
            }
            match &mut self.shelves[number].runs {
                empty if empty.is_empty() && entries.len() > 1 => *empty = runs.collect(),
                shelved => shelved.extend(runs),
            }
        }
    }

    fn account(&mut self, shelf: usize, task: &Task, change: i64) {
        self.total_size += change as f64 * self.size(task.flops, self.weights.volume(task));
        let shelf = &mut self.shelves[shelf];
        (self.count, shelf.count) = ((i64::from(self.count) + change) as u32, (i64::from(shelf.count) + change) as u32);
        let is_stocked = f64::from(shelf.count.min(1));
        shelf.flops = (shelf.flops + change as f64 * task.flops).max(0.0) * is_stocked;
        shelf.volume = (shelf.volume + change as f64 * self.weights.volume(task)).max(0.0) * is_stocked;
    }

    /// The shelves that hold tasks, by rising bytes per flop: the number, the count and the totals of each.
    pub fn stock(&self) -> impl Iterator<Item = (usize, u32, Grade)> + '_ {
        self.used.iter().filter(|&&number| self.shelves[number].count > 0).map(|&number| {
            let Shelf { count, flops, volume, .. } = self.shelves[number];
            (number, count, Grade { flops, volume, range: [intensity(flops, volume); 2] })
        })
    }

    /// The largest on a shelf whose size is at most `limit`.
    pub fn largest_within(&self, shelf: usize, limit: f64) -> Option<Find> {
        let runs = &self.shelves[shelf].runs;
        let limit = (sort_key(limit.max(0.0)), Reverse(0));
        let largest = runs.last_key_value().filter(|(key, _)| **key <= limit);
        largest.or_else(|| runs.range(..=limit).next_back()).map(|run| Self::find(shelf, run))
    }

    pub fn smallest_on(&self, shelf: usize) -> Option<Find> {
        self.shelves[shelf].runs.first_key_value().map(|run| Self::find(shelf, run))
    }

    pub fn largest(&self) -> Option<Find> {
        let largest = self.used.iter().filter_map(|&shelf| self.largest_within(shelf, f64::INFINITY));
        largest.max_by_key(|find| (sort_key(find.size), Reverse(find.first)))
    }

    pub fn smallest(&self) -> Option<Find> {
        self.used.iter().filter_map(|&shelf| self.smallest_on(shelf)).min_by_key(|find| sort_key(find.size))
    }

    fn find(shelf: usize, (&(size, Reverse(first)), &end): (&Key, &TaskId)) -> Find {
        Find { shelf, size: f64::from_bits(size), first, count: end - first }
    }

    /// Takes out the first `count` of what was found, each of which is `task`.
    pub fn take(&mut self, find: Find, count: u32, task: &Task) -> Range<TaskId> {
        let runs = &mut self.shelves[find.shelf].runs;
        runs.remove(&(sort_key(find.size), Reverse(find.first)));
        if count < find.count {
            runs.insert((sort_key(find.size), Reverse(find.first + count)), find.first + find.count);
        }
        self.account(find.shelf, task, -i64::from(count));
        find.first..find.first + count
    }
}
