//! The page about a comparison.

use crate::report::Page;
use crate::report::chart::{Axis, Bar, BarChart};
use crate::report::comparison::{footnote, rows, skipped_lines};
use crate::report::gantt::{Panel, gantt};
use crate::runner::Measure;
use crate::study::{Comparison, Ranked, Replay};

/// Adds a ranking as bars and as a table, and the replays of its first strategies on one time axis.
pub fn add_comparison(page: &mut Page, comparison: &Comparison, replays: &[Replay]) {
    let caption = if comparison.replications > 1 { "Means with their 95% intervals." } else { "" };
    page.figure(bars(comparison).figure(), caption);
    let (titles, rows) = rows(comparison);
    page.table(titles, rows);
    footnote(comparison).into_iter().chain(skipped_lines(comparison, "")).for_each(|line| page.paragraph(&line));
    let names: Vec<_> = comparison.results.iter().map(|ranked| ranked.strategy.to_string()).collect();
    super::add_distributions(page, names.iter().cloned().zip(replays.iter().map(|replay| &replay.outcome)));

    let title = |(name, replay): (&String, &Replay)| {
        let objective = replay.outcome.metrics.iter().find(|metric| metric.name == comparison.objective);
        let value = objective.and_then(|metric| Some(metric.measure.show(metric.value?)));
        value.map_or(name.clone(), |value| format!("{name}: {} {value}", comparison.objective.replace('_', " ")))
    };
    let titles: Vec<_> = names.iter().zip(replays).map(title).collect();
    let panels = titles.iter().zip(replays).map(|(title, Replay { outcome, timeline })| Panel {
        title,
        timeline,
        critical_path: &outcome.critical_path,
    });
    let (figure, mut caption) = gantt(&panels.collect::<Vec<_>>());
    if replays.len() < names.len() {
        caption += &format!(" These are the best {} strategies.", replays.len());
    }
    if comparison.replications > 1 {
        caption += " Each shows its first replication.";
    }
    super::add_gantt(page, (figure, caption));
}

fn bars(comparison: &Comparison) -> BarChart {
    let summaries = || comparison.results.iter().filter_map(|ranked| ranked.metrics.get(comparison.objective));
    let bar = |ranked: &Ranked| Bar {
        name: ranked.strategy.to_string(),
        value: ranked.metrics.get(comparison.objective).map(|summary| summary.estimate).unwrap_or_default(),
        remark: ranked.flags.iter().find(|(_, holds)| **holds).map_or("no result", |(flag, _)| flag).to_owned(),
    };
    // Where strategies have bounds of their own, only the least holds for all.
    let bounds = comparison.results.iter().filter_map(|ranked| ranked.mean("lower_bound"));
    let bound = bounds.reduce(f64::min).filter(|_| comparison.objective == "makespan");
    BarChart {
        title: "Ranking".into(),
        axis: Axis::new(comparison.objective, summaries().next().map_or(Measure::Number, |summary| summary.measure)),
        bars: comparison.results.iter().map(bar).collect(),
        bound: bound.map(|bound| ("lower bound".into(), bound)),
    }
}
