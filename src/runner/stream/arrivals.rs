//! The jobs of all sources in order of date. Nothing that a strategy does can change them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use rand::RngExt;

use super::layout::{Feed, Layout};
use crate::random::{Distribution, Purpose, Random, Seed};
use crate::strategy::stream::Task;
use crate::workload::stream::{LoggedJob, Pace};

pub struct Arrivals<'a> {
    /// The bits of each source's next date, which order as the dates do, and its index.
    due: BinaryHeap<Reverse<(u64, usize)>>,
    generators: Vec<Generator<'a>>,
}

/// The draws of one source.
struct Generator<'a> {
    feed: &'a Feed,
    gaps: Distribution,
    /// The place in its log of the next job.
    position: usize,
    migratable: f64,
    noise: Option<Distribution>,
    work: Random,
    pins: Random,
    errors: Random,
}

/// A job whose tasks have yet to be drawn.
pub struct Arrival {
    pub feed: usize,
    pub tasks: u64,
    /// What they have in common.
    template: Task,
    logged: Option<LoggedJob>,
    /// The factor by which narrowing lengthens them.
    lengthening: f64,
}

impl Arrival {
    /// Whether it is one task on one core.
    pub fn is_single(&self) -> bool {
        self.tasks == 1 && self.template.cores == 1
    }
}

impl<'a> Arrivals<'a> {
    /// `pinned` gives, by source, the share of jobs that its strategy never moves.
    pub fn new(layout: &'a Layout, seed: Seed, pinned: impl Fn(usize) -> f64) -> Self {
        let generators = layout.feeds.iter().enumerate().map(|(index, feed)| Generator {
            feed,
            gaps: match feed.source.pace {
                Some(Pace::Gaps(gaps)) => gaps,
                _ => Distribution::Exponential { mean: 1.0 / feed.rate },
            },
            position: 0,
            migratable: feed.source.migratable * (1.0 - pinned(index)),
            noise: layout.noise,
            work: seed.stream(Purpose::Workload, 2 * index as u32),
            pins: seed.stream(Purpose::Workload, 2 * index as u32 + 1),
            errors: seed.stream(Purpose::Noise, index as u32),
        });
        let mut generators: Vec<_> = generators.collect();
        let firsts = generators.iter_mut().enumerate();
        let due =
            firsts.filter_map(|(index, source)| Some(Reverse((source.date_after(0.0)?.to_bits(), index)))).collect();
        Self { due, generators }
    }

    #[inline]
    pub fn next_date(&self) -> Option<f64> {
        self.due.peek().map(|Reverse((bits, _))| f64::from_bits(*bits))
    }

    /// The job of [`next_date`](Self::next_date).
    #[inline]
    pub fn take(&mut self) -> Option<Arrival> {
        let mut first = self.due.peek_mut()?;
        let Reverse((bits, index)) = *first;
        let generator = &mut self.generators[index];
        let arrival = generator.job(index, f64::from_bits(bits));
        match generator.date_after(f64::from_bits(bits)) {
            Some(date) => first.0.0 = date.to_bits(),
            None => drop(PeekMut::pop(first)),
        }
        Some(arrival)
    }

    /// One more task of a job, and its true size.
    #[inline]
    pub fn task(&mut self, arrival: &Arrival) -> (Task, f64) {
        let Generator { feed, work, errors, noise, .. } = &mut self.generators[arrival.feed];
        let (flops, requested) = match (&feed.source.flops, arrival.logged) {
            (Some(flops), _) => {
                let drawn = flops.sample(work);
                (drawn, drawn)
            }
            (None, Some(job)) => (job.seconds * feed.reference_speed, job.requested_seconds * feed.reference_speed),
            (None, None) => (0.0, 0.0),
        };
        let (flops, requested_flops) = (flops * arrival.lengthening, requested * arrival.lengthening);
        let bytes = feed.source.bytes.as_ref().map_or(0.0, |bytes| bytes.sample(work));
        let actual = noise.as_ref().map_or(flops, |noise| flops * noise.sample(errors));
        (Task { flops, requested_flops, bytes, ..arrival.template }, actual)
    }

    /// Lets no more jobs come.
    pub fn close(&mut self) {
        self.due.clear();
    }

    /// Whether chance has decided which jobs are pinned.
    pub fn has_drawn_pins(&self) -> bool {
        self.generators.iter().any(|generator| generator.pins.get_word_pos() > 0)
    }
}

impl Generator<'_> {
    #[inline]
    fn date_after(&mut self, previous: f64) -> Option<f64> {
        let Some(log) = &self.feed.source.log else { return Some(previous + self.gaps.sample(&mut self.work)) };
        let (first, job) = (log.jobs()[0], log.jobs().get(self.position)?);
        Some(first.date + (job.date - first.date) * self.feed.stretch)
    }

    #[inline]
    fn job(&mut self, feed: usize, date: f64) -> Arrival {
        let source = &self.feed.source;
        let logged = source.sizing_log().map(|log| log.jobs()[self.position]);
        self.position += 1;
        let mut count =
            |count: &Option<Distribution>| count.as_ref().map_or(1, |count| count.sample(&mut self.work) as u32);
        let (copies, wanted) = (count(&source.tasks), logged.map_or_else(|| count(&source.cores), |job| job.cores));
        let cores = source.narrowed(wanted);
        let lengthening = if cores == wanted { 1.0 } else { f64::from(wanted) / f64::from(cores) };
        let (pieces, cores) = if source.rigid { (1, cores) } else { (cores, 1) };
        let migratable =
            self.migratable == 1.0 || (self.migratable > 0.0 && self.pins.random::<f64>() < self.migratable);
        let template = Task { arrival: date, cores, migratable, ..Task::default() };
        Arrival { feed, tasks: u64::from(copies) * u64::from(pieces), template, logged, lengthening }
    }
}
