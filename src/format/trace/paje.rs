//! Paje: hosts and their lanes are containers, work is a state of a lane, and a transfer is a link between hosts.

use std::io::{self, Write};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Dialect, Owner, lane_name, status};
use crate::engine::{Action, Activity, Ending};
use crate::format::output::OutputFile;
use crate::platform::{HostId, LinkId, Platform};
use crate::runner::record::{Placed, Track};

/// The kinds of events, under the numbers that SimGrid gives them, and the types of containers and their contents.
const HEADER: &str = include_str!("header.paje");

pub struct Paje {
    platform: Arc<Platform>,
    /// The number of lanes that have been created.
    lanes: FxHashMap<(HostId, Track), u32>,
    links: FxHashSet<LinkId>,
}

impl Paje {
    pub fn new(platform: &Arc<Platform>) -> Self {
        Self { platform: Arc::clone(platform), lanes: FxHashMap::default(), links: FxHashSet::default() }
    }
}

impl Dialect for Paje {
    fn open(&mut self, out: &mut OutputFile) -> io::Result<()> {
        out.write_all(HEADER.as_bytes())?;
        self.platform.hosts().try_for_each(|id| {
            let (index, host) = (id.index(), self.platform.host(id));
            writeln!(out, "6 0 h{index} HOST 0 \"{}\"", quotable(&self.platform.host_name(id)))?;
            writeln!(out, "8 0 speed h{index} {}", host.speed * host.availability)?;
            writeln!(out, "8 0 core_count h{index} {}", host.cores)
        })
    }

    fn began(&mut self, out: &mut OutputFile, placed: &Placed) -> io::Result<()> {
        let Activity { action, host, amount, start, .. } = placed.activity;
        let (name, track, index) = (quotable(placed.name()), placed.track(), host.index());
        if let Action::Transfer(from) = action {
            return writeln!(out, "15 {start} TRANSFER 0 \"{name}\" h{} {} {amount}", from.index(), placed.key);
        }
        let created = self.lanes.entry((host, track)).or_default();
        for &lane in &placed.lanes {
            if lane == *created {
                // Readers list a lane without its host, so its name has both.
                let lane_name = format!("{} {}", quotable(&self.platform.host_name(host)), lane_name(track, lane));
                writeln!(out, "6 {start} h{index}.{}.{lane} LANE h{index} \"{lane_name}\"", track as u8)?;
                *created += 1;
            }
            writeln!(out, "12 {start} ACTIVITY h{index}.{}.{lane} \"{name}\" {amount}", track as u8)?;
        }
        Ok(())
    }

    fn ended(&mut self, out: &mut OutputFile, placed: &Placed, date: f64, ending: Ending) -> io::Result<()> {
        let (track, index) = (placed.track(), placed.activity.host.index());
        if track == Track::Network {
            writeln!(out, "16 {date} TRANSFER 0 \"{}\" h{index} {}", quotable(placed.name()), placed.key)?;
        } else {
            placed
                .lanes
                .iter()
                .try_for_each(|lane| writeln!(out, "13 {date} ACTIVITY h{index}.{}.{lane}", track as u8))?;
        }
        if ending != Ending::Done {
            writeln!(out, "17 {date} CUT_SHORT h{index} \"{} {}\"", quotable(placed.name()), status(ending))?;
        }
        Ok(())
    }

    fn set(&mut self, out: &mut OutputFile, date: f64, owner: Owner, variable: &str, value: f64) -> io::Result<()> {
        match owner {
            Owner::Host(host) => writeln!(out, "8 {date} {variable} h{} {value}", host.index()),
            Owner::Link(link) => {
                if self.links.insert(link) {
                    writeln!(
                        out,
                        "6 {date} l{} LINK 0 \"{}\"",
                        link.index(),
                        quotable(&self.platform.link_name(link))
                    )?;
                }
                writeln!(out, "8 {date} {variable} l{} {value}", link.index())
            }
        }
    }

    fn close(&mut self, _: &mut OutputFile) -> io::Result<()> {
        Ok(())
    }
}

/// Paje has no escapes, so what would end a string or a line is replaced.
fn quotable(name: &str) -> String {
    let replaced = |character: char| match character {
        '"' => '\'',
        _ if character.is_control() => ' ',
        _ => character,
    };
    if name.is_empty() { " ".into() } else { name.chars().map(replaced).collect() }
}
