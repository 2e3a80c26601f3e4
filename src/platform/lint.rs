//! What is legal in a platform, but rarely meant.

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashSet;

use super::description::{Position, Routing};
use super::routing::{Method, Point, Star};
use super::{HostId, Link, ModelKind, Platform, Policy, Target, ZoneId};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::units::counted;

/// Properties that SimGrid's plug-ins act on and we do not, with what they would do.
const UNSIMULATED: [(&str, &str); 5] = [
    ("remote_disk", "mounts a disk of another host"),
    ("wattage_range", "gives the power of a link"),
    ("watt_range", "gives the power of a link"),
    ("wifi_watt_values", "gives the power of a link"),
    ("plugin/dvfs/governor", "changes the pstate during a run"),
];

impl Platform {
    /// Further warnings, too slow or too fussy for every run: hosts cut off, links unused, and what SimGrid refuses.
    pub fn lint(&self) -> Vec<Diagnostic> {
        let mut found = Diagnostics::default();
        found.extend(self.description.remarks.iter().cloned());
        if self.options.kind != Some(ModelKind::Constant) {
            self.zones().for_each(|zone| self.lint_reach(zone, &mut found));
            self.lint_gateways(&mut found);
            self.lint_unused_links(&mut found);
        } else if let Some(link) = self.links().find(|link| *link != self.loopback()) {
            let warning =
                Diagnostic::warning("under the model `Constant` links have no effect, and SimGrid refuses them");
            found.push(self.at_link(warning.help("remove the links, or choose another `network/model`"), link));
        }
        self.lint_properties(&mut found);
        found.finish().unwrap_or_default()
    }

