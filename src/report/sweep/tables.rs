//! A sweep's tables: unrounded for programs, and an overview for people.

use std::io::{self, Write};

use indexmap::IndexMap;
use serde::Serialize;

use crate::report::chart::Unit;
use crate::report::write_csv;
use crate::runner::{Cell, Measure};
use crate::study::Estimate;
use crate::study::sweep::{Factor, Place, Results};

fn count(value: u64) -> Cell {
    Cell::Number(value as f64, Measure::Count)
}

fn factor_titles(results: &Results) -> impl Iterator<Item = String> {
    results.factors.iter().map(|&factor| results.name(factor).to_owned())
}

fn factor_cells(results: &Results, place: Place) -> impl Iterator<Item = Cell> {
    results.factors.iter().map(move |&factor| match results.quantity(place, factor) {
        Some((_, value)) => Cell::Number(value, Measure::Number),
        None => Cell::Text(results.label(place, factor).to_owned()),
    })
}

/// Writes a row for each run.
pub fn results_csv(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    let titles = factor_titles(results).chain(["replication", "seed", "status"].map(String::from));
    let titles = titles.chain(results.metrics.iter().map(|metric| metric.name.clone())).chain(["reason".into()]);
    let rows = (0..results.runs()).map(|run| {
        let (place, reason) = (results.place(run), results.reason(run));
        let about = [
            count(u64::from(place.point.replication) + 1),
            // A float cannot hold every seed.
            Cell::Text(results.seed(place).0.to_string()),
            Cell::Text(if reason.is_some() { "failed" } else { "done" }.into()),
        ];
        let values =
            (0..results.metrics.len()).map(move |metric| Cell::number(results.value(run, metric), Measure::Number));
        factor_cells(results, place)
            .chain(about)
            .chain(values)
            .chain([reason.map_or(Cell::Empty, |reason| Cell::Text(reason.into()))])
    });
    write_csv(out, titles, rows)
}

/// Writes a row for each combination, with the mean of each metric over the replications and its 95% interval.
pub fn summary_csv(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    let metrics =
        results.metrics.iter().flat_map(|metric| ["", "_low", "_high"].map(|end| format!("{}{end}", metric.name)));
    let titles = factor_titles(results).chain(["runs", "failed"].map(String::from)).chain(metrics);
    let rows = results.combinations.iter().map(|&place| {
        let counts = [results.replications(), results.failures(place)].map(count);
        let estimates = (0..results.metrics.len()).map(move |metric| results.estimate(place, metric));
        let numbers = estimates.flat_map(|estimate| [estimate.mean, estimate.low, estimate.high]);
        factor_cells(results, place).chain(counts).chain(numbers.map(|value| Cell::number(value, Measure::Number)))
    });
    write_csv(out, titles, rows)
}

/// The summary for JSON, with each combination's metrics as a comparison gives them.
pub fn summary_json(results: &Results) -> impl Serialize {
    #[derive(Serialize)]
    struct Combination<'a> {
        #[serde(flatten)]
        factors: IndexMap<String, Cell>,
        failed: u64,
        metrics: IndexMap<&'a str, Estimate>,
    }
    #[derive(Serialize)]
    struct Summary<'a> {
        runs: u64,
        failed: u64,
        replications: u64,
        results: Vec<Combination<'a>>,
    }
    let combinations = results.combinations.iter().map(|&place| {
        let metrics = results.metrics.iter().zip(0..).map(|(metric, at)| (&*metric.name, results.estimate(place, at)));
        let factors = factor_titles(results).zip(factor_cells(results, place)).collect();
        Combination { factors, failed: results.failures(place), metrics: metrics.collect() }
    });
    let (runs, failed, replications) = (results.runs(), results.failed(), results.replications());
    Summary { runs, failed, replications, results: combinations.collect() }
}

/// What a factor is at a place, for people.
pub fn shown(results: &Results, place: Place, factor: Factor) -> String {
    match results.quantity(place, factor) {
        // Rounding could make two values look alike.
        Some((dimension, value)) if has_few_digits(value) => Unit::from(dimension).show(value),
        _ => results.label(place, factor).to_owned(),
    }
}

/// Some metrics of each combination, with only the factors that tell the combinations apart.
pub struct Overview<'a> {
    results: &'a Results,
    factors: Vec<Factor>,
    metrics: Vec<usize>,
}

impl<'a> Overview<'a> {
    pub fn new(results: &'a Results, metrics: Vec<usize>) -> Self {
        Self { results, factors: results.varying_factors(), metrics }
    }

    fn has_intervals(&self) -> bool {
        self.results.replications() > 1
    }

    pub fn titles(&self) -> impl Iterator<Item = &str> {
        let interval = self.has_intervals().then_some("± 95%");
        let metrics =
            self.metrics.iter().flat_map(move |&at| [&*self.results.metrics[at].name].into_iter().chain(interval));
        self.factors.iter().map(|&factor| self.results.name(factor)).chain(metrics)
    }

    /// Each row is only worked out when its cells are asked for.
    pub fn rows(&self) -> impl Iterator<Item = impl Iterator<Item = Cell>> {
        self.results.combinations.iter().map(move |&place| {
            let factors = self.factors.iter().map(move |&factor| Cell::Text(shown(self.results, place, factor)));
            factors.chain(self.metrics.iter().flat_map(move |&metric| self.estimate_cells(place, metric)))
        })
    }

    fn estimate_cells(&self, place: Place, metric: usize) -> impl Iterator<Item = Cell> {
        let (estimate, measure) = (self.results.estimate(place, metric), self.results.metrics[metric].measure);
        let interval = self.has_intervals().then(|| Cell::number(estimate.half_width(), measure));
        [mean_cell(self.results, place, Some(metric))].into_iter().chain(interval)
    }
}

/// The mean, or else why there is none.
pub fn mean_cell(results: &Results, place: Place, metric: Option<usize>) -> Cell {
    match metric.and_then(|at| Some((results.estimate(place, at).mean?, results.metrics[at].measure))) {
        Some((mean, measure)) => Cell::Number(mean, measure),
        None => results.obstacle(place).map_or(Cell::Empty, |obstacle| Cell::Text(obstacle.into())),
    }
}

fn has_few_digits(value: f64) -> bool {
    format!("{value:.3e}").parse() == Ok(value)
}
