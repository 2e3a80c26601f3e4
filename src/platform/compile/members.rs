//! Gives each host, router and zone its place, and each name its meaning.

use super::Compiler;
use crate::diagnostic::Diagnostic;
use crate::platform::cluster::{Cluster, Earlier, HostIndex};
use crate::platform::compiled::HostRun;
use crate::platform::description::{ClusterDecl, Member, Routing};
use crate::platform::routing::{Method, Point, Zone};
use crate::platform::{HostId, LinkId, MAX_HOSTS, MAX_LINKS, Name, Platform, ZoneId};
use crate::units::grouped;

/// By the name of the topology.
type Counters = rustc_hash::FxHashMap<&'static str, Earlier>;

impl Compiler {
    /// Tells whether the platform is within the limits.
    pub(super) fn place_members(&mut self) -> bool {
        self.place_zone(ZoneId::ROOT, &mut Counters::default())
    }

    fn place_zone(&mut self, zone: ZoneId, counters: &mut Counters) -> bool {
        let first_host = self.platform.host_count;
        if let Routing::Cluster(figures) = &self.platform.description.zone(zone).routing {
            self.place_cluster(zone, ClusterDecl::clone(figures), counters);
        }
        let mut is_leaf = true;
        for index in 0..self.platform.description.zone(zone).members.len() {
            let (point, member) = (Point::new(zone, index), self.platform.description.zone(zone).members[index]);
            self.declare(self.platform.description.declaration(member).0, point);
            match member {
                Member::Host(listed) => self.place_host(listed, point),
                Member::Router(_) => {}
                Member::Zone(inner) => {
                    let depth = self.platform.zones[zone.index()].depth + 1;
                    self.platform.zones[inner.index()] = Zone { point, depth, ..Zone::default() };
                    is_leaf = false;
                    if !self.place_zone(inner, counters) {
                        return false;
                    }
                }
            }
        }
        let placed = &mut self.platform.zones[zone.index()];
        (placed.hosts, placed.is_leaf) = (first_host..self.platform.host_count, is_leaf);
        self.within_limits(zone)
    }

    fn within_limits(&mut self, zone: ZoneId) -> bool {
        let counts = [(self.platform.host_count, MAX_HOSTS, "hosts"), (self.platform.link_count(), MAX_LINKS, "links")];
        let Some((_, limit, things)) = counts.into_iter().find(|(count, limit, _)| count > limit) else { return true };
        self.report("too large", self.platform.description.zone(zone).at, |_| {
            Diagnostic::error(format!("the platform has more than {} {things}", grouped(limit as u64)))
                .help("check the `radical` of its clusters")
        });
        false
    }

    fn place_host(&mut self, listed: usize, point: Point) {
        let platform = &mut self.platform;
        let host = platform.host_count;
        if !matches!(platform.host_runs.last(), Some(&(first, HostRun::Listed(start))) if start + host - first == listed)
        {
            platform.host_runs.push((host, HostRun::Listed(listed)));
        }
        platform.listed_hosts[listed] = (HostId::new(host), point);
        platform.host_count += 1;
    }

    fn place_cluster(&mut self, zone: ZoneId, figures: ClusterDecl, counters: &mut Counters) {
        let platform = &mut self.platform;
        let (hosts, router) = (figures.radical.count(), figures.router);
        let counter = counters.entry(figures.topology.name()).or_default();
        let earlier = *counter;
        *counter = Earlier { hosts: earlier.hosts + hosts, cables: earlier.cables + figures.topology.cables(hosts) };
        let first = (HostId::new(platform.host_count), LinkId::new(platform.link_count()));
        let cluster = Cluster::new(figures, zone, platform.zone_name(zone), first, earlier);
        platform.zones[zone.index()].method = Method::Cluster(platform.clusters.len());
        platform.host_runs.push((platform.host_count, HostRun::Cluster(platform.clusters.len())));
        platform.host_count += hosts;
        platform.clusters.push(cluster);
        if let Some(router) = router {
            self.declare(router, Point::new(zone, hosts));
        }
    }

    fn declare(&mut self, name: Name, point: Point) {
        match self.platform.points[name.index()] {
            None => self.platform.points[name.index()] = Some(point),
            Some(first) => self.report_twins([first, point]),
        }
    }

    /// Lets names stand for the hosts of clusters, none of which may be declared twice.
    pub(super) fn resolve_names(&mut self) {
        self.platform.cluster_hosts = HostIndex::new(&self.platform.clusters);
        for twins in self.platform.cluster_hosts.clashes(&self.platform.clusters) {
            self.report_twins(twins.map(|host| self.platform.point_of(host)));
        }
        for name in (0..self.platform.points.len()).map(Name::new) {
            let text = &self.platform.description.names[name];
            let Some(host) = self.platform.cluster_hosts.find(text).next() else { continue };
            let point = self.platform.point_of(host);
            if let Some(other) = self.platform.points[name.index()].replace(point) {
                self.report_twins([point, other]);
            }
        }
    }

    fn report_twins(&mut self, twins: [Point; 2]) {
        let mut places = twins.map(|point| self.platform.position_of(point));
        places.sort_by_key(|at| (at.file, at.span));
        self.report("repeated id", places[1], |platform: &Platform| {
            let error = Diagnostic::error(format!("`{}` is declared twice", platform.point_name(twins[0])));
            let error = error.label(format!("first declared on {}", platform.description.line_of(places[0])));
            match twins.iter().any(|point| platform.cluster_at(point.zone).is_some()) {
                true => error.help("a cluster's hosts are named prefix + number + suffix; change one of the three"),
                false => error.help("rename one: hosts, routers and zones all need different ids"),
            }
        });
    }
}