    /// Warns of speeds and bandwidths of 0 that no profile raises. The time goes with the declarations, not the hosts.
    pub(super) fn warn_of_zeros(&self, found: &mut Diagnostics) {
        let profiled: FxHashSet<Target> = self.bindings.iter().map(|binding| binding.target).collect();
        let (description, names) = (&self.description, &self.description.names);
        let mut warn = |at: Position, subject: std::fmt::Arguments<'_>, figure: &str| {
            found.push_folded("zero capacity", || {
                let warning =
                    description.warning(at, format!("{subject} has a {figure} of 0, so work on it never ends"));
                warning.help(format!("give it a {figure} above 0"))
            });
        };
        for (declared, (host, _)) in description.hosts.iter().zip(&self.listed_hosts) {
            if declared.host.speed == 0.0
                || (declared.host.availability == 0.0 && !profiled.contains(&Target::Speed(*host)))
            {
                warn(declared.at, format_args!("the host `{}`", &names[declared.name]), "speed");
            }
        }
        for declared in description.links.iter().filter(|declared| declared.link.bandwidth == 0.0) {
            if self.wires[declared.name.index()].is_some_and(|wire| !profiled.contains(&Target::Bandwidth(wire.up))) {
                warn(declared.at, format_args!("the link `{}`", &description.link_names[declared.name]), "bandwidth");
            }
        }
        for disk in description.disks.iter().filter(|disk| disk.read_bandwidth.min(disk.write_bandwidth) == 0.0) {
            warn(disk.at, format_args!("the disk `{}`", disk.name), "bandwidth");
        }
        for cluster in &self.clusters {
            let (figures, name, at) =
                (&cluster.figures, self.zone_name(cluster.zone), description.zone(cluster.zone).at);
            if figures.host.speed == 0.0 {
                warn(at, format_args!("each host of `{name}`"), "speed");
            }
            for (link, attribute) in
                [(Some(figures.link), "bw"), (figures.backbone, "bb_bw"), (figures.loopback, "loopback_bw")]
            {
                if link.is_some_and(|link: Link| link.bandwidth == 0.0) {
                    warn(at, format_args!("a link of `{name}` (`{attribute}`)"), "bandwidth");
                }
            }
        }
    }

    /// The hosts that a member is or holds.
    fn hosts_at(&self, member: Point) -> std::ops::Range<usize> {
        match (self.zone_at(member), self.host_at(member)) {
            (Some(zone), _) => self.zones[zone.index()].hosts.clone(),
            (None, host) => host.map_or(0..0, |host| host.index()..host.index() + 1),
        }
    }

    fn members(&self, zone: ZoneId) -> impl Iterator<Item = Point> {
        (0..self.description.zone(zone).members.len()).map(move |index| Point::new(zone, index))
    }

    fn lint_reach(&self, zone: ZoneId, found: &mut Diagnostics) {
        match &self.zones[zone.index()].method {
            Method::Full | Method::Shortest(_) | Method::None => self.lint_islands(zone, found),
            Method::Star(star) => self.lint_star(zone, star, found),
            Method::Wifi { .. } | Method::Cluster(_) => {}
        }
    }

    /// Warns of each group of members with hosts that no route joins to the group with the most.
    fn lint_islands(&self, zone: ZoneId, found: &mut Diagnostics) {
        let declared = self.description.zone(zone);
        let mut groups = UnionFind::<u32>::new(declared.members.len());
        for ends in declared.routes.iter().filter_map(|(route, _)| self.ends_of(zone, &route)) {
            if let [Some(from), Some(to)] = ends.map(|end| self.outwards(end).find(|around| around.zone == zone)) {
                groups.union(from.vertex, to.vertex);
            }
        }
        // By group: the first member with hosts, and the number of hosts.
        let mut islands = indexmap::IndexMap::<u32, (Point, usize)>::new();
        for member in self.members(zone).filter(|member| !self.hosts_at(*member).is_empty()) {
            islands.entry(groups.find_mut(member.vertex)).or_insert((member, 0)).1 += self.hosts_at(member).len();
        }
        let Some(&(mainland, _)) = islands.values().rev().max_by_key(|(_, hosts)| *hosts) else { return };
        if islands.len() > 1 && declared.routes.count() == 0 {
            let message = format!("{} has no routes, so its members cannot reach each other", self.zone_phrase(zone));
            let at = if zone == ZoneId::ROOT { self.position_of(islands[1].0) } else { declared.at };
            let help = "add routes, unless the hosts only compute or the network model is `Constant`";
            return found.push_folded("no routes", || self.description.warning(at, message).help(help));
        }
        for &(member, hosts) in islands.values().filter(|(member, _)| *member != mainland) {
            found.push_folded("island", || {
                let [name, other] = [member, mainland].map(|member| self.point_name(member));
                let warning = self
                    .description
                    .warning(self.position_of(member), format!("`{name}` is unreachable from `{other}`"));
                warning
                    .label(format!("{} cut off", counted(hosts, "host")))
                    .help(format!("add {}", self.route_sample([mainland, member])))
            });
        }
    }

    fn lint_star(&self, zone: ZoneId, star: &Star, found: &mut Diagnostics) {
        for member in self.members(zone).filter(|member| !self.hosts_at(*member).is_empty()) {
            let (lack, help) = match &star.sites {
                Some(sites) if sites[member.index()].is_none() => {
                    ("has no coordinates, and is unreachable", "add `coordinates=\"x y z\"`")
                }
                None if star.inner_zones[member.index()] => {
                    ("is unreachable: `Cluster` routing cannot join zones", "give the outer zone `routing=\"Full\"`")
                }
                None if star.arms[member.index()].is_none() => {
                    ("has no <host_link>, so no link of its own", "add a <host_link> for it")
                }
                _ => continue,
            };
            found.push_folded("no arm", || {
                self.description
                    .warning(self.position_of(member), format!("`{}` {lack}", self.point_name(member)))
                    .help(help)
            });
        }
    }

    /// A Full zone lets a host without a route to its gateway through for free.
    fn lint_gateways(&self, found: &mut Diagnostics) {
        let outer_zones = self.zones().filter(|zone| !self.zones[zone.index()].is_leaf);
        let routes = outer_zones.flat_map(|zone| self.description.zone(zone).routes.keyed());
        let mut gateways: Vec<Point> = routes.flat_map(|(key, route, _)| self.gateways(&route, key)).collect();
        gateways.sort_unstable();
        gateways.dedup();
        for gateway in gateways {
            let zone = &self.zones[gateway.zone.index()];
            if !zone.is_leaf || self.description.zone(gateway.zone).routing != Routing::Full {
                continue;
            }
            let is_unjoined = |host: &Point| *host != gateway && zone.table.get(host.vertex, gateway.vertex).is_none();
            let mut unjoined = self.hosts_in(gateway.zone).map(|host: HostId| self.point_of(host)).filter(is_unjoined);
            let Some(host) = unjoined.next() else { continue };
            found.push_folded("free gateway", || {
                let [name, exit] = [host, gateway].map(|point| self.point_name(point));
                self.description
                    .warning(
                        self.position_of(host),
                        format!("`{name}` has no route to its gateway `{exit}`, and reaches it for free"),
                    )
                    .label(format!("this holds for {} of the zone", counted(1 + unjoined.count(), "host")))
                    .help(format!("unless that is meant, add {}", self.route_sample([host, gateway])))
            });
        }
    }

    fn lint_unused_links(&self, found: &mut Diagnostics) {
        let mut used = vec![false; self.description.links.len()];
        self.zones().flat_map(|zone| self.links_used_in(zone)).for_each(|link| used[link] = true);
        for (declared, _) in
            self.description.links.iter().zip(used).filter(|(link, used)| !used && link.link.policy != Policy::Wifi)
        {
            found.push_folded("unused link", || {
                let message = format!("no route uses the link `{}`", &self.description.link_names[declared.name]);
                self.description.warning(declared.at, message).help("list it in a route with <link_ctn>, or remove it")
            });
        }
    }

    /// An index into the description's links for each use that a zone makes of one.
    pub(crate) fn links_used_in(&self, zone: ZoneId) -> impl Iterator<Item = usize> {
        let declared = self.description.zone(zone);
        let steps = declared.routes.iter().flat_map(|(_, steps)| steps).map(|step| step.link);
        let arms = declared.host_links.iter().flat_map(|arm| [arm.up, arm.down]);
        let wires = steps.chain(arms).chain(declared.backbone).filter_map(|name| self.wires[name.index()]);
        wires.flat_map(|wire| [wire.up, wire.down]).filter_map(|link| self.declaration_of(link))
    }

    fn lint_properties(&self, found: &mut Diagnostics) {
        let description = &self.description;
        let of_hosts = description.hosts.iter().map(|host| (&host.host.properties, host.at));
        let of_links = description.links.iter().map(|link| (&link.properties, link.at));
        let of_zones = description.zones.iter().map(|zone| (&zone.properties, zone.at));
        for (properties, at) in of_hosts.chain(of_links).chain(of_zones) {
            for (key, effect) in UNSIMULATED.iter().filter(|(key, _)| properties.iter().any(|(own, _)| own == key)) {
                found.push_folded("unsimulated property", || {
                    let warning = description.warning(at, format!("the property `{key}` is not simulated"));
                    warning.help(format!("in SimGrid it {effect}; here it changes nothing"))
                });
            }
        }
    }
}
