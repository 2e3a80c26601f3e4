//! `fcfs` and `easy-backfill`, for tasks that need several cores at once.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::lanes::{Lanes, Place};
use super::{Decision, Decisions, Event, Needs, Strategy, TaskId, View};
use crate::diagnostic::Diagnostic;

/// One queue at the dispatcher, whose oldest task starts as soon as enough cores are idle.
#[derive(Default)]
pub struct Batch {
    /// Whether later tasks may pass it if, by the times that were asked for, they do not delay it.
    backfills: bool,
    queue: Lanes,
    idle: IdleServers,
    /// The cores of the running tasks, by the bits of the date up to which they were asked for.
    returns: BTreeMap<(u64, TaskId), u32>,
    return_dates: FxHashMap<TaskId, u64>,
    least_speed: f64,
    is_timer_set: bool,
}

impl Batch {
    pub fn new(backfills: bool) -> Self {
        Self { backfills, ..Self::default() }
    }

    fn schedule(&mut self, view: &View, decisions: &mut Decisions) {
        while self.idle.count > 0 {
            let Some(oldest) = self.queue.oldest() else { return };
            if oldest.cores > self.idle.count {
                if self.backfills {
                    self.backfill(oldest.cores, view, decisions);
                }
                return;
            }
            self.start(oldest, view, decisions);
        }
    }

    /// Starts the tasks that end before the oldest can start, or take only cores that it will not need.
    fn backfill(&mut self, needed: u32, view: &View, decisions: &mut Decisions) {
        let (date, mut spare) = self.reservation(needed, view.now());
        let window = date - view.now();
        while let Some(place) =
            self.queue.oldest_within(self.idle.count, |cores| if cores <= spare { f64::INFINITY } else { window })
        {
            if view.task(place.task).requested_flops / self.least_speed > window {
                spare = spare.saturating_sub(place.cores);
            }
            self.start(place, view, decisions);
        }
    }

    /// The date by which `needed` cores should be idle, and how many more will be.
    fn reservation(&self, needed: u32, now: f64) -> (f64, u32) {
        let (mut idle, mut date) = (self.idle.count, now);
        for (&(bits, _), &cores) in &self.returns {
            if idle >= needed && f64::from_bits(bits) > date {
                break;
            }
            (idle, date) = (idle + cores, date.max(f64::from_bits(bits)));
        }
        // Cores that are off, or that another dispatcher holds, have no date to wait for.
        idle.checked_sub(needed).map_or((f64::INFINITY, 0), |spare| (date, spare))
    }

    fn start(&mut self, place: Place, view: &View, decisions: &mut Decisions) {
        let Place { task, cores, .. } = place;
        self.queue.remove(place);
        let servers: Vec<_> = (0..cores).map(|_| self.idle.take_fastest()).collect();
        if self.backfills {
            let date = view.now() + view.task(task).requested_flops / view.speed(servers[servers.len() - 1]);
            self.returns.insert((date.to_bits(), task), cores);
            self.return_dates.insert(task, date.to_bits());
        }
        decisions.push(Decision::Gang { task, servers });
    }

    fn forget(&mut self, task: TaskId) {
        if let Some(bits) = self.return_dates.remove(&task) {
            self.returns.remove(&(bits, task));
        }
    }
}

impl Strategy for Batch {
    fn needs(&self) -> Needs {
        Needs { changes: true, finishes: self.backfills, gangs: true, ..Needs::default() }
    }

    fn begin(&mut self, view: &View) -> Result<(), Diagnostic> {
        (self.idle, self.least_speed) = (IdleServers::new(view), view.least_speed());
        Ok(())
    }

    fn on(&mut self, event: Event, view: &View, decisions: &mut Decisions) {
        match event {
            Event::Ready(id) => {
                let task = view.task(id);
                self.forget(id);
                self.queue.push(id, task.cores, task.requested_flops / self.least_speed);
                if !self.is_timer_set {
                    self.schedule(view, decisions);
                }
            }
            Event::Changed(server) => {
                self.idle.set(server, view.length(server) == 0);
                // Waiting for the timer lets all the cores that come free at this date be counted together.
                if view.length(server) == 0 && !std::mem::replace(&mut self.is_timer_set, true) {
                    decisions.push(Decision::Wake { tag: 0, date: view.now() });
                }
            }
            Event::Finished { task, .. } => self.forget(task),
            Event::Timer(_) => {
                self.is_timer_set = false;
                self.schedule(view, decisions);
            }
            _ => {}
        }
    }
}

/// The idle servers, as a bit for each in order of falling speed.
#[derive(Default)]
struct IdleServers {
    first_server: usize,
    by_speed: Vec<usize>,
    ranks: Vec<usize>,
    words: Vec<u64>,
    /// No word before this one has a bit set.
    first_word: usize,
    count: u32,
}

impl IdleServers {
    fn new(view: &View) -> Self {
        let (first_server, mut by_speed) = (view.servers().start, view.servers().collect::<Vec<_>>());
        by_speed.sort_by(|&a, &b| view.speed(b).total_cmp(&view.speed(a)));
        let mut ranks = vec![0; by_speed.len()];
        by_speed.iter().enumerate().for_each(|(rank, server)| ranks[server - first_server] = rank);
        let mut idle =
            Self { first_server, words: vec![0; ranks.len().div_ceil(64)], by_speed, ranks, ..Self::default() };
        view.servers().for_each(|server| idle.set(server, view.length(server) == 0));
        idle
    }

    fn set(&mut self, server: usize, is_idle: bool) {
        let rank = self.ranks[server - self.first_server];
        let (word, bit) = (&mut self.words[rank / 64], 1 << (rank % 64));
        self.count = self.count + u32::from(is_idle) - u32::from(*word & bit != 0);
        if is_idle {
            *word |= bit;
            self.first_word = self.first_word.min(rank / 64);
        } else {
            *word &= !bit;
        }
    }

    /// There must be one.
    fn take_fastest(&mut self) -> usize {
        while self.words[self.first_word] == 0 {
            self.first_word += 1;
        }
        let server = self.by_speed[64 * self.first_word + self.words[self.first_word].trailing_zeros() as usize];
        self.set(server, false);
        server
    }
}
