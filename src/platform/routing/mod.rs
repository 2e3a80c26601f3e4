//! Routes: each zone finds the way among its own members, and gateways join the parts.

mod connection;
mod detour;
mod explain;
mod graph;
mod search;
mod star;
mod table;

use std::ops::Range;

pub use self::connection::Connection;
pub(super) use self::graph::{Graph, Hop};
use self::search::Searches;
pub(super) use self::search::Ties;
pub(super) use self::star::Star;
pub(super) use self::table::Table;
use rustc_hash::FxHashMap;

use super::cluster::Cluster;
use super::description::{Direction, Member, RouteDecl, RouteKey, Steps};
use super::{HostId, LinkId, Platform, ZoneId};

/// The links that data crosses from one host to another.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Route {
    /// In order. A link may be listed more than once.
    pub links: Vec<LinkId>,
    /// Seconds on top of the links' latencies, from Vivaldi coordinates.
    pub extra_latency: f64,
}

/// There is no route. [`Platform::no_route`] tells why.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no route")]
pub struct NoRoute {
    /// The members of one zone that it could not join.
    gap: [Point; 2],
}

/// What finding routes on one platform reuses from call to call, in bounded memory. Each thread needs its own.
#[derive(Debug, Default)]
pub struct Router {
    searches: Searches,
    /// The paths being followed, outermost first.
    hops: Vec<Hop>,
}

/// A direct member of a zone: a host, a router or a zone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Point {
    pub zone: ZoneId,
    /// Among the zone's members; in a cluster, the rank.
    pub vertex: u32,
}

impl Point {
    #[inline]
    pub fn new(zone: ZoneId, index: usize) -> Self {
        Self { zone, vertex: index as u32 }
    }

    #[inline]
    pub fn index(self) -> usize {
        self.vertex as usize
    }
}

#[derive(Debug, Default)]
pub(super) struct Zone {
    /// Its place in its parent.
    pub point: Point,
    pub depth: usize,
    /// With those of the zones inside it.
    pub hosts: Range<usize>,
    /// Whether no zone is inside it.
    pub is_leaf: bool,
    pub method: Method,
    /// The declared routes between its members.
    pub table: Table,
    /// The bypasses whose ends part in this zone, each with the zone that declares it.
    pub bypasses: FxHashMap<[Point; 2], (ZoneId, RouteKey)>,
}

#[derive(Debug, Default)]
pub(super) enum Method {
    #[default]
    None,
    Full,
    Shortest(Box<Graph>),
    Star(Star),
    Wifi {
        link: LinkId,
        access_point: Option<Point>,
    },
    /// An index into the platform's clusters.
    Cluster(usize),
}

impl Platform {
    /// Replaces `route` with the one from a host to another, or to itself.
    #[inline]
    pub fn route(&self, router: &mut Router, from: HostId, to: HostId, route: &mut Route) -> Result<(), NoRoute> {
        route.links.clear();
        route.extra_latency = 0.0;
        let ends = [self.point_of(from), self.point_of(to)];
        self.append(router, ends, route)?;
        if route.links.is_empty() && route.extra_latency == 0.0 {
            return Err(NoRoute { gap: self.parting(ends) });
        }
        Ok(())
    }

    #[inline]
    pub(super) fn cluster_at(&self, zone: ZoneId) -> Option<&Cluster> {
        match self.zones[zone.index()].method {
            Method::Cluster(index) => Some(&self.clusters[index]),
            _ => None,
        }
    }

    pub(super) fn access_point(&self, zone: ZoneId) -> Option<Point> {
        match self.zones[zone.index()].method {
            Method::Wifi { access_point, .. } => access_point,
            _ => None,
        }
    }

    /// The members of the deepest zone that holds both points, which are or hold them.
    #[inline]
    pub(super) fn parting(&self, [mut a, mut b]: [Point; 2]) -> [Point; 2] {
        while a.zone != b.zone {
            let (above_a, above_b) = (&self.zones[a.zone.index()], &self.zones[b.zone.index()]);
            if above_a.depth >= above_b.depth { a = above_a.point } else { b = above_b.point }
        }
        [a, b]
    }

