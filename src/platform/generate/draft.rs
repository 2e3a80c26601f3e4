//! A description that is being generated.

use std::ops::Range;

use super::profiles;
use crate::diagnostic::{Diagnostics, Error};
use crate::platform::description::{
    ClusterDecl, Direction, HostDecl, LinkDecl, Position, RouteDecl, RouterDecl, Routing, Step, ZoneDecl,
};
use crate::platform::{Description, Host, Link, Name, Platform, Policy, Topology, ZoneId};
use crate::random::Seed;
use crate::spec::Arguments;

/// The figures of the loopback that SimGrid gives a host outside a cluster.
const LOOPBACK: Link = Link { bandwidth: 1e10, latency: 0.0, policy: Policy::Fatpipe, on: true };

#[derive(Default)]
pub(super) struct Draft {
    pub description: Description,
}

/// A declared link with two directions.
#[derive(Clone, Copy)]
pub(super) struct Duplex {
    pub up: Step,
    pub down: Step,
}

pub(super) fn host_name(number: usize) -> String {
    format!("node-{number}")
}

impl Draft {
    pub fn name(&mut self, text: &str) -> Name {
        self.description.names.intern(text, Position::default)
    }

    pub fn link_name(&mut self, text: &str) -> Name {
        self.description.link_names.intern(text, Position::default)
    }

    pub fn zone(&mut self, parent: ZoneId, name: &str, routing: Routing) -> ZoneId {
        let zone = ZoneDecl::new(self.name(name), routing, Position::default());
        self.description.add_zone(parent, zone)
    }

    pub fn host(&mut self, zone: ZoneId, number: usize, host: Host, coordinates: Option<[f64; 3]>) -> Name {
        let name = self.name(&host_name(number));
        self.description.add_host(zone, HostDecl { name, host, coordinates, at: Position::default() });
        name
    }

    pub fn router(&mut self, zone: ZoneId, name: &str) -> Name {
        let name = self.name(name);
        self.description.add_router(zone, RouterDecl { name, coordinates: None, at: Position::default() });
        name
    }

    pub fn link(&mut self, zone: ZoneId, name: &str, link: Link, split: bool) -> Name {
        let name = self.link_name(name);
        self.description.links.push(LinkDecl { split, ..LinkDecl::new(name, zone, link, Position::default()) });
        name
    }

    /// Declares the links `NAME_UP` and `NAME_DOWN`: as one, if they are alike.
    pub fn duplex(&mut self, zone: ZoneId, name: &str, [up, down]: [Link; 2]) -> Duplex {
        if up == down {
            let link = self.link(zone, name, up, true);
            return Duplex {
                up: Step { link, direction: Direction::Up },
                down: Step { link, direction: Direction::Down },
            };
        }
        let [up, down] = [("UP", up), ("DOWN", down)].map(|(half, link)| Step {
            link: self.link(zone, &format!("{name}_{half}"), link, false),
            direction: Direction::None,
        });
        Duplex { up, down }
    }

    /// A `<cluster>` of the hosts with these numbers. A flat one gets its router.
    pub fn cluster(
        &mut self,
        name: &str,
        numbers: Range<usize>,
        topology: Topology,
        host: Host,
        link: Link,
    ) -> ClusterDecl {
        let radical = format!("{}-{}", numbers.start, numbers.end - 1);
        ClusterDecl {
            prefix: "node-".into(),
            suffix: String::new(),
            radical: radical.parse().expect("a platform has fewer than 2^32 hosts"),
            router: (topology == Topology::Flat).then(|| self.name(&format!("{name}-switch"))),
            host,
            topology,
            link,
            split: true,
            backbone: None,
            limiter: None,
            loopback: Some(LOOPBACK),
        }
    }

    pub fn route(
        &mut self,
        zone: ZoneId,
        ends: [Name; 2],
        gateways: Option<[Name; 2]>,
        steps: &[Step],
        symmetrical: bool,
    ) {
        let gateways = gateways.map_or([None; 2], |gateways| gateways.map(Some));
        let route = RouteDecl { ends, gateways, symmetrical, bypass: false, at: Position::default() };
        let fits = self.description.zones[zone.index()].routes.push(&route, steps);
        assert!(fits, "the limits on generated platforms keep their routes far below what a zone holds");
    }

    /// Declares the routes each way, as one if every link is split-duplex.
    pub fn connect(
        &mut self,
        zone: ZoneId,
        ends: [Name; 2],
        gateways: Option<[Name; 2]>,
        there: &[Step],
        back: &[Step],
    ) {
        let is_symmetrical = there.iter().all(|step| step.direction != Direction::None);
        self.route(zone, ends, gateways, there, is_symmetrical);
        if !is_symmetrical {
            self.route(zone, [ends[1], ends[0]], gateways.map(|[exit, entry]| [entry, exit]), back, false);
        }
    }

    /// Adds the load and the failures that the arguments ask for.
    pub fn finish(mut self, hosts: usize, arguments: &Arguments, seed: Seed) -> Result<Platform, Error> {
        profiles::attach(&mut self, hosts, arguments, seed)?;
        self.compile()
    }

    pub fn compile(self) -> Result<Platform, Error> {
        Platform::compile(self.description, Diagnostics::default())
    }
}
