//! A ranking as text or CSV.

use std::fmt;
use std::io::{self, Write};

use indexmap::IndexSet;

use super::{Grid, write_csv};
use crate::platform::ModelKind;
use crate::runner::{Cell, Measure};
use crate::study::{Comparison, Lead, Ranked};

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (titles, rows) = rows(self);
        let mut grid = Grid::new(titles);
        rows.into_iter().for_each(|row| grid.push(row));
        write!(f, "{grid}")?;
        footnote(self).iter().try_for_each(|line| writeln!(f, "\n{line}"))?;
        write_skipped(f, self, "")
    }
}

/// The titles and rows of the ranking.
pub(super) fn rows(comparison: &Comparison) -> (Vec<&'static str>, Vec<Vec<Cell>>) {
    let is_replicated = comparison.replications > 1;
    let others = shown_metrics(comparison);
    let statistics = ["± 95%", "leads next"].into_iter().filter(|_| is_replicated);
    let titles = ["rank", "strategy", comparison.objective].into_iter().chain(statistics).chain(others.iter().copied());
    let rows = comparison.results.iter().map(|ranked| {
        let summary = ranked.metrics.get(comparison.objective);
        let interval =
            summary.map_or(Cell::Empty, |summary| Cell::number(summary.estimate.half_width(), summary.measure));
        let statistics = [interval, verdict(ranked.lead)].into_iter().filter(|_| is_replicated);
        let first = [
            Cell::Number(ranked.rank as f64, Measure::Count),
            Cell::Text(ranked.strategy.to_string()),
            objective(comparison, ranked),
        ];
        first.into_iter().chain(statistics).chain(others.iter().map(|name| mean(ranked, name))).collect()
    });
    (titles.collect(), rows.collect())
}

/// How far the ranking can be trusted, where chance has a part in it.
pub(super) fn footnote(comparison: &Comparison) -> Option<String> {
    let is_chance = |ranked: &Ranked| ranked.lead.is_some_and(|lead| lead.significant.is_none());
    match comparison.replications {
        count @ 2.. => Some(format!(
            "Means of {count} replications. A lead counts if its 95% interval, from paired runs, is above 0."
        )),
        _ if comparison.results.iter().any(is_chance) => {
            Some("These are single runs with random draws, so the order may be chance.".into())
        }
        _ => None,
    }
}

pub(super) fn skipped_lines(comparison: &Comparison, context: &str) -> impl Iterator<Item = String> {
    comparison.skipped.iter().map(move |skipped| format!("Skipped {}{context}: {}", skipped.strategy, skipped.reason))
}

fn write_skipped(f: &mut dyn fmt::Write, comparison: &Comparison, context: &str) -> fmt::Result {
    if !comparison.skipped.is_empty() {
        writeln!(f)?;
    }
    skipped_lines(comparison, context).try_for_each(|line| writeln!(f, "{line}"))
}

/// The headline metrics that most strategies have. Of several strategies, only those in which they differ.
fn shown_metrics(comparison: &Comparison) -> Vec<&'static str> {
    let all = comparison.results.iter().flat_map(|ranked| &ranked.metrics);
    let headlines: IndexSet<_> = all.filter(|(_, summary)| summary.headline).map(|(name, _)| *name).collect();
    let varies =
        |name: &str| comparison.results.iter().any(|ranked| ranked.mean(name) != comparison.results[0].mean(name));
    let is_common = |name: &&str| {
        2 * comparison.results.iter().filter(|ranked| ranked.metrics.contains_key(name)).count()
            >= comparison.results.len()
    };
    headlines
        .into_iter()
        .filter(is_common)
        .filter(|name| *name != comparison.objective && (comparison.results.len() == 1 || varies(name)))
        .collect()
}

fn mean(ranked: &Ranked, metric: &str) -> Cell {
    ranked.metrics.get(metric).map_or(Cell::Empty, |summary| Cell::number(summary.estimate.mean, summary.measure))
}

/// The mean that ranks it, or else the flag that explains why there is none.
fn objective(comparison: &Comparison, ranked: &Ranked) -> Cell {
    match (mean(ranked, comparison.objective), ranked.flags.iter().find(|(_, holds)| **holds)) {
        (Cell::Empty, Some((flag, _))) => Cell::Text((*flag).to_owned()),
        (cell, _) => cell,
    }
}