    /// A point, then each zone around it but the root.
    pub(super) fn outwards(&self, point: Point) -> impl Iterator<Item = Point> {
        std::iter::successors(Some(point), |at| (at.zone != ZoneId::ROOT).then(|| self.zones[at.zone.index()].point))
    }

    /// Appends the route between two hosts or routers.
    pub(super) fn append(&self, router: &mut Router, ends: [Point; 2], route: &mut Route) -> Result<(), NoRoute> {
        let members @ [from, to] = self.parting(ends);
        let zone = &self.zones[from.zone.index()];
        if let Some(bypass) = self.find_bypass(zone, ends) {
            return self.append_bypass(router, ends, bypass, route);
        }
        let gap = NoRoute { gap: members };
        let declared = || zone.table.get(from.vertex, to.vertex);
        match &zone.method {
            Method::Cluster(index) => self.clusters[*index].route(from.index(), to.index(), &mut route.links),
            Method::None => return Err(gap),
            _ if from == to && declared().is_some() => self.append_declared(router, ends, declared(), route)?,
            Method::Full | Method::Shortest(_) if from == to => route.links.push(self.loopback()),
            // As in SimGrid, a Full zone that does not join a host to its gateway lets it through for free.
            Method::Full if declared().is_none() && members != ends => return Err(gap),
            Method::Full => self.append_declared(router, ends, declared(), route)?,
            Method::Shortest(graph) => {
                let first = router.hops.len();
                let found = graph.path(members, &mut router.searches, &mut router.hops);
                let result = if found { self.append_path(router, graph, ends, first, route) } else { Err(gap) };
                router.hops.truncate(first);
                return result;
            }
            Method::Star(star) => {
                let [exit, entry] = star.gateways(members).ok_or(gap)?;
                self.append_if_apart(router, [ends[0], exit], route)?;
                star.append(from.index(), to.index(), route).ok_or(gap)?;
                self.append_if_apart(router, [entry, ends[1]], route)?;
            }
            Method::Wifi { .. } if members != ends => return Err(gap),
            Method::Wifi { link, access_point } => {
                route.links.extend(ends.iter().filter(|end| Some(**end) != *access_point).map(|_| *link));
            }
        }
        Ok(())
    }

    #[inline]
    fn append_if_apart(&self, router: &mut Router, ends: [Point; 2], route: &mut Route) -> Result<(), NoRoute> {
        if ends[0] == ends[1] { Ok(()) } else { self.append(router, ends, route) }
    }

    fn append_declared(
        &self,
        router: &mut Router,
        ends: [Point; 2],
        key: Option<RouteKey>,
        route: &mut Route,
    ) -> Result<(), NoRoute> {
        let Some(key) = key else { return Ok(()) };
        let entry = self.cross(router, ends[0], (self.parting(ends)[0].zone, key), false, route)?;
        self.append_if_apart(router, [entry, ends[1]], route)
    }

    /// Follows the router's hops from `first` on.
    fn append_path(
        &self,
        router: &mut Router,
        graph: &Graph,
        ends: [Point; 2],
        first: usize,
        route: &mut Route,
    ) -> Result<(), NoRoute> {
        let zone = self.parting(ends)[0].zone;
        let mut here = ends[0];
        for index in first..router.hops.len() {
            match router.hops[index] {
                Hop::Link(link) => route.links.push(link),
                // SimGrid's Dijkstra lists the links of each edge backwards.
                Hop::Route(key) => here = self.cross(router, here, (zone, key), graph.ties == Ties::Dijkstra, route)?,
            }
        }
        if self.zones[zone.index()].is_leaf { Ok(()) } else { self.append_if_apart(router, [here, ends[1]], route) }
    }

