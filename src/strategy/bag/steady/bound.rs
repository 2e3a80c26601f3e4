//! A date before which no strategy can finish a bag.

use super::{Grade, Tiers, Weights, grade_number, intensity, worths};
use crate::strategy::bag::{Crew, Crossing, Slave, Way, sort_key};
use crate::workload::bag::{Task, Tasks};

/// Sixteen grades to each doubling of the bytes per flop.
const GRADE_BITS: u32 = 4;

/// A date before which a bag cannot end.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bound {
    pub date: f64,
    pub limit: Limit,
}

/// What sets a [`Bound`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Limit {
    Work,
    Links,
    LongestTask,
}

/// The latest of the dates that the longest task, the work and the links allow.
///
/// `crew` has the best figures that the platform ever offers. `core_speeds` are the slaves' speeds while they have their
/// hosts to themselves. The master starts at `start`.
pub(crate) fn lower_bound(tasks: &Tasks, crew: &Crew, core_speeds: &[f64], start: f64) -> Bound {
    if tasks.count() == 0 {
        return Bound { date: 0.0, limit: Limit::Work };
    }
    let start = start.max(tasks.get(0).release);
    let least = |size: fn(&Task) -> f64| sizes(tasks).map(|(_, task)| size(&task)).fold(f64::INFINITY, f64::min);
    let lightest =
        Task { bytes: least(|task| task.bytes), result_bytes: least(|task| task.result_bytes), ..Task::default() };
    // A slave cannot compute while its last result travels either, which counts as if its first task came that much later.
    let arrivals: Vec<f64> = crew.slaves.iter().map(|slave| start + slave.seconds(&lightest)).collect();
    let work = work_bound(tasks, crew, &arrivals);
    let weights = if tasks.have_results() { &Weights::CHOICES[..] } else { &Weights::CHOICES[..1] };
    let links = weights.iter().map(|&weights| link_bound(tasks, crew, weights, start, &arrivals, work));
    let others = [
        (links.fold(work, f64::max), Limit::Links),
        (longest_task(tasks, crew, core_speeds, start), Limit::LongestTask),
    ];
    others.into_iter().fold(Bound { date: work, limit: Limit::Work }, |bound, (date, limit)| {
        if date > bound.date * (1.0 + 1e-9) { Bound { date, limit } } else { bound }
    })
}

/// The weights under which the links hold these tasks back most.
pub(in crate::strategy::bag) fn tightest_weights(tasks: &Tasks, crew: &Crew) -> Weights {
    let choices = &Weights::CHOICES[..if tasks.have_results() && !tasks.are_equal() { 3 } else { 0 }];
    let arrivals = vec![0.0; crew.slaves.len()];
    let bounds = choices.iter().map(|&weights| (link_bound(tasks, crew, weights, 0.0, &arrivals, 0.0), weights));
    bounds.fold((0.0, Weights::CHOICES[0]), |best, next| if next.0 > 1.001 * best.0 { next } else { best }).1
}

/// Each size with the number of tasks that have it.
fn sizes(tasks: &Tasks) -> impl Iterator<Item = (f64, Task)> {
    tasks.runs(0..tasks.count()).map(|(run, task)| (run.len() as f64, task))
}

/// Picks the task that would end last on a slave with the best of every figure, and tries it on the real ones.
fn longest_task(tasks: &Tasks, crew: &Crew, core_speeds: &[f64], start: f64) -> f64 {
    let slaves = crew.slaves.iter().zip(core_speeds).map(|(slave, &speed)| Slave { speed, ..*slave });
    let best = |a: Way, b: Way| Way { latency: a.latency.min(b.latency), per_byte: a.per_byte.min(b.per_byte) };
    let Some(ideal) = slaves.clone().reduce(|a, b| Slave {
        speed: a.speed.max(b.speed),
        input: best(a.input, b.input),
        output: best(a.output, b.output),
        ..a
    }) else {
        return start;
    };
    let end = |slave: &Slave, task: &Task| task.release.max(start) + slave.seconds(task);
    let candidates = tasks.runs(0..tasks.count()).map(|(run, _)| tasks.get(run.end - 1));
    let longest = candidates.max_by_key(|task| sort_key(end(&ideal, task))).unwrap_or_default();
    slaves.map(|slave| end(&slave, &longest)).fold(f64::INFINITY, f64::min)
}

