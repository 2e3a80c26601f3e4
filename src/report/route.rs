//! A route as text or CSV.

use std::fmt;
use std::io::{self, Write};

use super::{Grid, write_csv};
use crate::runner::{Cell, Measure};
use crate::study::route::{Limit, Passage, Transfer};
use crate::units::{Bytes, Dimension, Seconds, counted, significant};

/// A longer route shows half as many links from each end.
const SHOWN_LINKS: usize = 40;

impl fmt::Display for Passage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let links = counted(self.links.len(), "link");
        writeln!(f, "{} to {}: {links}, model {}", self.from.escape_debug(), self.to.escape_debug(), self.model)?;
        if self.limit != Limit::Constant {
            write!(f, "\n{}", self.link_table())?;
        }
        if let Some(transfer) = &self.transfer {
            write!(f, "\n{}", self.time_table(transfer))?;
        }
        writeln!(f)?;
        self.remarks().iter().try_for_each(|remark| writeln!(f, "{remark}"))
    }
}

fn per_second(bytes: f64) -> String {
    Dimension::Bandwidth.show(bytes)
}

fn quoted(names: &[String]) -> String {
    names.iter().map(|name| format!("`{}`", name.escape_debug())).collect::<Vec<_>>().join(", ")
}

impl Passage {
    fn link_table(&self) -> Grid {
        let mut grid = Grid::new(["link", "bandwidth", "latency", "sharing"]);
        let mut row = |name: &str, bandwidth: Option<f64>, latency: f64, sharing: &str| {
            let bandwidth = bandwidth.map_or(Cell::Empty, |bandwidth| Cell::Text(per_second(bandwidth)));
            let latency = Cell::Number(latency, Measure::Time);
            grid.push([Cell::Text(name.into()), bandwidth, latency, Cell::Text(sharing.into())]);
        };
        let hidden = SHOWN_LINKS / 2..self.links.len().saturating_sub(SHOWN_LINKS / 2);
        for (index, (name, hop)) in self.links.iter().zip(&self.hops).enumerate() {
            if !hidden.contains(&index) {
                row(name, Some(hop.bandwidth), hop.latency, hop.sharing);
            } else if index == hidden.start {
                let hops = || self.hops[hidden.clone()].iter();
                let least = hops().map(|hop| hop.bandwidth).reduce(f64::min);
                row(&format!("({} more)", hidden.len()), least, hops().map(|hop| hop.latency).sum(), "");
            }
        }
        if self.coordinate_latency > 0.0 {
            row("(coordinates)", None, self.coordinate_latency, "");
        }
        row("whole route", self.bandwidth, self.latency, "");
        grid
    }

    fn time_table(&self, transfer: &Transfer) -> Grid {
        let mut grid = Grid::default();
        let mut row = |name: &str, seconds: Option<f64>, reason: String| {
            let time = seconds.map_or(Cell::Text("never".into()), |seconds| Cell::Number(seconds, Measure::Time));
            grid.push([Cell::Text(name.into()), time, Cell::Text(reason)]);
        };
        if self.limit != Limit::Constant {
            let factor = significant(self.latency_factor);
            let scaled = format!("{} times the model's latency factor of {factor}", Seconds(self.latency));
            row(
                "latency",
                Some(transfer.latency_time),
                if self.latency_factor == 1.0 { String::new() } else { scaled },
            );
            let pace = self.rate.map(|rate| format!("{} at {}", Bytes(transfer.bytes), per_second(rate)));
            row("payload", transfer.payload_time, pace.unwrap_or_default());
        }
        row("time", transfer.time, String::new());
        grid
    }

    fn remarks(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        if self.transfer.is_some_and(|transfer| transfer.payload_time.is_some_and(|time| time < transfer.latency_time))
        {
            remarks.push("Latency takes most of the time, so more bandwidth would gain little.".to_owned());
        }
        match self.blocked_by.as_slice() {
            [] => remarks.extend(self.limit_remarks()),
            links => remarks.push(format!("No data passes {}: off, or without bandwidth.", quoted(links))),
        }
        if !self.varying.is_empty() {
            remarks.push(format!("A profile changes {}; these are the declared figures.", quoted(&self.varying)));
        }
        if let Some(path) = &self.faster_path {
            let (size, time) = (Bytes(path.bytes), Seconds(path.time));
            remarks.push(format!("A faster path exists: {} would carry {size} in about {time}.", quoted(&path.links)));
            remarks.push(
                "Floyd and Dijkstra zones take the fewest links, however slow. A <bypassRoute> overrides them.".into(),
            );
        }
        remarks
    }

    fn limit_remarks(&self) -> Vec<String> {
        let mut remarks = match &self.limit {
            Limit::Constant => vec![format!("The model gives every message {}.", Seconds(self.latency_factor))],
            Limit::NoLink => vec!["No link is crossed, so every size takes the same time.".to_owned()],
            Limit::Window { window, bound, link_bound } => vec![
                format!(
                    "The TCP window limits the rate: {} per round trip of {} is {}, where the links allow {}.",
                    Bytes(*window),
                    Seconds(2.0 * self.latency),
                    per_second(*bound),
                    per_second(*link_bound)
                ),
                "More bandwidth would not help; less latency or a larger `--cfg=network/TCP-gamma:BYTES` would.".into(),
            ],
            Limit::Link { link, bandwidth, crossings, cross_traffic } => {
                let place = match crossings {
                    0 => ", which only the way back crosses,".to_owned(),
                    1 => String::new(),
                    _ => format!(", which the route crosses {crossings} times,"),
                };
                let (link, share) = (link.escape_debug(), significant(100.0 * cross_traffic));
                let limit = format!("The link `{link}`{place} limits the rate with its {}.", per_second(*bandwidth));
                let acknowledgements = format!("Cross-traffic: acknowledgements load it with {share}% of the rate.");
                [limit].into_iter().chain((*cross_traffic > 0.0).then_some(acknowledgements)).collect()
            }
        };
        if let Some(rate) = self.rate.filter(|_| self.bandwidth_factor != 1.0) {
            let factor = significant(self.bandwidth_factor);
            remarks
                .push(format!("With the model's bandwidth factor of {factor}, payload moves at {}.", per_second(rate)));
        }
        remarks
    }
}

/// Writes a row per link.
pub fn csv(passage: &Passage, out: &mut dyn Write) -> io::Result<()> {
    let rows = passage.links.iter().zip(&passage.hops).map(|(name, hop)| {
        let [bandwidth, latency] = [hop.bandwidth, hop.latency].map(|value| Cell::Number(value, Measure::Number));
        let time = Cell::number(passage.transfer.and_then(|transfer| transfer.time), Measure::Time);
        [Cell::Text(name.clone()), bandwidth, latency, Cell::Text(hop.sharing.into()), time]
    });
    write_csv(out, ["link", "bandwidth", "latency", "sharing", "transfer_time"], rows)
}
