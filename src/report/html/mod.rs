//! The pages about one run and about a comparison.

mod comparison;
mod run;
mod topology;

pub use self::comparison::add_comparison;
pub use self::run::{add_outcome, add_unfinished};
use super::chart::{Axis, LineChart, Point, Scale, Series};
use super::{Figure, Page};
use crate::runner::{Measure, Outcome};

/// Adds a Gantt chart with its caption.
fn add_gantt(page: &mut Page, (figure, caption): (Figure, String)) {
    let controls = "Drag across the chart to zoom, or turn the wheel with Ctrl; double-click to see all again.";
    page.figure(figure, &format!("{caption} {controls}"));
}

/// Adds the distributions of response times and their tails, for those of the named outcomes that have one.
fn add_distributions<'a>(page: &mut Page, outcomes: impl IntoIterator<Item = (String, &'a Outcome)>) {
    let quantiles = |(name, outcome): (String, &'a Outcome)| {
        let table = outcome.table("response_distribution").filter(|table| table.rows > 0)?;
        Some((name, table.column("seconds")?.numbers(), table.column("quantile")?.numbers()))
    };
    let quantiles: Vec<_> = outcomes.into_iter().filter_map(quantiles).collect();
    let figure = |title: &str, y: Axis, height: fn(f64) -> f64| {
        let series = quantiles.iter().map(|(name, times, shares)| {
            // The least and the greatest response say more about the length of the run than about the strategy.
            let inner = times.iter().zip(*shares).filter(|(_, share)| 0.0 < **share && **share < 1.0);
            Series {
                name: name.clone(),
                points: inner.map(|(&time, &share)| Point::exact(time, height(share))).collect(),
            }
        });
        LineChart { title: title.into(), x: Axis::new("response time", Measure::Time), y, series: series.collect() }
            .figure()
    };
    if !quantiles.is_empty() {
        let done = Axis::new("jobs done", Measure::Share).scaled(Scale::Linear);
        page.figure(
            figure("Response times", done, |share| share),
            "The share of jobs that were done within each time.",
        );
        let slower = Axis::new("jobs that took longer", Measure::Share).scaled(Scale::Log);
        page.figure(figure("Slowest responses", slower, |share| 1.0 - share), "The same, drawn to show the tail.");
    }
}
