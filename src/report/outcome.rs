//! One run as text or CSV.

use std::fmt;
use std::io::{self, Write};

use super::{Grid, write_csv};
use crate::runner::{Cell, Outcome, Table};
use crate::units::grouped;

/// A longer table shows this many rows, and sums up all of them.
const SHOWN_ROWS: usize = 10;

/// Fits a screen, whatever the size of the run.
impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut figures = Grid::default();
        for (name, value) in headlines(self) {
            figures.push([Cell::Text(name.replace('_', " ")), Cell::Text(value)]);
        }
        let lines = |lines: &[String]| lines.iter().map(|line| format!("{line}\n")).collect();
        let summary = self.tables.iter().find(|table| table.summary).map(summarise).unwrap_or_default();
        let parts: [String; 4] = [lines(&self.notes), figures.to_string(), summary, lines(&self.explanation)];
        f.write_str(&parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n"))
    }
}

/// The names and values of what a reader looks for first.
pub(super) fn headlines(outcome: &Outcome) -> impl Iterator<Item = (&'static str, String)> {
    let strategy = outcome.strategy.iter().map(|strategy| ("strategy", strategy.clone()));
    let flags = outcome.flags.iter().filter(|(_, holds)| *holds).map(|(name, _)| (*name, "yes".into()));
    let metrics = outcome.metrics.iter().filter(|metric| metric.headline);
    let shown =
        metrics.map(|metric| (metric.name, metric.value.map_or("-".into(), |value| metric.measure.show(value))));
    strategy.chain(flags).chain(shown)
}

fn summarise(table: &Table) -> String {
    // Three rows of summary would be no shorter than a few more of the table.
    let shown = if table.rows <= SHOWN_ROWS + 4 { table.rows } else { SHOWN_ROWS };
    let mut grid = Grid::new(table.columns.iter().map(|column| column.name));
    (0..shown).for_each(|row| grid.push(table.columns.iter().map(|column| column.cell(row))));
    if shown == table.rows {
        return grid.to_string();
    }
    type Statistic = fn(&[f64]) -> f64;
    let statistics: [(&str, Statistic); 3] = [
        ("least", |values| values.iter().copied().fold(f64::INFINITY, f64::min)),
        ("mean", |values| values.iter().sum::<f64>() / values.len() as f64),
        ("most", |values| values.iter().copied().fold(f64::NEG_INFINITY, f64::max)),
    ];
    grid.push([Cell::Text(format!("and {} more", grouped((table.rows - shown) as u64)))]);
    for (name, statistic) in statistics {
        let cells = table.columns.iter().skip(1).map(|column| match column.cell(0) {
            Cell::Number(_, measure) => Cell::number(Some(statistic(column.numbers())), measure),
            _ => Cell::Text(String::new()),
        });
        grid.push([Cell::Text(format!("{name} of all"))].into_iter().chain(cells));
    }
    grid.to_string()
}

/// Writes the run's first table, or one row of its metrics if it has none.
pub fn csv(outcome: &Outcome, out: &mut dyn Write) -> io::Result<()> {
    let Some(Table { columns, rows, .. }) = outcome.tables.iter().find(|table| !table.aside) else {
        let values = outcome.metrics.iter().map(|metric| Cell::number(metric.value, metric.measure));
        return write_csv(out, outcome.metrics.iter().map(|metric| metric.name), [values]);
    };
    let records = (0..*rows).map(|row| columns.iter().map(move |column| column.cell(row)));
    write_csv(out, columns.iter().map(|column| column.name), records)
}
