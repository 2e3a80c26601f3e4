//! The steady state made into a plan: how fast each tier of slaves works, and on which grades of task.

use crate::strategy::bag::steady::{Grade, Tiers, worths};

/// What one tier is to do.
#[derive(Clone, Debug, Default)]
pub(super) struct Share {
    /// Whether a link sets its pace, rather than its speed.
    pub is_starved: bool,
    pub flops: f64,
    pub volume: f64,
    /// Grades, each with the fraction of it.
    pub portions: Vec<(usize, f64)>,
}

/// The best steady state.
#[derive(Debug)]
pub(super) struct Shares {
    /// The seconds that it takes.
    pub period: f64,
    /// The bytes that a flop is worth in it.
    pub price: f64,
    /// By tier.
    pub tiers: Vec<Share>,
}

/// Flop/s and byte/s.
type Capacity = (f64, f64);

impl Shares {
    pub fn new(grades: &[Grade], tiers: &Tiers) -> Self {
        let worths = worths(grades);
        let mut capacities = capacities(grades, tiers);
        let (period, price) = slowest(&worths, &capacities);
        let starved = tiers.tiers.partition_point(|tier| tier.level < price);
        // What is not a limit is trimmed to what is needed, so that no tier is given a load that makes it one.
        if grades.len() > 1 {
            let spare_links =
                |at, (speed, bandwidth), scale| (speed, bandwidth * if at < starved { 1.0 } else { scale });
            trim(&mut capacities, &worths, period, spare_links);
            let spare_speed =
                |at, (speed, bandwidth), scale| (speed * if at < starved { scale } else { 1.0 }, bandwidth);
            trim(&mut capacities, &worths, period, spare_speed);
        }
        let mut left = vec![1.0; grades.len()];
        let shares = capacities.iter().enumerate().map(|(at, (speed, bandwidth))| Share {
            is_starved: at < starved,
            ..carve(grades, &mut left, speed * period, bandwidth * period)
        });
        Self { period, price, tiers: shares.collect() }
    }
}

/// The period and the price of the best steady state.
pub(super) fn period(grades: &[Grade], tiers: &Tiers) -> (f64, f64) {
    slowest(&worths(grades), &capacities(grades, tiers))
}

fn capacities(grades: &[Grade], tiers: &Tiers) -> Vec<Capacity> {
    // Bandwidth far past what the hungriest task could use changes nothing, and infinity cannot be scaled.
    let most_useful = 1e3 * grades.last().map_or(0.0, |grade| grade.range[1]);
    tiers.tiers.iter().map(|tier| (tier.speed, tier.speed * tier.level.min(most_useful))).collect()
}

/// The longest of the times that the prices give, and that price.
fn slowest(worths: &[(f64, f64)], capacities: &[Capacity]) -> (f64, f64) {
    let times = worths.iter().map(|&(price, worth)| {
        (worth / capacities.iter().map(|(speed, bandwidth)| (price * speed).min(*bandwidth)).sum::<f64>(), price)
    });
    times.fold((0.0, worths.first().map_or(0.0, |(price, _)| *price)), |a, b| if b.0 > a.0 { b } else { a })
}

/// Scales the capacities down as far as `period` can still be met.
fn trim(
    capacities: &mut Vec<Capacity>,
    worths: &[(f64, f64)],
    period: f64,
    scaled: impl Fn(usize, Capacity, f64) -> Capacity,
) {
    let all_scaled = |halvings: f64| -> Vec<Capacity> {
        let scale = libm::exp2(-halvings);
        capacities.iter().enumerate().map(|(at, capacity)| scaled(at, *capacity, scale)).collect()
    };
    let is_met = |halvings| slowest(worths, &all_scaled(halvings)).0 <= period * (1.0 + 1e-6);
    *capacities = all_scaled(bisect(0.0, 32.0, 10, is_met).0);
}

/// Narrows down where `holds`, which is taken to be true at `low` and false at `high`, turns false.
pub(super) fn bisect(mut low: f64, mut high: f64, steps: u32, holds: impl Fn(f64) -> bool) -> (f64, f64) {
    for _ in 0..steps {
        let middle = (low + high) / 2.0;
        if holds(middle) { low = middle } else { high = middle }
    }
    (low, high)
}

/// Takes from the fractions that are `left` of the grades until `flops` or `volume` is used up, and both if it can.
///
/// It takes the grades nearest to its own bytes per flop, since the extreme ones are easier for other tiers to mix.
fn carve(grades: &[Grade], left: &mut [f64], flops: f64, volume: f64) -> Share {
    const NOTHING: f64 = 1e-9;
    let mut share = Share::default();
    let split = grades.partition_point(|grade| grade.range[0] * flops < volume);
    loop {
        let lean = (0..split).rfind(|&at| left[at] > NOTHING);
        let rich = (split..grades.len()).find(|&at| left[at] > NOTHING);
        // Mixed in these amounts, a grade from either side has just the tier's bytes per flop.
        let surplus = |at: usize| (grades[at].volume / volume - grades[at].flops / flops).abs();
        let mix = match (lean, rich) {
            (Some(lean), Some(rich)) if surplus(lean) + surplus(rich) > 0.0 => {
                vec![(lean, surplus(rich)), (rich, surplus(lean))]
            }
            (Some(only), _) | (_, Some(only)) => vec![(only, 1.0)],
            (None, None) => return share,
        };
        let total =
            |figure: fn(&Grade) -> f64| mix.iter().map(|&(at, amount)| amount * figure(&grades[at])).sum::<f64>();
        let (mix_flops, mix_volume) = (total(|grade| grade.flops), total(|grade| grade.volume));
        let room = ((flops - share.flops) / mix_flops).min((volume - share.volume) / mix_volume).max(0.0);
        let stock = mix.iter().map(|&(at, amount)| left[at] / amount).fold(f64::INFINITY, f64::min);
        let step = room.min(stock);
        (share.flops, share.volume) = (share.flops + step * mix_flops, share.volume + step * mix_volume);
        for (at, amount) in mix.into_iter().filter(|(_, amount)| step * amount > 0.0) {
            left[at] -= step * amount;
            match share.portions.iter_mut().find(|(grade, _)| *grade == at) {
                Some((_, fraction)) => *fraction += step * amount,
                None => share.portions.push((at, step * amount)),
            }
        }
        if room <= stock {
            return share;
        }
    }
}
