//! Hosts with their disks, routers, and peers.

use super::dialect::{Generation, OBSOLETE_OF_HOST, Tag};
use super::values::Properties;
use super::{Fatal, Reader};
use crate::diagnostic::Diagnostic;
use crate::format::xml::{Element, XmlReader};
use crate::platform::description::{DiskDecl, HostDecl, ProfileKind, RouterDecl, Routing, ZoneDecl};
use crate::platform::{Host, Link, Name, Policy, ZoneId};
use crate::units::{Dimension, counted, grouped, parse_count};

/// The most cores that one host may have.
const MAX_CORES: u64 = 1 << 24;

impl Reader {
    pub(super) fn host(&mut self, xml: &mut XmlReader, zone: ZoneId) -> Fatal {
        let element = xml.element();
        let profiles = ["speed_file|availability_file", "state_file"];
        let old = ["availability", "state", OBSOLETE_OF_HOST];
        let optional = ["core", "pstate", profiles[0], profiles[1], "coordinates|vivaldi", old[0], old[1], old[2]];
        element.check(&["id|name", "speed|power"], &optional, &mut self.diagnostics);
        let Some(id) = self.id(element) else { return xml.skip(&mut self.diagnostics) };
        let (name, at, coordinates) = (self.name(id), self.at(element), self.coordinates(element));
        let mut host = self.host_figures(element);
        self.host_profiles(element, name);
        let mut properties = Properties::new();
        while let Some(tag) = self.child(xml)? {
            match tag {
                Tag::Property => self.property(xml, &mut properties)?,
                Tag::Disk => self.disk(xml, name)?,
                Tag::Mount | Tag::OwnStorage => self.mount(xml, tag, name)?,
                _ => self.misplaced(xml, tag)?,
            }
        }
        host.properties = modern_properties(properties, host.cores);
        self.description.add_host(zone, HostDecl { name, host, coordinates, at });
        Ok(())
    }

    /// What hosts, peers and clusters say alike about a machine.
    pub(super) fn host_figures(&mut self, element: &Element) -> Host {
        let speed = self.get(element, "speed");
        let speeds = match speed.and_then(|speed| self.random_speed(speed)) {
            Some(drawn) => vec![drawn],
            None => self.quantities(speed, Dimension::Speed),
        };
        let cores = self.parsed(element, "core", |text| match parse_count(text)? {
            cores @ 1..=MAX_CORES => Ok(cores as u32),
            _ => Err(Diagnostic::error(format!("a host has from 1 to {} cores", grouped(MAX_CORES)))),
        });
        let pstate = self.parsed(element, "pstate", |text| match parse_count(text)? as usize {
            pstate if pstate < speeds.len() => Ok(pstate),
            pstate => {
                Err(Diagnostic::error(format!("there is no pstate {pstate} among {}", counted(speeds.len(), "speed")))
                    .help("pstates count from 0 along the comma-separated values of `speed`"))
            }
        });
        self.warn_if_removed(element, "availability", "use a `speed_file` that begins at date 0");
        let availability = self.parsed(element, "availability", |text| Dimension::Number.parse(text));
        let pstate = pstate.unwrap_or(0);
        Host {
            speed: speeds[pstate],
            cores: cores.unwrap_or(1),
            pstate,
            speeds,
            availability: availability.unwrap_or(1.0),
            on: self.is_on(element),
            properties: Properties::new(),
        }
    }

    fn host_profiles(&mut self, element: &Element, host: Name) {
        self.profile_file(element, "speed_file", ProfileKind::Speed, host);
        self.profile_file(element, "state_file", ProfileKind::HostState, host);
    }

    fn disk(&mut self, xml: &mut XmlReader, host: Name) -> Fatal {
        let element = xml.element();
        element.check(&["read_bw", "write_bw"], &["id"], &mut self.diagnostics);
        let disk = DiskDecl {
            name: element.get("id").map_or("/", |id| id.value()).to_owned(),
            host,
            read_bandwidth: self.capacity(element, "read_bw", Dimension::Bandwidth),
            write_bandwidth: self.capacity(element, "write_bw", Dimension::Bandwidth),
            at: self.at(element),
            properties: self.properties(xml)?,
        };
        self.description.disks.push(disk);
        Ok(())
    }

