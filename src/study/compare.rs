//! Ranking strategies on one platform and workload.

use std::sync::Arc;

use indexmap::IndexMap;
use rayon::prelude::*;
use serde::Serialize;

use super::Estimate;
use crate::diagnostic::{Diagnostic, Error};
use crate::progress::Progress;
use crate::random::Seed;
use crate::runner::{Measure, Metric, Outcome, Run, Runner, Skipped};
use crate::strategy::Choice;
use crate::units::grouped;

const MAX_REPLICATIONS: u32 = 100_000;
/// Results that differ by less than this share are the same but for rounding.
const TIE: f64 = 1e-9;

/// What to compare, and how often.
#[derive(Clone, Debug, Default)]
pub struct Contest {
    /// If empty, all that suit the workload.
    pub strategies: Vec<Choice>,
    /// Runs of each strategy. By default one, or several where anything is random.
    pub replications: Option<u32>,
    /// Replication `i` of every strategy has the seed [`Seed::replication`] gives, and so the same draws.
    pub seed: Seed,
    /// Counts runs, and can stop them.
    pub progress: Arc<Progress>,
}

/// Strategies, best first.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// The metric that ranks them, least first.
    pub objective: &'static str,
    /// The runs of each.
    pub replications: u32,
    /// Those that finished every run.
    pub results: Vec<Ranked>,
    /// The others.
    pub skipped: Vec<Skipped>,
    /// What the runs warned of, each once.
    #[serde(skip)]
    pub warnings: Vec<Diagnostic>,
}

/// The runs of one strategy.
#[derive(Clone, Debug, Serialize)]
pub struct Ranked {
    /// Its name and arguments.
    #[serde(serialize_with = "by_name")]
    pub strategy: Choice,
    /// From 1. Strategies with the same result share a rank.
    pub rank: usize,
    /// By name.
    pub metrics: IndexMap<&'static str, Summary>,
    /// The facts, such as `overloaded`, that held in any run.
    #[serde(flatten)]
    pub flags: IndexMap<&'static str, bool>,
    /// Over the next in the list, if both have a result.
    pub lead: Option<Lead>,
    #[serde(skip)]
    objectives: Vec<Option<f64>>,
    #[serde(skip)]
    is_random: bool,
}

/// One metric over all replications.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Summary {
    /// Its mean and interval.
    #[serde(flatten)]
    pub estimate: Estimate,
    /// What it measures.
    #[serde(skip)]
    pub measure: Measure,
    /// Whether text shows it.
    #[serde(skip)]
    pub headline: bool,
}

/// By how much a strategy's objective is below the next one's, from their differences on the same draws.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Lead {
    /// The mean difference and its interval.
    #[serde(flatten)]
    pub difference: Estimate,
    /// Whether the whole interval is above 0. `None` where one run of something random cannot tell.
    pub significant: Option<bool>,
}

fn by_name<S: serde::Serializer>(strategy: &Choice, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(strategy)
}

