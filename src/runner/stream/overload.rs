//! Telling when queues grow without bound: from theory where it speaks, and otherwise from the run.

use super::dispatcher::Dispatcher;
use super::layout::Layout;
use super::simulation::Simulation;
use crate::diagnostic::{Diagnostic, Error};
use crate::platform::Target;
use crate::strategy::stream::View;
use crate::units::{grouped, significant};

/// The most unfinished tasks that a run holds, beyond one per server.
pub const MAX_BACKLOG: u64 = 3_000_000;
/// The same, where the run is known to be overloaded and has no more to show.
const OVERLOADED_BACKLOG: u64 = 200_000;
/// The run is cut into this many stretches of equally many jobs.
const STRETCHES: usize = 32;
/// Student's t of the growth per stretch, above which chance is ruled out (below 1 in 10,000 for a queue without drift).
const SIGNIFICANT: f64 = 4.5;
/// Queues that fill from empty grow steadily too, for about this many running times.
const FILLING: f64 = 100.0;
/// Arrivals go on for the measured jobs to end, but for no more than the run's own jobs, or else these.
const LEAST_EXTRA_JOBS: u64 = 100_000;

/// Why a system has no steady state.
#[derive(Clone, Debug)]
pub enum Overload {
    /// All servers together have too much to do.
    System,
    /// Those of one source have this load.
    Cluster(usize, f64),
    /// The busiest server of one dispatcher has.
    Server(usize, f64),
    /// The number of unfinished tasks rose steadily.
    Growth,
}

/// The number of unfinished tasks over the run.
pub struct Backlog {
    samples: Vec<f64>,
    next_sample: u64,
    total_jobs: u64,
    /// Whether it rose for much of the run, though not as in an overloaded system.
    pub is_unsettled: bool,
}

impl Backlog {
    pub fn new(layout: &Layout) -> Self {
        Self { samples: Vec::new(), next_sample: 0, total_jobs: layout.warmup + layout.jobs, is_unsettled: false }
    }

    /// The mean and the deviation of the growth per stretch, between two samples.
    fn growth(&self, first: usize, last: usize) -> (f64, f64) {
        let (samples, count) = (&self.samples[first..=last], (last - first) as f64);
        let mean = (self.samples[last] - self.samples[first]) / count;
        let squares: f64 = samples.windows(2).map(|pair| (pair[1] - pair[0] - mean).powi(2)).sum();
        (mean, (squares / (count - 1.0)).sqrt())
    }

    /// Whether it rose significantly after the first stretch, which also fills the servers.
    fn rises(&self) -> bool {
        let (mean, deviation) = self.growth(1, STRETCHES);
        mean * ((STRETCHES - 1) as f64).sqrt() > SIGNIFICANT * deviation
    }

    /// Whether it gained about as much late as early, as an overloaded queue does. One that only nears a high level
    /// grows as the root of time or slower, and so gains at most 0.57 times as much in the later of these halves.
    ///
    /// Where chance leaves both open, its size decides: such a queue stays near the root of twice the tasks that it got.
    fn is_linear(&self, servers: f64, tasks: f64) -> bool {
        const HALF: usize = STRETCHES / 2 - 1;
        let ((early, _), (late, deviation)) = (self.growth(2, 2 + HALF), self.growth(2 + HALF, STRETCHES));
        let chance = 2.0 * deviation * (2.0 / HALF as f64).sqrt();
        let is_large = self.samples[STRETCHES] / servers > 1.5 * (2.0 * tasks / servers).sqrt();
        let keeps_pace = late - chance >= 0.6 * early || (is_large && late + chance >= 0.75 * early);
        keeps_pace && early + chance >= 0.5 * late
    }
}

