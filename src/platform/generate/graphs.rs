//! Platforms that are a graph of links, routed along shortest paths.

use rand::RngExt;

use super::draft::Draft;
use super::figures::{Cables, Machines, Stream, listed_hosts};
use super::parameter;
use crate::diagnostic::{Diagnostic, Error};
use crate::platform::description::Routing;
use crate::platform::{Platform, ZoneId};
use crate::random::{Random, Seed};
use crate::spec::{Arguments, Parameter};
use crate::units::{Dimension, grouped};

const MAX_LINKS: usize = 4_000_000;
/// In Waxman's model, a new host weighs all earlier ones up to this many, and then a random sample of that size.
const CANDIDATES: usize = 256;

pub(super) const TREE: &[Parameter] = &[parameter("arity", Some("4"), "The most hosts or switches under a switch")];
pub(super) const RANDOM: &[Parameter] = &[
    parameter("model", Some("waxman"), "waxman prefers near hosts; barabasi-albert those with many links"),
    parameter("degree", Some("2"), "The links from each new host to earlier ones"),
    parameter(
        "alpha",
        Some("0.15"),
        "For waxman: the share of the map's diagonal over which a link gets e times rarer",
    ),
];

/// Hosts by number, then switches. A link's way up leads from the first to the second.
type Links = Vec<[usize; 2]>;

pub(super) fn star(arguments: &Arguments, seed: Seed) -> Result<Platform, Error> {
    let hosts = listed_hosts(arguments, 2)?;
    build("star", hosts, (1..hosts).map(|host| [host, 0]).collect(), arguments, seed)
}

pub(super) fn ring(arguments: &Arguments, seed: Seed) -> Result<Platform, Error> {
    let hosts = listed_hosts(arguments, 3)?;
    build("ring", hosts, (0..hosts).map(|host| [host, (host + 1) % hosts]).collect(), arguments, seed)
}

pub(super) fn tree(arguments: &Arguments, seed: Seed) -> Result<Platform, Error> {
    let (hosts, arity) = (listed_hosts(arguments, 2)?, arguments.count("arity", 2..=u32::MAX.into())? as usize);
    let (mut links, mut level) = (Links::new(), 0..hosts);
    while level.len() > 1 {
        links.extend(level.clone().map(|node| [node, level.end + (node - level.start) / arity]));
        level = level.end..level.end + level.len().div_ceil(arity);
    }
    build("tree", hosts, links, arguments, seed)
}

pub(super) fn random(arguments: &Arguments, seed: Seed) -> Result<Platform, Error> {
    let (hosts, degree) = (listed_hosts(arguments, 2)?, arguments.count("degree", 1..=64)? as usize);
    if hosts * degree > MAX_LINKS {
        let error = Diagnostic::error(format!("the graph would have more than {} links", grouped(MAX_LINKS as u64)));
        return Err(error.help("lower `hosts` or `degree`").into());
    }
    let alpha = arguments.read("alpha", |text| match Dimension::Number.parse(text)? {
        0.0 => Err(Diagnostic::error("it must be above 0")),
        alpha => Ok(alpha),
    })?;
    let random = &mut Stream::Shape.of(seed);
    let links = match arguments.choice("model", &[("waxman", true), ("barabasi-albert", false)])? {
        true => waxman(hosts, degree, alpha, random),
        false => barabasi_albert(hosts, degree, random),
    };
    build("network", hosts, links, arguments, seed)
}

/// Waxman's weights (1988) in a graph that grows host by host, which keeps it connected.
fn waxman(hosts: usize, degree: usize, alpha: f64, random: &mut Random) -> Links {
    let places: Vec<[f64; 2]> = (0..hosts).map(|_| [random.random(), random.random()]).collect();
    let (mut links, reach) = (Links::new(), alpha * std::f64::consts::SQRT_2);
    for (host, [x, y]) in places.iter().enumerate() {
        let mut candidates: Vec<usize> = match host {
            ..=CANDIDATES => (0..host).collect(),
            _ => (0..CANDIDATES).map(|_| random.random_range(0..host)).collect(),
        };
        candidates.sort_unstable();
        candidates.dedup();
        // Each waits an exponential time whose rate is its weight, and the first to arrive win. These are logarithms.
        let arrivals = candidates.into_iter().map(|other| {
            let distance = libm::hypot(x - places[other][0], y - places[other][1]);
            (distance / reach + libm::log(-libm::log(1.0 - random.random::<f64>())), other)
        });
        let mut arrivals: Vec<(f64, usize)> = arrivals.collect();
        arrivals.sort_by(|a, b| a.0.total_cmp(&b.0));
        links.extend(arrivals.into_iter().take(degree).map(|(_, other)| [host, other]));
    }
    links
}

/// Preferential attachment (Barabási and Albert, 1999), from a first few hosts that are all linked.
fn barabasi_albert(hosts: usize, degree: usize, random: &mut Random) -> Links {
    let mut links = Links::new();
    for host in 1..hosts {
        let mut chosen: Vec<usize> = if host <= degree { (0..host).collect() } else { Vec::new() };
        while chosen.len() < degree.min(host) {
            // A host is the end of as many links as its degree.
            let other = links[random.random_range(0..links.len())][usize::from(random.random::<bool>())];
            if !chosen.contains(&other) {
                chosen.push(other);
            }
        }
        links.extend(chosen.into_iter().map(|other| [host, other]));
    }
    links
}

fn build(name: &str, hosts: usize, links: Links, arguments: &Arguments, seed: Seed) -> Result<Platform, Error> {
    let (mut machines, mut cables) = (Machines::new(arguments, seed)?, Cables::local(arguments, seed)?);
    let mut draft = Draft::default();
    // SimGrid's Floyd routing takes time in the cube of the hosts.
    let zone = draft.zone(ZoneId::ROOT, name, Routing::Dijkstra);
    let mut nodes: Vec<_> = (0..hosts).map(|number| draft.host(zone, number, machines.draw(), None)).collect();
    let switches = links.iter().flatten().max().map_or(0, |last| last + 1 - hosts);
    nodes.extend((0..switches).map(|number| draft.router(zone, &format!("switch-{number}"))));
    for (number, ends) in links.into_iter().enumerate() {
        let link = draft.duplex(zone, &format!("link-{number}"), cables.draw());
        draft.connect(zone, ends.map(|end| nodes[end]), None, &[link.up], &[link.down]);
    }
    draft.finish(hosts, arguments, seed)
}
