//! Platforms whose hosts have private links: a cluster, a grid of clusters, and peers.

use std::ops::Range;

use rand::RngExt;

use super::draft::{Draft, host_name};
use super::figures::{Cables, Draws, Machines, Stream, listed_hosts};
use super::{MAX_LISTED_HOSTS, parameter};
use crate::diagnostic::{Diagnostic, Error};
use crate::platform::description::{HostLinkDecl, Position, Routing};
use crate::platform::{Host, Link, MAX_HOSTS, Name, Platform, Policy, Topology, ZoneId};
use crate::random::Seed;
use crate::spec::{Arguments, Parameter};
use crate::units::{Dimension, grouped};

/// A grid has a route for each pair of sites.
const MAX_SITES: u64 = 500;

pub(super) const BACKBONE: &[Parameter] =
    &[parameter("backbone", None, "The bandwidth that all transfers within a cluster share; unlimited by default")];
pub(super) const SITES: &[Parameter] = &[
    parameter(
        "sites",
        Some("3"),
        "The number of sites. The hosts of a site are alike: each site draws its figures once",
    ),
    parameter("hosts", Some("8"), "The hosts of a site, or a distribution"),
];
pub(super) const WAN: &[Parameter] = &[
    parameter("wan-bandwidth", Some("100Mbps"), "The bandwidth of a site's wide-area link, or a distribution"),
    parameter("wan-latency", Some("5ms"), "Its latency, or a distribution. A transfer crosses two such links"),
    parameter("wan-up", None, "Another bandwidth for what leaves a site"),
];
pub(super) const PEERS: &[Parameter] = &[
    parameter("speed", Some("1Gf"), "The speed of a peer, or a distribution"),
    parameter("bandwidth", Some("100Mbps"), "The bandwidth at which it receives, or a distribution"),
    parameter("up", Some("10Mbps"), "The bandwidth at which it sends, or a distribution"),
    parameter("latency", Some("5ms"), "The latency of its access to the network, or a distribution"),
    parameter("spread", Some("50ms"), "The side of the square in which peers lie. Their distance adds to the latency"),
];

pub(super) fn cluster(arguments: &Arguments, seed: Seed) -> Result<Platform, Error> {
    let (mut machines, mut cables) = (Machines::new(arguments, seed)?, Cables::local(arguments, seed)?);
    let (mut draft, backbone) = (Draft::default(), backbone(arguments)?);
    let hosts = if !machines.speed.is_random() && cables.are_equal() {
        let hosts = arguments.count("hosts", 1..=MAX_HOSTS as u64)? as usize;
        draft.equal_hosts(ZoneId::ROOT, "cluster", 0..hosts, (machines.draw(), cables.draw()[0]), backbone);
        hosts
    } else {
        let hosts = listed_hosts(arguments, 1)?;
        draft.unequal_hosts(ZoneId::ROOT, "cluster", 0..hosts, || (machines.draw(), cables.draw()), backbone);
        hosts
    };
    draft.finish(hosts, arguments, seed)
}

pub(super) fn grid(arguments: &Arguments, seed: Seed) -> Result<Platform, Error> {
    let (mut machines, mut cables) = (Machines::new(arguments, seed)?, Cables::local(arguments, seed)?);
    let (mut wide_area, backbone) = (Cables::wide_area(arguments, seed)?, backbone(arguments)?);
    let (mut draft, mut sites, mut hosts) = (Draft::default(), Vec::new(), 0);
    let world = draft.zone(ZoneId::ROOT, "world", Routing::Full);
    let sizes = site_sizes(arguments, seed)?;
    let is_alone = sizes.len() == 1;
    for (index, size) in sizes.into_iter().enumerate() {
        let (name, numbers) = (format!("site-{index}"), hosts..hosts + size);
        let router = match (machines.draw(), cables.draw()) {
            (host, [up, down]) if up == down => draft.equal_hosts(world, &name, numbers, (host, up), backbone),
            figures => draft.unequal_hosts(world, &name, numbers, || figures.clone(), backbone),
        };
        if !is_alone {
            sites.push((draft.name(&name), router, draft.duplex(world, &format!("wan-{index}"), wide_area.draw())));
        }
        hosts += size;
    }
    for (index, &(site, router, link)) in sites.iter().enumerate() {
        for &(other, far_router, far_link) in &sites[index + 1..] {
            let (there, back) = ([link.up, far_link.down], [far_link.up, link.down]);
            draft.connect(world, [site, other], Some([router, far_router]), &there, &back);
        }
    }
    draft.finish(hosts, arguments, seed)
}

