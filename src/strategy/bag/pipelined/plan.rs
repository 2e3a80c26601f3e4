//! A plan for the tasks in the pool: each slave's pace, how early its messages leave, and the date at which all end.

use super::forecast::Forecast;
use super::pool::Pool;
use super::selection::select;
use super::shares::{Share, Shares, bisect};
use crate::strategy::bag::steady::Weights;
use crate::strategy::bag::{Crew, Crossing, SlaveId, View};
use crate::workload::bag::Task;

/// How many other flows a flow expects to meet on a full link.
const RIVALS: f64 = 2.0;
/// As shares of the period: the longest head start, and how much earlier than seems needed a message is booked.
const MOST_HEAD_START: f64 = 0.05;
const MARGIN: f64 = 0.02;
const MOST_HASTE: f64 = 0.2;

/// One slave's part.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Part {
    /// Its place in [`Plan::diets`].
    pub diet: usize,
    /// Whether a link sets its pace, rather than its speed.
    pub is_starved: bool,
    /// The seconds by which a flop and a byte of volume advance its pace. One of them is 0.
    per_flop: f64,
    per_byte: Weights,
    /// Its byte/s of volume.
    flow: f64,
    /// How long before its turn on the links a message leaves, since it will lose out to nearer slaves.
    pub head_start: f64,
    /// How long before it is needed a message is booked.
    pub lead: f64,
    /// When it needs its next message, by its pace.
    pub pace: f64,
}

impl Part {
    pub fn seconds(&self, load: &Task) -> f64 {
        load.flops * self.per_flop + self.per_byte.volume(load)
    }
}

/// What a tier takes from a shelf of the pool.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ration {
    pub shelf: usize,
    /// The sum of the sizes that it should take.
    pub allowed: f64,
    /// The share of that which it will have had halfway through its next task.
    pub progress: f64,
}

#[derive(Debug)]
pub(super) struct Plan {
    /// The seconds that the pool takes in the steady state.
    pub period: f64,
    /// When it was made.
    date: f64,
    /// The share by which messages are booked faster than they are needed. Where both a link and the slaves are nearly
    /// full, neither can make up for time that it has stood idle, so the slaves build up a stock.
    pub haste: f64,
    /// When the last task should end.
    pub horizon: f64,
    /// By slave; `None` for those that are left out.
    pub parts: Vec<Option<Part>>,
    /// By tier.
    pub diets: Vec<Vec<Ration>>,
}

impl Plan {
    /// `None` if the pool is empty, or no slave is up.
    pub fn new(pool: &Pool, forecast: &Forecast, mean: &Task, view: &View) -> Option<Self> {
        let smallest = view.tasks().get(pool.smallest()?.first);
        let speed_of = |slave: SlaveId| if view.is_up(slave) { forecast.slaves[slave].speed } else { 0.0 };
        let mut speeds: Vec<f64> = (0..view.slaves().len()).map(speed_of).collect();
        let plan = Self::among(&speeds, pool, forecast, mean, &smallest, view)?;
        // A slave that cannot end another task in time leaves its share of the links to the others.
        let is_late = |slave: &SlaveId| forecast.end(*slave, &smallest, view.now()) > plan.horizon;
        let late: Vec<SlaveId> = view.up().filter(is_late).collect();
        if !late.iter().any(|&slave| plan.parts[slave].is_some_and(|part| part.is_starved)) {
            return Some(plan);
        }
        late.into_iter().for_each(|slave| speeds[slave] = 0.0);
        let horizon = plan.horizon;
        let better = Self::among(&speeds, pool, forecast, mean, &smallest, view);
        better.filter(|better| better.horizon < horizon + plan.period).or(Some(plan))
    }

    fn among(
        speeds: &[f64],
        pool: &Pool,
        forecast: &Forecast,
        mean: &Task,
        smallest: &Task,
        view: &View,
    ) -> Option<Self> {
        let volume = pool.weights.volume(mean);
        let load = |crossing: &Crossing| if volume > 0.0 { crossing.seconds(mean) / volume } else { 0.0 };
        let stock: Vec<_> = pool.stock().collect();
        let grades: Vec<_> = stock.iter().map(|(.., grade)| *grade).collect();
        let (tiers, speeds) = select(&view.crew, speeds, load, &grades);
        tiers.tiers.first()?;
        let shares = Shares::new(&grades, &tiers);
        let ration = |&(at, fraction): &(usize, f64)| {
            let (shelf, count, grade) = stock[at];
            let allowed = fraction * pool.size(grade.flops, grade.volume);
            Ration { shelf, allowed, progress: 0.5 / (fraction * f64::from(count)) }
        };
        let mut plan = Self {
            period: shares.period,
            date: view.now(),
            haste: 0.0,
            horizon: 0.0,
            parts: vec![None; speeds.len()],
            diets: shares.tiers.iter().map(|share| share.portions.iter().map(ration).collect()).collect(),
        };
        for (diet, (tier, share)) in tiers.tiers.iter().zip(&shares.tiers).enumerate() {
            for &slave in tiers.members(tier).iter().filter(|_| !share.portions.is_empty()) {
                let pace = forecast.slot(slave, view.now());
                plan.parts[slave] = Some(Part {
                    diet,
                    pace,
                    ..plan.part(share, speeds[slave] / tier.speed, speeds[slave], pool.weights)
                });
            }
        }
        plan.horizon = plan.find_horizon(shares.price, forecast, smallest, view.now());
        let speed: f64 = plan.members().map(|(slave, _)| forecast.slaves[slave].speed).sum();
        let computing = grades.iter().map(|grade| grade.flops).sum::<f64>() / (speed * plan.period);
        plan.set_leads(&view.crew, mean, computing, load);
        Some(plan)
    }

