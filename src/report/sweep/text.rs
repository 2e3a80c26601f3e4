//! A sweep's results for a terminal.

use std::fmt;

use super::tables::{Overview, mean_cell, shown};
use crate::report::Grid;
use crate::runner::Cell;
use crate::study::sweep::{Factor, Place, Results};
use crate::units::grouped;

const SHOWN_ROWS: usize = 20;
const MOST_COLUMNS: usize = 6;

/// The mean of the objective for each combination, as far as that fits a screen.
impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(strategies) = common_strategies(self) {
            return side_by_side(f, self, strategies);
        }
        let overview = Overview::new(self, self.objectives());
        let mut grid = Grid::new(overview.titles());
        overview.rows().take(SHOWN_ROWS).for_each(|row| grid.push(row));
        write_rows(f, &grid, self.combinations.len())
    }
}

/// Their number, if all workloads have the same few strategies and one objective, and something else varies too.
fn common_strategies(results: &Results) -> Option<usize> {
    let workloads = &results.experiment.design.workloads;
    let names = |at: usize| workloads[at].strategies.iter().map(|strategy| &strategy.name);
    let count = workloads[0].strategies.len();
    let suits = (2..=MOST_COLUMNS).contains(&count) && results.combinations.len() > count;
    (suits && results.objectives().len() == 1 && (1..workloads.len()).all(|at| names(at).eq(names(0)))).then_some(count)
}

/// A column for each strategy.
fn side_by_side(f: &mut fmt::Formatter<'_>, results: &Results, strategies: usize) -> fmt::Result {
    let mut factors = results.varying_factors();
    factors.retain(|&factor| factor != Factor::Strategy);
    let names = results.combinations[..strategies].iter().map(|&place| results.label(place, Factor::Strategy));
    let mut grid = Grid::new(factors.iter().map(|&factor| results.name(factor)).chain(names));
    for places in results.combinations.chunks(strategies).take(SHOWN_ROWS) {
        let labels = factors.iter().map(|&factor| Cell::Text(shown(results, places[0], factor)));
        let mean = |&place: &Place| mean_cell(results, place, results.objective(place.workload));
        grid.push(labels.chain(places.iter().map(mean)));
    }
    let objective = results.metrics[results.objectives()[0]].name.replace('_', " ");
    match results.replications() {
        1 => writeln!(f, "The {objective} of single runs:\n")?,
        count => writeln!(f, "The {objective}, as means of {} replications:\n", grouped(count))?,
    }
    write_rows(f, &grid, results.combinations.len() / strategies)
}

fn write_rows(f: &mut fmt::Formatter<'_>, grid: &Grid, rows: usize) -> fmt::Result {
    write!(f, "{grid}")?;
    match rows.saturating_sub(SHOWN_ROWS) {
        0 => Ok(()),
        more => writeln!(f, "and {} more", grouped(more as u64)),
    }
}
