//! A Gantt chart in characters.

use super::group_name;
use crate::report::Grid;
use crate::runner::Cell;
use crate::runner::record::{HostLoad, Timeline};
use crate::units::Seconds;

const COLUMNS: usize = 60;
const MAX_ROWS: usize = 20;
/// For up to a quarter of the cores, a half, three quarters and all.
const SHADES: [char; 4] = ['░', '▒', '▓', '█'];
/// Less than this share of a column is its neighbour's, or rounding.
const TRACE: f64 = 0.02;

/// A line for each host or group of hosts, which together fit a screen.
pub fn text_gantt(timeline: &Timeline) -> String {
    let mut grid = Grid::default();
    let mut add = |name: String, line: String| grid.push([Cell::Text(name), Cell::Text(line)]);
    for load in timeline.host_loads(MAX_ROWS) {
        let line: String = (0..COLUMNS).map(|column| symbol(timeline, &load, column)).collect();
        add(group_name(timeline.platform(), &load), format!("|{line}|"));
    }
    add(String::new(), format!("0{:>width$}", Seconds(timeline.end()), width = COLUMNS + 1));
    add(String::new(), "░▒▓█ few to all cores busy   - receiving   x off".into());
    grid.to_string()
}

fn symbol(timeline: &Timeline, load: &HostLoad, column: usize) -> char {
    let [from, to] = [column, column + 1].map(|edge| timeline.end() * edge as f64 / COLUMNS as f64);
    let [busy, receiving, off] =
        [&load.busy, &load.receiving, &load.off].map(|series| series.mean((from, to), timeline.end()));
    if off >= 0.5 * load.hosts as f64 {
        'x'
    } else if busy > TRACE {
        SHADES[((4.0 * busy / load.cores - TRACE) as usize).min(3)]
    } else if receiving > TRACE {
        '-'
    } else {
        ' '
    }
}
