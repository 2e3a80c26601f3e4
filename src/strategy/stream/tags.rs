//! `tags`: every task tries the first server, and starts again on the next whenever it reaches a cutoff.

use super::sita::describe_cutoffs;
use super::sizes::{Moments, Sizes};
use super::{Decision, Decisions, Event, Needs, SizeLaw, Strategy, View};
use crate::diagnostic::Diagnostic;
use crate::spec::Arguments;
use crate::units::{Dimension, counted};

/// Tuning takes time cubic in the servers, and the first of so many is overloaded by any load worth asking about.
const MAX_TUNED_SERVERS: usize = 32;

/// What cutoffs are tuned for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Goal {
    Slowdown,
    Waiting,
    Fairness,
}

pub struct Tags {
    cutoffs: Vec<f64>,
    /// `None` where the cutoffs are given.
    goal: Option<Goal>,
    peak_load: f64,
}

impl Tags {
    pub fn new(arguments: &Arguments) -> Result<Self, Diagnostic> {
        let goals = [("slowdown", Goal::Slowdown), ("waiting", Goal::Waiting), ("fairness", Goal::Fairness)];
        let (cutoffs, goal) = match (arguments.get("cutoffs"), arguments.get("tune")) {
            (Some(_), Some(_)) => {
                return Err(Diagnostic::error("`tags` takes `cutoffs` or `tune`, not both").help("keep one of them"));
            }
            (Some(_), None) => (arguments.list("cutoffs", |text| Dimension::Work.parse(text))?, None),
            (None, Some(_)) => (Vec::new(), Some(arguments.choice("tune", &goals)?)),
            (None, None) => (Vec::new(), Some(Goal::Waiting)),
        };
        if !cutoffs.is_sorted_by(|a, b| a < b) || cutoffs.first() == Some(&0.0) {
            return Err(
                Diagnostic::error("the cutoffs of `tags` must be above 0, and rise").help("list the least first")
            );
        }
        Ok(Self { cutoffs, goal, peak_load: 0.0 })
    }

    fn check(&self, view: &View) -> Result<(), Diagnostic> {
        let servers = view.servers().len();
        match (self.goal, &view.scope.sizes) {
            (None, _) if self.cutoffs.len() + 1 != servers => Err(Diagnostic::error(format!(
                "`tags` on {} needs {}, not {}",
                counted(servers, "server"),
                counted(servers - 1, "cutoff"),
                self.cutoffs.len()
            ))
            .help("give one for each server but the last, or have them worked out with `tune=waiting`")),
            (Some(_), _) if servers > MAX_TUNED_SERVERS => {
                Err(Diagnostic::error(format!("`tags` tunes its cutoffs for at most {MAX_TUNED_SERVERS} servers"))
                    .help("give `cutoffs`, or fewer servers with `--hosts`"))
            }
            (Some(Goal::Slowdown | Goal::Fairness), SizeLaw::Drawn(sizes)) if sizes.crowds_zero() => {
                Err(Diagnostic::error("sizes come so close to 0 that the mean slowdown is infinite under any cutoffs")
                    .help("use `tags(tune=waiting)`"))
            }
            _ => Ok(()),
        }
    }
}

impl Strategy for Tags {
    fn needs(&self) -> Needs {
        Needs { limits: true, ..Needs::default() }
    }

    fn begin(&mut self, view: &View) -> Result<(), Diagnostic> {
        self.check(view)?;
        let sizes = Sizes::new(&view.scope.sizes);
        let model = Model { sizes, rate: view.scope.tasks_per_second, speeds: view.speeds().collect() };
        if let Some(goal) = self.goal {
            self.cutoffs = model.tune(goal);
        }
        self.peak_load = model.stages(&self.cutoffs).map(|stage| stage.load).fold(0.0, f64::max);
        Ok(())
    }

    fn on(&mut self, event: Event, view: &View, decisions: &mut Decisions) {
        if let Event::Ready(task) = event {
            let stage = view.task(task).cuts as usize;
            let limit = self.cutoffs.get(stage).copied().unwrap_or(f64::INFINITY);
            decisions.push(Decision::Assign { task, server: view.servers().start + stage, limit });
        }
    }

    fn peak_load(&self, _: &View) -> Option<f64> {
        Some(self.peak_load)
    }

    fn note(&self) -> Option<String> {
        self.goal.and_then(|_| describe_cutoffs(&self.cutoffs))
    }
}