    /// The pace of a slave that does `fraction` of a tier's share.
    fn part(&self, share: &Share, fraction: f64, speed: f64, weights: Weights) -> Part {
        let flow = fraction * share.volume / self.period;
        if share.is_starved && flow > 0.0 {
            Part { is_starved: true, per_byte: weights.times(1.0 / flow), flow, ..Part::default() }
        } else {
            Part { per_flop: 1.0 / speed, flow, ..Part::default() }
        }
    }

    /// When to book what is needed at `date`.
    pub fn hastened(&self, date: f64) -> f64 {
        self.date + (date - self.date) / (1.0 + self.haste)
    }

    fn members(&self) -> impl Iterator<Item = (SlaveId, &Part)> {
        self.parts.iter().enumerate().filter_map(|(slave, part)| Some((slave, part.as_ref()?)))
    }

    /// The date by which all have, between them, worked for a period. Slaves that set their own pace count whole tasks.
    fn find_horizon(&self, price: f64, forecast: &Forecast, smallest: &Task, now: f64) -> f64 {
        let worker = |(slave, part): (SlaveId, &Part)| {
            let grain = part.seconds(smallest);
            match part.is_starved {
                true => (part.flow, part.pace, 0.0),
                false => (price * forecast.slaves[slave].speed, forecast.end(slave, smallest, now) - grain, grain),
            }
        };
        let workers: Vec<(f64, f64, f64)> = self.members().map(worker).collect();
        let needed = self.period * workers.iter().map(|(weight, ..)| weight).sum::<f64>() * (1.0 - 1e-9);
        let falls_short = |date: f64| {
            let worked = |&(weight, start, grain): &(f64, f64, f64)| {
                let seconds = (date - start).max(0.0);
                weight * if grain > 0.0 { (seconds / grain).floor() * grain } else { seconds }
            };
            workers.iter().map(worked).sum::<f64>() < needed
        };
        let spans = std::iter::successors(Some(self.period.max(1e-9)), |span| Some(2.0 * span)).take(200);
        let span = spans.into_iter().find(|span| !falls_short(now + span)).unwrap_or(self.period);
        bisect(now, now + span, 20, falls_short).1
    }

    /// `computing` is the share of their time for which the slaves compute.
    fn set_leads(&mut self, crew: &Crew, mean: &Task, computing: f64, load: impl Fn(&Crossing) -> f64) {
        // By link: the share of the time that it is busy, and the same with each flow over its penalty.
        let mut traffic = vec![(0.0, 0.0); crew.link_count];
        for (slave, part) in self.members() {
            for crossing in crew.crossings(slave) {
                let (busy, weighted) = &mut traffic[crossing.link];
                *busy += part.flow * load(crossing);
                *weighted += part.flow * load(crossing) / crew.penalties[slave];
            }
        }
        let busiest = traffic.iter().map(|(busy, _)| *busy).fold(0.0, f64::max);
        self.haste = MOST_HASTE * (busiest * computing).min(1.0).powi(4);
        let period = self.period;
        for (slave, part) in self.parts.iter_mut().enumerate().filter_map(|(slave, part)| Some((slave, part.as_mut()?)))
        {
            // Its turn allows for equal shares, but a flow loses more than that to those of lower penalty.
            let delays = crew.crossings(slave).iter().map(|crossing| {
                crossing.input
                    * mean.bytes
                    * RIVALS
                    * (traffic[crossing.link].1 * crew.penalties[slave] - traffic[crossing.link].0)
            });
            part.head_start = delays.fold(0.0, f64::max).min(MOST_HEAD_START * period);
            let input = crew.slaves[slave].input;
            part.lead = input.latency + 2.0 * mean.bytes * input.per_byte + part.head_start + MARGIN * period;
        }
    }
}