impl Simulation<'_> {
    /// A log ends, so its means are exact whatever its load. Profiles may raise speeds, so theory is silent there.
    pub fn predicted_overload(&self) -> Option<Overload> {
        let layout = self.layout;
        let has_speed_profiles =
            layout.platform.bindings().iter().any(|binding| matches!(binding.target, Target::Speed(_)));
        if layout.is_finite || has_speed_profiles || layout.feeds.iter().any(|feed| feed.source.log.is_some()) {
            return None;
        }
        // At a load of exactly 1, only a clockwork keeps up.
        let too_much = |load: &f64| *load > if layout.has_random_jobs() { 1.0 - 1e-9 } else { 1.0 + 1e-9 };
        let system = too_much(&layout.total_load()).then_some(Overload::System);
        if system.is_some() || self.dispatchers.iter().any(|dispatcher| dispatcher.needs.migrates) {
            return system;
        }
        let clusters = layout.feeds.iter().enumerate().find_map(|(index, feed)| {
            let is_confined = self.dispatchers.iter().all(|dispatcher| dispatcher.needs.co_allocation.is_none());
            is_confined.then(|| layout.load(&feed.servers)).filter(too_much).map(|load| Overload::Cluster(index, load))
        });
        let mut peaks = self.dispatchers.iter().enumerate();
        clusters.or_else(|| {
            peaks
                .find_map(|(index, own)| self.peak_load(own).filter(too_much).map(|load| Overload::Server(index, load)))
        })
    }

    /// Strategies reckon with one law of sizes, which noise or a second source would upset.
    fn peak_load(&self, dispatcher: &Dispatcher) -> Option<f64> {
        let is_plain = dispatcher.feeds.len() == 1 && self.layout.noise.is_none() && !self.has_profiles;
        dispatcher.strategy.peak_load(&View { state: &self.state, scope: &dispatcher.scope }).filter(|_| is_plain)
    }

    /// Whether theory has the last word: nothing but the dispatch policy decides the load of each server.
    fn is_known_stable(&self) -> bool {
        let servers: usize = self.dispatchers.iter().map(|dispatcher| dispatcher.scope.servers.len()).sum();
        servers == self.state.servers.len()
            && self.state.servers.iter().all(|server| !server.is_down)
            && self.layout.feeds.iter().all(|feed| feed.host.is_none() && feed.source.log.is_none())
            && self.dispatchers.iter().all(|dispatcher| self.peak_load(dispatcher).is_some())
    }

    /// Whether a job of so many tasks is let in. If not, no other comes after it.
    #[inline]
    pub fn admits(&mut self, tasks: u64) -> Result<bool, Error> {
        let unfinished = self.records.len() as u64;
        if self.statistics.arrived < self.backlog.next_sample && unfinished + tasks <= OVERLOADED_BACKLOG {
            return Ok(true);
        }
        self.review(unfinished, tasks)
    }

    fn review(&mut self, unfinished: u64, tasks: u64) -> Result<bool, Error> {
        let (arrived, total) = (self.statistics.arrived, self.backlog.total_jobs);
        while arrived >= self.backlog.next_sample && self.backlog.samples.len() <= STRETCHES {
            self.sample(unfinished);
        }
        let beyond_servers = (unfinished + tasks).saturating_sub(self.state.servers.len() as u64);
        if beyond_servers > MAX_BACKLOG && self.overload.is_none() {
            if self.layout.is_finite || self.is_known_stable() || tasks > MAX_BACKLOG {
                let error = Diagnostic::error(format!("more than {} tasks would wait at once", grouped(MAX_BACKLOG)));
                return Err(error.help("lower the load, or the tasks of a job").into());
            }
            self.overload = Some(Overload::Growth);
        }
        let is_over = match self.overload {
            Some(_) => {
                arrived >= total || (beyond_servers > OVERLOADED_BACKLOG && (arrived > 0 || tasks > MAX_BACKLOG))
            }
            None => !self.layout.is_finite && arrived >= total + total.max(LEAST_EXTRA_JOBS),
        };
        if is_over {
            self.arrivals.close();
            self.statistics.expect_no_more();
        }
        Ok(!is_over)
    }

    fn sample(&mut self, unfinished: u64) {
        self.backlog.samples.push(unfinished as f64);
        let (taken, total) = (self.backlog.samples.len(), self.backlog.total_jobs);
        self.backlog.next_sample = (total * taken.min(STRETCHES) as u64).div_ceil(STRETCHES as u64);
        if taken <= STRETCHES || self.layout.is_finite || self.overload.is_some() || !self.backlog.rises() {
            return;
        }
        let longest = self.layout.feeds.iter().map(|feed| feed.running_time()).fold(0.0, f64::max);
        let tasks = total as f64 * self.layout.feeds.iter().map(|feed| feed.tasks).fold(1.0, f64::max);
        let is_linear = self.backlog.is_linear(self.state.servers.len() as f64, tasks);
        if is_linear && self.state.now > FILLING * longest && !self.is_known_stable() {
            self.overload = Some(Overload::Growth);
        } else {
            self.backlog.is_unsettled = true;
        }
    }

    /// Names the overload, and what would end it.
    pub fn overload_warning(&self) -> Option<Diagnostic> {
        let load = significant(self.layout.total_load());
        let (message, help) = match *self.overload.as_ref()? {
            Overload::System => {
                (format!("the system is overloaded: its load is {load}"), "lower the rate, or add servers")
            }
            Overload::Cluster(feed, load) => (
                format!("{} is overloaded: its load is {}", self.layout.feeds[feed].name(feed), significant(load)),
                "lower its rate, or let other clusters help with `+ migration` or `+ co-allocation`",
            ),
            Overload::Server(dispatcher, peak) => (
                format!(
                    "`{}` overloads a server: it gives it a load of {}, where the system's is {load}",
                    self.dispatchers[dispatcher].name,
                    significant(peak)
                ),
                "try a strategy that looks at the queues, such as `shortest-queue`",
            ),
            Overload::Growth => (
                format!(
                    "under `{}` the system is overloaded at a load of {load}: its queues grew all through the run",
                    self.strategy_name()
                ),
                "failures, transfers, lost work or uneven dispatch take the rest of its capacity; `--explain` tells more",
            ),
        };
        Some(Diagnostic::warning(message).help(help))
    }
}