/// Each server as an M/G/1 queue (Harchol-Balter, 2002), which is exact for the first only.
struct Model {
    sizes: Sizes,
    rate: f64,
    speeds: Vec<f64>,
}

/// One server of the model.
struct Stage {
    load: f64,
    /// The mean time in its queue.
    wait: f64,
    /// The time that a task loses on it by reaching the cutoff.
    lost: f64,
    speed: f64,
    /// Of the tasks that complete on it.
    class: Moments,
}

impl Model {
    fn stage(&self, speed: f64, from: f64, to: f64) -> Stage {
        let to = to.min(self.sizes.most());
        let through = self.sizes.up_to(to);
        let (class, cut) = (through.plus(-1.0, self.sizes.up_to(from)), self.sizes.all().chance - through.chance);
        let load = self.rate * (class.mean + cut * to) / speed;
        // Pollaczek and Khinchine.
        let wait = self.rate * (class.square + cut * to * to) / (speed * speed) / (2.0 * (1.0 - load));
        Stage { load, wait: if load < 1.0 { wait } else { f64::INFINITY }, lost: to / speed, speed, class }
    }

    fn stages(&self, cutoffs: &[f64]) -> impl Iterator<Item = Stage> {
        let bounds = [-1.0].iter().chain(cutoffs).zip(cutoffs.iter().chain(&[f64::INFINITY]));
        self.speeds.iter().zip(bounds).map(|(&speed, (&from, &to))| self.stage(speed, from, to))
    }

    /// Less is better. It is infinite or NaN where a server is overloaded.
    fn cost(&self, goal: Goal, cutoffs: &[f64]) -> f64 {
        let (mut delay, mut waiting, mut slowdowns) = (0.0, 0.0, Vec::with_capacity(self.speeds.len()));
        for Stage { wait, lost, speed, class, .. } in self.stages(cutoffs) {
            delay += wait;
            waiting += class.chance * delay;
            slowdowns.push((class.chance, class.inverse * speed * delay));
            delay += lost;
        }
        let slowdown: f64 = slowdowns.iter().map(|(_, sum)| sum).sum();
        match goal {
            Goal::Waiting => waiting,
            Goal::Slowdown => slowdown,
            Goal::Fairness => slowdowns.iter().map(|(chance, sum)| libm::log(sum / chance / slowdown).powi(2)).sum(),
        }
    }

    /// A compass search from the cutoffs that are farthest from overload.
    fn tune(&self, goal: Goal) -> Vec<f64> {
        const MAX_ROUNDS: usize = 2000;
        let mut cutoffs = self.balanced();
        let (mut best, mut step) = (self.cost(goal, &cutoffs), 0.5);
        for _ in 0..MAX_ROUNDS {
            let before = best;
            for (index, factor) in
                (0..cutoffs.len()).flat_map(|index| [(index, 1.0 + step), (index, 1.0 / (1.0 + step))])
            {
                let mut trial = cutoffs.clone();
                trial[index] *= factor;
                let cost = self.cost(goal, &trial);
                if cost < best && trial.is_sorted() {
                    (best, cutoffs) = (cost, trial);
                }
            }
            step /= if best < before { 1.0 } else { 2.0 };
            if step < 1e-6 {
                break;
            }
        }
        cutoffs
    }

    /// The cutoffs under which the busiest server has the least load.
    fn balanced(&self) -> Vec<f64> {
        let filled_to = |load: f64| {
            let cutoffs = self.speeds[..self.speeds.len() - 1].iter().scan(-1.0, |from: &mut f64, &speed| {
                let too_much = |to| self.stage(speed, *from, to).load > load;
                let most = self.sizes.most();
                *from = if too_much(most) { bisect(from.max(0.0), most, too_much).0 } else { most };
                Some(*from)
            });
            cutoffs.collect::<Vec<_>>()
        };
        let suffices = |load| self.stages(&filled_to(load)).all(|stage| stage.load <= load);
        filled_to(bisect(0.0, f64::MAX, suffices).1)
    }
}

/// The neighbouring numbers between which `holds` turns true. Neither bound is negative.
fn bisect(low: f64, high: f64, holds: impl Fn(f64) -> bool) -> (f64, f64) {
    let (mut low, mut high) = (low.to_bits(), high.to_bits());
    while low + 1 < high {
        let middle = low.midpoint(high);
        if holds(f64::from_bits(middle)) { high = middle } else { low = middle }
    }
    (f64::from_bits(low), f64::from_bits(high))
}