pub(super) fn peers(arguments: &Arguments, seed: Seed) -> Result<Platform, Error> {
    let (mut machines, mut cables) = (Machines::new(arguments, seed)?, Cables::local(arguments, seed)?);
    let (hosts, spread) = (listed_hosts(arguments, 1)?, arguments.quantity("spread", Dimension::Time)?);
    let (mut draft, mut random) = (Draft::default(), Stream::Shape.of(seed));
    let zone = draft.zone(ZoneId::ROOT, "internet", Routing::Vivaldi);
    // Coordinates are milliseconds, and keep microseconds.
    let coordinate = |seconds: f64| (seconds * 1e6).round().min(1e18) / 1e3;
    for number in 0..hosts {
        let links = cables.draw();
        let place = [spread * random.random::<f64>(), spread * random.random::<f64>(), links[0].latency];
        let host = draft.host(zone, number, machines.draw(), Some(place.map(coordinate)));
        let [up, down] = [("UP", links[0]), ("DOWN", links[1])].map(|(half, link)| {
            draft.link(zone, &format!("link_{}_{half}", host_name(number)), Link { latency: 0.0, ..link }, false)
        });
        draft.description.zones[zone.index()].host_links.push(HostLinkDecl { host, up, down, at: Position::default() });
    }
    draft.finish(hosts, arguments, seed)
}

fn backbone(arguments: &Arguments) -> Result<Option<Link>, Diagnostic> {
    let read = |text| match Dimension::Bandwidth.parse(text)? {
        0.0 => Err(Diagnostic::error("it must be above 0")),
        bandwidth => Ok(Link::new(bandwidth, 0.0, Policy::Shared)),
    };
    arguments.get("backbone").map(|_| arguments.read("backbone", read)).transpose()
}

fn site_sizes(arguments: &Arguments, seed: Seed) -> Result<Vec<usize>, Diagnostic> {
    let mut draws = Draws::positive(arguments, "hosts", Dimension::Number, Stream::Shape.of(seed))?;
    if !draws.is_random() {
        arguments.count("hosts", 1..=MAX_HOSTS as u64)?;
    }
    let sizes: Vec<f64> =
        (0..arguments.count("sites", 1..=MAX_SITES)?).map(|_| draws.draw().round().max(1.0)).collect();
    let most = if arguments.get("up").is_some() { MAX_LISTED_HOSTS } else { MAX_HOSTS };
    if sizes.iter().sum::<f64>() > most as f64 {
        let error = Diagnostic::error(format!("the grid would have more than {} hosts", grouped(most as u64)));
        return Err(error.help("use fewer sites, or smaller ones"));
    }
    Ok(sizes.into_iter().map(|size| size as usize).collect())
}

impl Draft {
    /// A `<cluster>`. Gives its router.
    fn equal_hosts(
        &mut self,
        parent: ZoneId,
        name: &str,
        numbers: Range<usize>,
        (host, link): (Host, Link),
        backbone: Option<Link>,
    ) -> Name {
        let mut cluster = self.cluster(name, numbers, Topology::Flat, host, link);
        cluster.backbone = backbone;
        self.zone(parent, name, Routing::Cluster(Box::new(cluster)));
        self.name(&format!("{name}-switch"))
    }

    /// The same wiring, host by host. Gives its router.
    fn unequal_hosts(
        &mut self,
        parent: ZoneId,
        name: &str,
        numbers: Range<usize>,
        mut figures: impl FnMut() -> (Host, [Link; 2]),
        backbone: Option<Link>,
    ) -> Name {
        let zone = self.zone(parent, name, Routing::Star);
        for number in numbers {
            let ((host, links), link) = (figures(), host_name(number));
            let host = self.host(zone, number, host, None);
            self.duplex(zone, &link, links);
            let [up, down] = ["UP", "DOWN"].map(|half| self.link_name(&format!("{link}_{half}")));
            self.description.zones[zone.index()].host_links.push(HostLinkDecl {
                host,
                up,
                down,
                at: Position::default(),
            });
        }
        let backbone = backbone.map(|link| self.link(zone, &format!("{name}_backbone"), link, false));
        self.description.zones[zone.index()].backbone = backbone;
        self.router(zone, &format!("{name}-switch"))
    }
}