    /// Goes from `here` to a declared route's first gateway and along it. Gives its second gateway.
    #[inline]
    fn cross(
        &self,
        router: &mut Router,
        here: Point,
        (zone, key): (ZoneId, RouteKey),
        reversed: bool,
        route: &mut Route,
    ) -> Result<Point, NoRoute> {
        let (declared, steps) = self.description.zone(zone).routes.get(key);
        let [exit, entry] = self.gateways(&declared, key);
        if !self.zones[zone.index()].is_leaf {
            self.append_if_apart(router, [here, exit], route)?;
        }
        let start = route.links.len();
        self.append_steps(steps, key, &mut route.links);
        if reversed {
            route.links[start..].reverse();
        }
        Ok(entry)
    }

    /// Appends the links of a declared route, whose names are all known.
    #[inline]
    pub(super) fn append_steps(&self, steps: Steps<'_>, key: RouteKey, links: &mut Vec<LinkId>) {
        let start = links.len();
        for step in steps {
            let wire = self.wires[step.link.index()];
            let down = (step.direction == Direction::Down) != key.is_backwards();
            links.extend(wire.map(|wire| if down { wire.down } else { wire.up }));
        }
        if key.is_backwards() {
            links[start..].reverse();
        }
    }

    /// The hosts or routers where a checked route begins and ends, in the key's direction.
    #[inline]
    pub(super) fn gateways(&self, route: &RouteDecl, key: RouteKey) -> [Point; 2] {
        let gateway = |end: usize| {
            let point = self.points[route.gateways[end].unwrap_or(route.ends[end]).index()].unwrap_or_default();
            self.only_gateway(point).unwrap_or(point)
        };
        let first = usize::from(key.is_backwards());
        [gateway(first), gateway(1 - first)]
    }

    /// A host or router itself. For a zone, the one way in that needs no naming: its only router, or only member.
    #[inline]
    pub(super) fn only_gateway(&self, point: Point) -> Option<Point> {
        let Some(zone) = self.zone_at(point) else { return Some(point) };
        if let Some(cluster) = self.cluster_at(zone) {
            return cluster.figures.router.map(|_| Point::new(zone, cluster.hosts.len()));
        }
        let members = &self.description.zone(zone).members;
        let mut routers = (0..members.len()).filter(|index| matches!(members[*index], Member::Router(_)));
        match (routers.next(), routers.next()) {
            (Some(index), None) => Some(Point::new(zone, index)),
            _ if members.len() == 1 => self.only_gateway(Point::new(zone, 0)),
            _ => None,
        }
    }

    /// The bypass whose ends are nearest to the points, in SimGrid's order of trial.
    #[inline]
    fn find_bypass(&self, zone: &Zone, ends: [Point; 2]) -> Option<(ZoneId, RouteKey)> {
        if zone.bypasses.is_empty() {
            return None;
        }
        let pairs = self.outwards(ends[0]).enumerate().flat_map(|(up_from, from)| {
            self.outwards(ends[1]).enumerate().filter_map(move |(up_to, to)| {
                Some(((up_from.max(up_to), up_from.min(up_to), up_from), *zone.bypasses.get(&[from, to])?))
            })
        });
        pairs.min_by_key(|(order, _)| *order).map(|(_, bypass)| bypass)
    }

    #[cold]
    fn append_bypass(
        &self,
        router: &mut Router,
        ends: [Point; 2],
        (zone, key): (ZoneId, RouteKey),
        route: &mut Route,
    ) -> Result<(), NoRoute> {
        let (declared, steps) = self.description.zone(zone).routes.get(key);
        let [exit, entry] = self.gateways(&declared, key);
        let is_zone =
            declared.ends.map(|name| self.points[name.index()].is_some_and(|end| self.zone_at(end).is_some()));
        // Unlike a zoneRoute, a bypass makes an end that is its own gateway talk to itself first.
        if is_zone[0] {
            self.append(router, [ends[0], exit], route)?;
        }
        self.append_steps(steps, key, &mut route.links);
        if is_zone[1] { self.append(router, [entry, ends[1]], route) } else { Ok(()) }
    }
}
