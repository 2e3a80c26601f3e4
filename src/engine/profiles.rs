//! Where each profile of the platform stands during a run.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::TAU;
use std::sync::Arc;

use rand::Rng;
use rand_mt::Mt;
use rustc_hash::FxHashMap;

use super::TIME_PRECISION;
use crate::platform::{Binding, Law, Profile, Target};
use crate::random::{Purpose, Random, Seed};

/// The changes that are still to come.
#[derive(Debug, Default)]
pub struct Profiles {
    cursors: Vec<Cursor>,
    cursor_of: FxHashMap<Target, usize>,
    /// The bits of each cursor's next date; whether it waits for the actors' first turn; its index.
    upcoming: BinaryHeap<Reverse<(u64, bool, usize)>>,
    /// SimGrid's one stream for all profiles, which seed 0 follows.
    simgrid_stream: Option<Box<Mt>>,
}

#[derive(Debug)]
struct Cursor {
    profile: Arc<Profile>,
    targets: Vec<Target>,
    /// The current pass of a stochastic profile, dated from its start.
    drawn: Vec<(f64, f64)>,
    own_stream: Option<Box<Random>>,
    pass_start: f64,
    next: usize,
}

impl Cursor {
    fn points(&self) -> &[(f64, f64)] {
        match &*self.profile {
            Profile::Listed { points, .. } => points,
            Profile::Stochastic { .. } => &self.drawn,
        }
    }

    /// How long after the current pass the next one starts.
    fn period(&self) -> Option<f64> {
        match &*self.profile {
            Profile::Listed { period, .. } => *period,
            Profile::Stochastic { looping, .. } => self.drawn.last().filter(|_| *looping).map(|(date, _)| *date),
        }
    }
}

impl Profiles {
    pub fn new(bindings: &[Binding], seed: Seed) -> Self {
        let mut profiles = Self::default();
        let mut known = FxHashMap::default();
        for binding in bindings {
            let key = (Arc::as_ptr(&binding.profile), binding.connected);
            let index = *known.entry(key).or_insert_with(|| profiles.open(binding, seed));
            profiles.cursors[index].targets.push(binding.target);
            profiles.cursor_of.insert(binding.target, index);
        }
        profiles
    }

    fn open(&mut self, binding: &Binding, seed: Seed) -> usize {
        let index = self.cursors.len();
        let needs_stream = seed != Seed(0) && matches!(*binding.profile, Profile::Stochastic { .. });
        self.cursors.push(Cursor {
            profile: Arc::clone(&binding.profile),
            targets: Vec::new(),
            drawn: Vec::new(),
            own_stream: needs_stream.then(|| Box::new(seed.stream(Purpose::Profile, index as u32))),
            pass_start: 0.0,
            next: 0,
        });
        self.draw_pass(index);
        self.enqueue(index, binding.connected);
        index
    }

    #[inline]
    pub fn next_date(&self) -> f64 {
        self.upcoming.peek().map_or(f64::INFINITY, |Reverse((date, ..))| f64::from_bits(*date))
    }

    /// Whether the next change holds before anything starts.
    pub fn next_is_initial(&self) -> bool {
        matches!(self.upcoming.peek(), Some(Reverse((0, false, _))))
    }

    /// Takes the next change: fills `targets`, and returns their new value.
    pub fn take(&mut self, targets: &mut Vec<Target>) -> f64 {
        let Reverse((_, connected, index)) = self.upcoming.pop().expect("a change is due");
        let cursor = &mut self.cursors[index];
        let (_, value) = cursor.points()[cursor.next];
        targets.clone_from(&cursor.targets);
        cursor.next += 1;
        if let Some(period) = cursor.period().filter(|_| cursor.next == cursor.points().len()) {
            // Time must pass, even where the period is lost in the rounding of a late date.
            cursor.pass_start = (cursor.pass_start + period.max(TIME_PRECISION)).max(cursor.pass_start.next_up());
            cursor.next = 0;
            self.draw_pass(index);
        }
        self.enqueue(index, connected);
        value
    }

    /// Whether a later value for this target can be above 0.
    pub fn can_rise(&self, target: Target) -> bool {
        let Some(cursor) = self.cursor_of.get(&target).map(|&index| &self.cursors[index]) else { return false };
        let any_positive = |points: &[(f64, f64)]| points.iter().any(|(_, value)| *value > 0.0);
        any_positive(&cursor.points()[cursor.next..])
            || match &*cursor.profile {
                Profile::Listed { points, period } => period.is_some() && any_positive(points),
                Profile::Stochastic { steps, looping } => {
                    *looping && steps.iter().any(|(_, law)| can_be_positive(*law))
                }
            }
    }

    fn enqueue(&mut self, index: usize, connected: bool) {
        let cursor = &self.cursors[index];
        if let Some((date, _)) = cursor.points().get(cursor.next) {
            self.upcoming.push(Reverse(((cursor.pass_start + date).to_bits(), connected, index)));
        }
    }

    /// SimGrid draws a whole pass at once, each delay before its value.
    fn draw_pass(&mut self, index: usize) {
        let cursor = &mut self.cursors[index];
        let Profile::Stochastic { steps, .. } = &*cursor.profile else { return };
        let mut word = || match &mut cursor.own_stream {
            Some(stream) => stream.next_u32(),
            None => self.simgrid_stream.get_or_insert_with(|| Box::new(Mt::new(Mt::DEFAULT_SEED))).next_u32(),
        };
        let mut date = 0.0;
        cursor.drawn.clear();
        for (delay, value) in steps {
            date += draw(*delay, &mut word);
            cursor.drawn.push((date, draw(*value, &mut word)));
        }
    }
}

fn can_be_positive(law: Law) -> bool {
    match law {
        Law::Fixed(value) => value > 0.0,
        Law::Uniform(low, high) => low.max(high) > 0.0,
        Law::Exponential(_) => true,
        Law::Normal(mean, sd) => mean > 0.0 || sd > 0.0,
    }
}

/// By SimGrid's formulas, so that equal words give equal values. A negative draw counts as 0.
fn draw(law: Law, word: &mut impl FnMut() -> u32) -> f64 {
    let mut uniform = || loop {
        let drawn = word();
        if drawn != u32::MAX {
            break (f64::from(drawn) / f64::from(u32::MAX)).max(f64::MIN_POSITIVE);
        }
    };
    let value = match law {
        Law::Fixed(value) => value,
        Law::Uniform(low, high) => low + (high - low) * uniform(),
        Law::Exponential(rate) => -libm::log(uniform()) / rate,
        Law::Normal(mean, sd) => mean + sd * (-2.0 * libm::log(uniform())).sqrt() * libm::cos(TAU * uniform()),
    };
    if value > 0.0 { value } else { 0.0 }
}
