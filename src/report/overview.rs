//! The overview of a platform or a workflow, for a terminal or a page.

use std::fmt;

use super::{Grid, Page};
use crate::runner::{Cell, Measure};
use crate::study::overview::{PlatformOverview, WorkflowOverview};
use crate::units::{Bytes, Dimension, Flops, Seconds, grouped, significant};

/// The rows of a table in a terminal, and on a page.
const SCREEN_ROWS: usize = 14;
const PAGE_ROWS: usize = 100;

/// Headline figures, and tables with their headings.
pub struct Sheet {
    facts: Vec<(&'static str, String)>,
    tables: Vec<Listing>,
}

struct Listing {
    heading: String,
    titles: &'static [&'static str],
    rows: Vec<Vec<Cell>>,
}

impl Listing {
    fn new(heading: impl Into<String>, titles: &'static [&'static str]) -> Self {
        Self { heading: heading.into(), titles, rows: Vec::new() }
    }

    fn push(&mut self, cells: impl IntoIterator<Item = Cell>) {
        self.rows.push(cells.into_iter().collect());
    }
}

/// What can be summed up on a [`Sheet`].
pub trait Overview {
    /// The sheet, with tables of about `rows` rows at most.
    fn sheet(&self, rows: usize) -> Sheet;

    /// The sheet for a terminal.
    fn text(&self) -> String {
        self.sheet(SCREEN_ROWS).to_string()
    }

    /// A page with the headline figures, then what `draw` adds, then the tables.
    fn page(&self, title: &str, draw: impl FnOnce(&mut Page)) -> Page {
        let (mut page, Sheet { facts, tables }) = (Page::new(title), self.sheet(PAGE_ROWS));
        page.headlines(facts);
        draw(&mut page);
        for Listing { heading, titles, rows } in tables {
            page.heading(&heading);
            page.table(titles, rows);
        }
        page
    }
}

impl fmt::Display for Sheet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut facts = Grid::default();
        self.facts.iter().for_each(|(name, value)| facts.push([Cell::Text((*name).into()), Cell::Text(value.clone())]));
        write!(f, "{facts}")?;
        self.tables.iter().try_for_each(|Listing { heading, titles, rows }| {
            let mut grid = Grid::new(*titles);
            rows.iter().for_each(|row| grid.push(row.iter().cloned()));
            write!(f, "\n{heading}:\n{grid}")
        })
    }
}

fn count(number: usize) -> Cell {
    Cell::Number(number as f64, Measure::Count)
}

fn more(number: usize) -> [Cell; 1] {
    [Cell::Text(format!("and {} more", grouped(number as u64)))]
}

impl Overview for PlatformOverview {
    fn sheet(&self, rows: usize) -> Sheet {
        let facts = vec![
            ("hosts", grouped(self.total.hosts as u64)),
            ("cores", grouped(self.total.cores)),
            ("total speed", Dimension::Speed.show(self.total.speed)),
            ("links", grouped(self.links as u64)),
            ("zones", grouped(self.zones.len() as u64)),
        ];
        let mut links = Listing::new("Slowest links", &["link", "bandwidth", "latency", "others like it"]);
        for kind in &self.slowest_links {
            let (name, bandwidth) =
                (Cell::Text(kind.link.clone()), Cell::Text(Dimension::Bandwidth.show(kind.bandwidth)));
            links.push([name, bandwidth, Cell::Number(kind.latency, Measure::Time), count(kind.count - 1)]);
        }
        let zones = (!self.zones.is_empty()).then(|| self.zone_table(rows));
        let links = (self.links > 0).then_some(links);
        Sheet { facts, tables: zones.into_iter().chain(links).collect() }
    }
}

impl PlatformOverview {
    /// The outermost zones that fit.
    fn zone_table(&self, rows: usize) -> Listing {
        let mut depths: Vec<usize> = self.zones.iter().map(|zone| zone.depth).collect();
        depths.sort_unstable();
        let too_deep = depths.get(rows).map_or(usize::MAX, |depth| (*depth).max(2));
        let shown: Vec<_> = self.zones.iter().filter(|zone| zone.depth < too_deep).take(rows).collect();
        let mut grid = Listing::new("Zones", &["zone", "kind", "hosts", "cores", "speed"]);
        for zone in &shown {
            grid.push([
                Cell::Text("  ".repeat(zone.depth) + &zone.name),
                Cell::Text(zone.kind.clone()),
                count(zone.capacity.hosts),
                count(zone.capacity.cores as usize),
                Cell::Text(Dimension::Speed.show(zone.capacity.speed)),
            ]);
        }
        if shown.len() < self.zones.len() {
            grid.push(more(self.zones.len() - shown.len()));
        }
        grid
    }
}

impl Overview for WorkflowOverview {
    fn sheet(&self, rows: usize) -> Sheet {
        let facts = vec![
            ("tasks", grouped(self.tasks as u64)),
            ("edges", grouped(self.edges as u64)),
            ("work", Flops(self.flops).to_string()),
            ("data", Bytes(self.bytes).to_string()),
            ("layers", grouped(self.layers as u64)),
            ("widest layer", grouped(self.width as u64)),
            ("parallelism", self.parallelism.map_or("-".into(), significant)),
            ("critical path", Seconds(self.critical_time).to_string()),
        ];
        let (speed, bandwidth) = (Dimension::Speed.show(self.speed), Dimension::Bandwidth.show(self.bandwidth));
        let mut path =
            Listing::new(format!("Critical path at {speed} and {bandwidth}"), &["task", "computes", "then sends"]);
        for step in self.critical_path.iter().take(rows) {
            let [computes, sends] = [step.seconds, step.transfer_seconds].map(|time| Cell::Number(time, Measure::Time));
            path.push([Cell::Text(step.id.clone()), computes, sends]);
        }
        if self.critical_path.len() > rows {
            path.push(more(self.critical_path.len() - rows));
        }
        Sheet { facts, tables: vec![path] }
    }
}