/// Runs each strategy, on all cores, and ranks them. It fails only if none can finish.
pub fn compare(runner: &dyn Runner, contest: &Contest) -> Result<Comparison, Error> {
    let mut lineup = runner.lineup();
    if !contest.strategies.is_empty() {
        contest.strategies.iter().try_for_each(|strategy| runner.recognise(strategy))?;
        (lineup.strategies, lineup.skipped) = (contest.strategies.clone(), Vec::new());
    }
    if contest.replications.is_some_and(|count| !(1..=MAX_REPLICATIONS).contains(&count)) {
        return Err(Diagnostic::error(format!(
            "the replications must number from 1 to {}",
            grouped(MAX_REPLICATIONS.into())
        ))
        .into());
    }
    let run = |strategy: &Choice, replication| {
        let (strategy, seed) = (Some(strategy.clone()), contest.seed.replication(replication));
        let progress = Arc::new(Progress::part_of(&contest.progress));
        contest.progress.check_in(0.0)?;
        let outcome = runner.run(&Run { strategy, seed, metrics_only: true, progress, ..Run::default() });
        contest.progress.add_done();
        outcome
    };

    // The first run of each tells whether further ones could differ from it.
    contest.progress.set_total(lineup.strategies.len() as u64);
    let firsts: Vec<_> = lineup.strategies.par_iter().with_max_len(1).map(|strategy| run(strategy, 0)).collect();
    let random_count = firsts.iter().flatten().filter(|first| first.random).count() as u64;
    let replications = contest.replications.unwrap_or(if random_count > 0 { lineup.replications } else { 1 });
    contest.progress.set_total(firsts.len() as u64 + random_count * u64::from(replications - 1));
    let all_runs = lineup.strategies.par_iter().zip(firsts).with_max_len(1).map(|(strategy, first)| {
        let first = first?;
        let later = 1..if first.random { replications } else { 1 };
        let later: Vec<_> =
            later.into_par_iter().with_max_len(1).map(|replication| run(strategy, replication)).collect();
        [Ok(first)].into_iter().chain(later).collect()
    });
    let all_runs: Vec<Result<Vec<Outcome>, Error>> = all_runs.collect();

    let (objective, skipped) = (lineup.objective, lineup.skipped);
    let mut comparison = Comparison { objective, replications, results: Vec::new(), skipped, warnings: Vec::new() };
    let mut first_error = None;
    for (strategy, runs) in lineup.strategies.into_iter().zip(all_runs) {
        match runs {
            Ok(runs) => comparison.add(strategy, &runs),
            Err(Error::Interrupted) => return Err(Error::Interrupted),
            Err(error) => {
                comparison.skipped.push(Skipped { strategy: strategy.to_string(), reason: error.reason() });
                first_error.get_or_insert(error);
            }
        }
    }
    if comparison.results.is_empty() {
        let nothing = || {
            Diagnostic::error("this workload has no strategies to compare").help("`gridloom run` simulates it as it is")
        };
        return Err(first_error.unwrap_or_else(|| nothing().into()));
    }
    comparison.rank();
    Ok(comparison)
}

impl Comparison {
    /// Whether one strategy has a significant lead over another.
    pub fn beats(&self, one: &Choice, other: &Choice) -> bool {
        let find =
            |strategy: &Choice| self.results.iter().find(|ranked| ranked.strategy.to_string() == strategy.to_string());
        find(one).zip(find(other)).and_then(|(one, other)| one.lead_over(other)?.significant) == Some(true)
    }

    /// `runs` has one for each replication, or a single one that stands for all.
    fn add(&mut self, strategy: Choice, runs: &[Outcome]) {
        let values = |name| runs.iter().cycle().take(self.replications as usize).map(move |run| run.metric(name));
        let (mut metrics, mut flags) = (IndexMap::new(), IndexMap::new());
        for run in runs {
            for &Metric { name, measure, headline, .. } in &run.metrics {
                let summary = || Summary { estimate: Estimate::of(values(name)), measure, headline };
                metrics.entry(name).or_insert_with(summary).headline |= headline;
            }
            run.flags.iter().for_each(|&(name, flag)| *flags.entry(name).or_default() |= flag);
        }
        let objectives = values(self.objective).collect();
        self.results.push(Ranked {
            strategy,
            rank: 0,
            metrics,
            flags,
            lead: None,
            objectives,
            is_random: runs[0].random,
        });
        for warning in &runs[0].warnings {
            if !self.warnings.iter().any(|known| known.message == warning.message) {
                self.warnings.push(warning.clone());
            }
        }
    }

    fn rank(&mut self) {
        let objective = self.objective;
        let score = |ranked: &Ranked| ranked.mean(objective).unwrap_or(f64::INFINITY);
        self.results.sort_by(|a, b| score(a).total_cmp(&score(b)));
        self.results[0].rank = 1;
        for next in 1..self.results.len() {
            let (ahead, behind) = (&self.results[next - 1], &self.results[next]);
            let tolerance = TIE * score(ahead).abs();
            let lead = ahead.lead_over(behind);
            self.results[next].rank = if score(behind) <= score(ahead) + tolerance { ahead.rank } else { next + 1 };
            self.results[next - 1].lead = lead;
        }
    }
}

impl Ranked {
    fn lead_over(&self, other: &Self) -> Option<Lead> {
        let pairs = self.objectives.iter().zip(&other.objectives);
        let difference = Estimate::of(pairs.map(|(ours, theirs)| Some((*theirs)? - (*ours)?)));
        let (mean, tolerance) = (difference.mean?, TIE * self.objectives[0]?.abs());
        let least = if self.is_random || other.is_random { difference.low } else { Some(mean) };
        Some(Lead { difference, significant: least.map(|least| least > tolerance) })
    }

    /// The mean of a metric.
    pub fn mean(&self, metric: &str) -> Option<f64> {
        self.metrics.get(metric)?.estimate.mean
    }
}