fn verdict(lead: Option<Lead>) -> Cell {
    lead.and_then(|lead| lead.significant)
        .map_or(Cell::Empty, |significant| Cell::Text(if significant { "yes" } else { "no" }.into()))
}

/// The rankings under several network models side by side, and the pairs of strategies that change places.
pub fn across_models(rankings: &[(ModelKind, Comparison)]) -> String {
    const SHOWN_FLIPS: usize = 5;
    let names: IndexSet<String> =
        rankings.iter().flat_map(|(_, ranking)| &ranking.results).map(|ranked| ranked.strategy.to_string()).collect();
    let find = |ranking: &Comparison, name: &str| {
        ranking.results.iter().position(|ranked| ranked.strategy.to_string() == name)
    };
    let titles = rankings.iter().flat_map(|(model, ranking)| [format!("{model} {}", ranking.objective), "rank".into()]);
    let mut grid = Grid::new(["strategy".into()].into_iter().chain(titles));
    for name in &names {
        let cells =
            rankings.iter().flat_map(|(_, ranking)| match find(ranking, name).map(|index| &ranking.results[index]) {
                Some(ranked) => [objective(ranking, ranked), Cell::Number(ranked.rank as f64, Measure::Count)],
                None => [Cell::Empty, Cell::Empty],
            });
        grid.push([Cell::Text(name.clone())].into_iter().chain(cells));
    }
    let mut text = format!("{grid}\n");
    let flips = flips(rankings);
    flips.iter().take(SHOWN_FLIPS).for_each(|flip| text += flip);
    match flips.len() {
        0 => text += "No two strategies clearly change places between these models.\n",
        count if count > SHOWN_FLIPS => text += &format!("{} more pairs change places.\n", count - SHOWN_FLIPS),
        _ => {}
    }
    for (model, ranking) in rankings {
        write_skipped(&mut text, ranking, &format!(" under {model}")).expect("a string takes all text");
    }
    text
}

/// A line for each pair whose order under the first model is reversed under another, best strategies first.
fn flips(rankings: &[(ModelKind, Comparison)]) -> Vec<String> {
    let Some(((first_model, first), others)) = rankings.split_first() else { return Vec::new() };
    let pairs = first.results.iter().flat_map(|a| first.results.iter().map(move |b| (&a.strategy, &b.strategy)));
    let lines = pairs.filter(|(a, b)| first.beats(a, b)).filter_map(|(a, b)| {
        let (model, _) = others.iter().find(|(_, other)| other.beats(b, a))?;
        Some(format!("{a} beats {b} under {first_model}, and loses to it under {model}.\n"))
    });
    lines.collect()
}

/// Writes a row per strategy and model, with three columns per metric. The model's column is left out if it is `None`.
pub fn csv(rankings: &[(Option<ModelKind>, &Comparison)], out: &mut dyn Write) -> io::Result<()> {
    let results =
        || rankings.iter().flat_map(|(model, ranking)| ranking.results.iter().map(move |ranked| (*model, ranked)));
    let metrics: IndexSet<&str> = results().flat_map(|(_, ranked)| ranked.metrics.keys().copied()).collect();
    let model_title = rankings.iter().find_map(|(model, _)| model.map(|_| "model"));
    let first_titles = model_title.into_iter().chain(["rank", "strategy", "leads_next"]).map(String::from);
    let titles =
        first_titles.chain(metrics.iter().flat_map(|name| ["", "_low", "_high"].map(|end| format!("{name}{end}"))));
    let rows = results().map(|(model, ranked)| {
        let first = [
            Cell::Number(ranked.rank as f64, Measure::Count),
            Cell::Text(ranked.strategy.to_string()),
            verdict(ranked.lead),
        ];
        let estimates =
            metrics.iter().map(|name| ranked.metrics.get(name).map(|summary| summary.estimate).unwrap_or_default());
        let numbers = estimates.flat_map(|estimate| [estimate.mean, estimate.low, estimate.high]);
        let numbers = numbers.map(|value| Cell::number(value, Measure::Number));
        model.map(|model| Cell::Text(model.to_string())).into_iter().chain(first).chain(numbers)
    });
    write_csv(out, titles, rows)
}
