//! The pages about one run and about a comparison.

mod comparison;
mod run;

pub use self::comparison::add_comparison;
pub use self::run::{add_outcome, add_unfinished};
use super::chart::{Axis, LineChart, Point, Series};
use super::{Figure, Page};
use crate::runner::{Measure, Outcome};

/// Adds a Gantt chart with its caption.
fn add_gantt(page: &mut Page, (figure, caption): (Figure, String)) {
    let controls = "Drag across the chart to zoom, or turn the wheel with Ctrl; double-click to see all again.";
    page.figure(figure, &format!("{caption} {controls}"));
}

/// Adds the distributions of response times, for those of the named outcomes that have one.
fn add_distributions<'a>(page: &mut Page, outcomes: impl IntoIterator<Item = (String, &'a Outcome)>) {
    let line = |(name, outcome): (String, &Outcome)| {
        let table = outcome.table("response_distribution")?;
        let (times, shares) = (table.column("response")?.numbers(), table.column("share")?.numbers());
        let points = times.iter().zip(shares).map(|(&time, &share)| Point::exact(time, share));
        Some(Series { name, points: points.collect() })
    };
    let series: Vec<_> = outcomes.into_iter().filter_map(line).collect();
    if !series.is_empty() {
        let (x, y) = (Axis::new("response time", Measure::Time), Axis::new("jobs", Measure::Share));
        let chart = LineChart { title: "Response times".into(), x, y, series };
        page.figure(chart.figure(), "The share of jobs that were done within each time.");
    }
}