/// All slaves compute from the first arrival that each can have; and no work is done before it is released.
fn work_bound(tasks: &Tasks, crew: &Crew, arrivals: &[f64]) -> f64 {
    let mut starts: Vec<(f64, f64)> =
        arrivals.iter().zip(&crew.slaves).map(|(date, slave)| (*date, slave.speed)).collect();
    starts.sort_unstable_by_key(|(date, _)| sort_key(*date));
    let (mut flops, mut speed, mut end) = (tasks.flops_of(0..tasks.count()), 0.0, f64::INFINITY);
    for (date, more_speed) in starts {
        if date < end {
            (flops, speed) = (flops + date * more_speed, speed + more_speed);
            end = flops / speed;
        }
    }
    let total_speed: f64 = crew.slaves.iter().map(|slave| slave.speed).sum();
    let mut later_flops = 0.0;
    for task in (tasks.released_by(tasks.get(0).release)..tasks.count()).rev().map(|task| tasks.get(task)) {
        later_flops += task.flops;
        end = end.max(task.release + later_flops / total_speed);
    }
    end
}

/// The bound of the steady state, where the volume of a task is its input and result, weighed. `known` is a lower bound.
fn link_bound(tasks: &Tasks, crew: &Crew, weights: Weights, start: f64, arrivals: &[f64], known: f64) -> f64 {
    let volume = |task: &Task| weights.volume(task);
    // A link's load per byte of volume is least for one of the two tasks whose results are the least and most of it.
    let moving = || sizes(tasks).map(|(_, task)| task).filter(|task| volume(task) > 0.0);
    let share_of_result = |task: &Task| sort_key(task.result_bytes / (task.bytes + task.result_bytes));
    let extremes = match tasks.have_results() {
        true => moving().min_by_key(share_of_result).zip(moving().max_by_key(share_of_result)),
        false => moving().next().map(|task| (task, task)),
    };
    let Some((one, other)) = extremes else { return known };
    let load =
        |crossing: &Crossing| (crossing.seconds(&one) / volume(&one)).min(crossing.seconds(&other) / volume(&other));
    let speeds: Vec<f64> = crew.slaves.iter().map(|slave| slave.speed).collect();
    let tiers = Tiers::new(crew, &speeds, load);

    // By tier: the flop/s of it and all later ones, and the flops that they miss while they wait for a first task.
    let mut later = vec![(0.0, 0.0); tiers.tiers.len() + 1];
    for (at, tier) in tiers.tiers.iter().enumerate().rev() {
        let missed: f64 = tiers.members(tier).iter().map(|&slave| speeds[slave] * arrivals[slave].min(known)).sum();
        later[at] = (later[at + 1].0 + tier.speed, later[at + 1].1 + missed);
    }
    // With forwarders, bytes cross the first links before the whole latency has passed.
    let direct = crew.forwarders.iter().all(Vec::is_empty);
    let latency = crew.slaves.iter().map(|slave| slave.input.latency).fold(f64::INFINITY, f64::min);
    let first_byte = (start + if direct { latency } else { 0.0 }).min(known);
    let bound = |price: f64, worth: f64, starved: usize| {
        let bandwidth = starved.checked_sub(1).map_or(0.0, |last| tiers.tiers[last].ceiling);
        let (speed, missed) = later[starved];
        (worth + bandwidth * first_byte + price * missed) / (bandwidth + price * speed)
    };
    let bounds = worths(&grades(tasks, volume)).into_iter().flat_map(|(price, worth)| {
        let starved = tiers.tiers.partition_point(|tier| tier.level < price);
        [bound(price, worth, starved), bound(price, worth, tiers.tiers.len())]
    });
    bounds.filter(|bound| bound.is_finite()).fold(known, f64::max)
}

fn grades(tasks: &Tasks, volume: impl Fn(&Task) -> f64) -> Vec<Grade> {
    let mut grades: Vec<Option<Grade>> = vec![None; 256 << GRADE_BITS];
    for (count, task) in sizes(tasks) {
        let intensity = intensity(task.flops, volume(&task));
        let empty = Grade { flops: 0.0, volume: 0.0, range: [intensity; 2] };
        let grade = grades[grade_number(intensity, GRADE_BITS)].get_or_insert(empty);
        grade.flops += count * task.flops;
        grade.volume += count * volume(&task);
        grade.range = [grade.range[0].min(intensity), grade.range[1].max(intensity)];
    }
    grades.into_iter().flatten().collect()
}