    pub(super) fn router(&mut self, xml: &mut XmlReader, zone: ZoneId) -> Fatal {
        let element = xml.element();
        element.check(&["id|name"], &["coordinates|vivaldi"], &mut self.diagnostics);
        if let Some(id) = self.id(element) {
            let router =
                RouterDecl { name: self.name(id), coordinates: self.coordinates(element), at: self.at(element) };
            self.description.add_router(zone, router);
        }
        self.end(xml)
    }

    /// A host with a link each way. In version 3 it is named `peer_<id>`, and its links have the latency `lat`.
    pub(super) fn peer(&mut self, xml: &mut XmlReader, outer: ZoneId) -> Fatal {
        let element = xml.element();
        let optional = ["coordinates", "lat", "speed_file|availability_file", "state_file"];
        element.check(&["id", "speed|power", "bw_in", "bw_out"], &optional, &mut self.diagnostics);
        let Some(id) = self.id(element) else { return xml.skip(&mut self.diagnostics) };
        let (at, coordinates, is_old) =
            (self.at(element), self.coordinates(element), self.generation == Some(Generation::V3));
        let name =
            if is_old { self.description.names.intern(&format!("peer_{}", id.value()), || at) } else { self.name(id) };
        let mut latency = self.quantity(element, "lat", Dimension::Time).unwrap_or(0.0);
        if !is_old && std::mem::take(&mut latency) > 0.0 {
            self.diagnostics.push_folded("peer latency", || {
                element
                    .warning("a peer's `lat` is ignored, as in SimGrid")
                    .help("give it as the third of `coordinates`")
            });
        }
        let zone = match self.description.zone(outer).routing {
            Routing::Vivaldi => outer,
            _ if is_old => {
                let own = ZoneDecl::new(self.name(id), Routing::Star, at);
                let own = self.description.add_zone(outer, own);
                let name = self.description.names.intern(&format!("router_{}", id.value()), || at);
                self.description.add_router(own, RouterDecl { name, coordinates, at });
                own
            }
            _ => {
                let error =
                    || element.error("a <peer> needs a Vivaldi zone").help("give its zone `routing=\"Vivaldi\"`");
                self.diagnostics.push_folded("misplaced peer", error);
                return xml.skip(&mut self.diagnostics);
            }
        };
        let links = ["bw_out", "bw_in"]
            .map(|name| Link::new(self.capacity(element, name, Dimension::Bandwidth), latency, Policy::Shared));
        self.add_private_links(zone, name, id.value(), links, at);
        let mut host = self.host_figures(element);
        self.host_profiles(element, name);
        host.properties = modern_properties(self.properties(xml)?, host.cores);
        self.description.add_host(zone, HostDecl { name, host, coordinates, at });
        Ok(())
    }
}

/// Gives the old properties of the energy model their present names and meaning.
pub(super) fn modern_properties(mut properties: Properties, cores: u32) -> Properties {
    for (old, new) in [("watt_per_state", "wattage_per_state"), ("watt_off", "wattage_off")] {
        let has_new = properties.iter().any(|(key, _)| key == new);
        if let Some((key, value)) = properties.iter_mut().find(|(key, _)| key == old && !has_new) {
            new.clone_into(key);
            let states: Vec<String> = value.split(',').map(|state| modern_wattage(state.trim(), cores)).collect();
            *value = states.join(", ");
        }
    }
    properties
}

/// The middle of three figures was the power of one busy core. Now it is where that line meets a load of 0.
fn modern_wattage(state: &str, cores: u32) -> String {
    let figures: Result<Vec<f64>, _> = state.split(':').map(|figure| figure.trim().parse()).collect();
    match figures.as_deref() {
        Ok(&[idle, one, all]) if cores > 1 => {
            format!("{idle}:{}:{all}", (one - (all - one) / f64::from(cores - 1)).max(0.0))
        }
        _ => state.to_owned(),
    }
}
