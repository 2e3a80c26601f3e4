//! Tori, fat trees and dragonflies, with SimGrid's routes for them.

use super::draft::Draft;
use super::figures::{Cables, Machines};
use super::parameter;
use crate::diagnostic::{Diagnostic, Error};
use crate::platform::description::{Routing, Step};
use crate::platform::{Host, Link, LinkId, MAX_HOSTS, Platform, Policy, Route, Router, Topology, ZoneId};
use crate::random::Seed;
use crate::spec::{Arguments, Parameter};
use crate::units::{grouped, parse_count};

/// A `<cluster>` holds only equal hosts and links. Unequal ones need a route for every pair.
const MAX_UNEQUAL_HOSTS: usize = 256;
const MAX_UNEQUAL_CABLES: usize = 100_000;

pub(super) const TORUS: &[Parameter] = &[parameter("dimensions", Some("4x4"), "The hosts along each dimension")];
pub(super) const FAT_TREE: &[Parameter] = &[
    parameter("children", Some("4,4"), "The hosts or switches under a switch, for each level from the bottom"),
    parameter("parents", None, "The switches above a node, for each level; by default as many ways up as down"),
    parameter("cables", None, "The parallel links to each parent, for each level; by default 1"),
];
pub(super) const DRAGONFLY: &[Parameter] = &[
    parameter("groups", Some("3"), "The number of groups, which is at most that of a chassis' routers"),
    parameter("chassis", Some("2"), "The chassis of a group"),
    parameter("routers", Some("3"), "The routers of a chassis"),
    parameter("hosts-per-router", Some("2"), "The hosts of a router"),
];

pub(super) fn torus(arguments: &Arguments, seed: Seed) -> Result<Platform, Error> {
    let sizes = arguments.read("dimensions", |text| match counts(text)? {
        sizes if sizes.contains(&1) => Err(Diagnostic::error("each dimension needs at least 2 hosts")),
        sizes => joined(&sizes).parse(),
    })?;
    build("torus", Topology::Torus(sizes), arguments, seed)
}

pub(super) fn fat_tree(arguments: &Arguments, seed: Seed) -> Result<Platform, Error> {
    let children = arguments.read("children", counts)?;
    let per_level = |key, usual: Vec<u64>| {
        let read = |text| match counts(text)? {
            numbers if numbers.len() == children.len() => Ok(numbers),
            _ => Err(Diagnostic::error(format!(
                "it needs a number for each of the {} levels of `children`",
                children.len()
            ))),
        };
        arguments.get(key).map_or(Ok(usual), |_| arguments.read(key, read))
    };
    let parents = per_level("parents", [&[1], &children[..children.len() - 1]].concat())?;
    let cables = per_level("cables", vec![1; children.len()])?;
    let levels = format!("{};{};{};{}", children.len(), joined(&children), joined(&parents), joined(&cables));
    build("fat-tree", Topology::FatTree(levels.parse()?), arguments, seed)
}

pub(super) fn dragonfly(arguments: &Arguments, seed: Seed) -> Result<Platform, Error> {
    let count = |key| arguments.count(key, 1..=MAX_HOSTS as u64);
    let sizes = format!(
        "{},1;{},1;{},1;{}",
        count("groups")?,
        count("chassis")?,
        count("routers")?,
        count("hosts-per-router")?
    );
    build("dragonfly", Topology::Dragonfly(sizes.parse()?), arguments, seed)
}

/// Reads `4x4`, `4,4` or `[4, 4]`.
fn counts(text: &str) -> Result<Vec<u64>, Diagnostic> {
    let count = |part| match parse_count(part)
        .map_err(|error| Diagnostic::from(error).help("write numbers such as `4x4` or `4,4`"))?
    {
        0 => Err(Diagnostic::error("each number must be at least 1")),
        count => Ok(count),
    };
    text.trim_matches(['[', ']']).split([',', 'x', 'X', '×']).map(count).collect()
}

fn joined(numbers: &[u64]) -> String {
    numbers.iter().map(u64::to_string).collect::<Vec<_>>().join(",")
}

fn build(name: &str, topology: Topology, arguments: &Arguments, seed: Seed) -> Result<Platform, Error> {
    let (mut machines, mut cables) = (Machines::new(arguments, seed)?, Cables::local(arguments, seed)?);
    let hosts = topology.hosts().unwrap_or(1);
    if !machines.speed.is_random() && cables.are_equal() {
        return equal(name, topology, machines.draw(), cables.draw()[0]).finish(hosts, arguments, seed);
    }
    if hosts > MAX_UNEQUAL_HOSTS || topology.cables(hosts) > MAX_UNEQUAL_CABLES {
        let (most, most_cables) = (MAX_UNEQUAL_HOSTS, grouped(MAX_UNEQUAL_CABLES as u64));
        let message = format!(
            "a {name} of unequal hosts or links lists every route, so it has at most {most} hosts and {most_cables} links"
        );
        return Err(Diagnostic::error(message)
            .help("give plain figures and no `up`; `available` can still vary the speeds")
            .into());
    }
    let model = equal(name, topology, Host::new(1.0), Link::new(1.0, 0.0, Policy::Shared));
    unequal(name, &model.compile()?, machines, cables).finish(hosts, arguments, seed)
}

fn equal(name: &str, topology: Topology, host: Host, link: Link) -> Draft {
    let mut draft = Draft::default();
    let cluster = draft.cluster(name, 0..topology.hosts().unwrap_or(1), topology, host, link);
    draft.zone(ZoneId::ROOT, name, Routing::Cluster(Box::new(cluster)));
    draft
}

/// Copies the routes of a cluster onto hosts and links with figures of their own.
fn unequal(name: &str, model: &Platform, mut machines: Machines, mut cables: Cables) -> Draft {
    let mut draft = Draft::default();
    let zone = draft.zone(ZoneId::ROOT, name, Routing::Full);
    let hosts: Vec<_> = model.hosts().map(|host| draft.host(zone, host.index(), machines.draw(), None)).collect();
    // The model's cables follow its default loopback, each as its half up and its half down.
    let first = model.loopback().index() + 1;
    let mut declared = vec![None; model.link_count() / 2];
    let (mut router, mut route) = (Router::default(), Route::default());
    for (from, to) in model.hosts().flat_map(|from| model.hosts().map(move |to| (from, to))) {
        if from == to || model.route(&mut router, from, to, &mut route).is_err() {
            continue;
        }
        let mut step = |link: &LinkId| {
            let (cable, is_down) = ((link.index() - first) / 2, (link.index() - first) % 2 == 1);
            let duplex =
                *declared[cable].get_or_insert_with(|| draft.duplex(zone, &format!("link-{cable}"), cables.draw()));
            if is_down { duplex.down } else { duplex.up }
        };
        let steps: Vec<Step> = route.links.iter().map(&mut step).collect();
        draft.route(zone, [hosts[from.index()], hosts[to.index()]], None, &steps, false);
    }
    draft
}
