//! Prepares each zone's way of finding routes.

use super::Compiler;
use crate::diagnostic::Diagnostic;
use crate::platform::compiled::{WIFI_RATE, Wire};
use crate::platform::description::{HostLinkDecl, Member, Routing};
use crate::platform::routing::{Graph, Hop, Method, Point, Star, Ties};
use crate::platform::{LinkId, Name, Platform, Policy, ZoneId};

impl Compiler {
    pub(super) fn choose_method(&mut self, zone: ZoneId) {
        let declared = self.platform.description.zone(zone);
        let takes_arms = matches!(declared.routing, Routing::Star | Routing::Vivaldi);
        if let Some(host_link) = declared.host_links.first().filter(|_| !takes_arms) {
            self.report("needless host_link", host_link.at, |platform| {
                Diagnostic::error(format!("<host_link> has no meaning in {}", platform.zone_phrase(zone)))
                    .help("give the zone `routing=\"Cluster\"`, or use <route>")
            });
        }
        self.platform.zones[zone.index()].method = match self.platform.description.zone(zone).routing {
            Routing::Cluster(_) => return,
            Routing::None => Method::None,
            Routing::Full => Method::Full,
            Routing::Floyd => Method::Shortest(Box::new(self.platform.graph(zone, Ties::Floyd))),
            Routing::Dijkstra => Method::Shortest(Box::new(self.platform.graph(zone, Ties::Dijkstra))),
            Routing::Star | Routing::Vivaldi => Method::Star(self.star(zone)),
            Routing::Wifi => self.wifi(zone),
        };
    }

    fn star(&mut self, zone: ZoneId) -> Star {
        let declared = self.platform.description.zone(zone);
        let members = || (0..declared.members.len()).map(|index| Point::new(zone, index));
        let mut star = Star {
            arms: vec![None; declared.members.len()],
            backbone: declared.backbone.and_then(|name| self.platform.wires[name.index()]).map(|wire| wire.up),
            sites: (declared.routing == Routing::Vivaldi).then(|| members().map(|at| self.platform.site(at)).collect()),
            inner_zones: members().map(|member| self.platform.zone_at(member).is_some()).collect(),
        };
        for index in 0..declared.host_links.len() {
            let host_link = self.platform.description.zone(zone).host_links[index];
            let Some((member, arm)) = self.arm(zone, host_link) else { continue };
            if star.arms[member.index()].replace(arm).is_some() {
                self.report("repeated host_link", host_link.at, |platform| {
                    Diagnostic::error(format!("`{}` has two <host_link>s", platform.point_name(member)))
                        .help("remove one")
                });
            }
        }
        star
    }

    fn arm(&mut self, zone: ZoneId, host_link: HostLinkDecl) -> Option<(Point, Wire)> {
        let user =
            |platform: &Platform| format!("the <host_link> of `{}`", &platform.description.names[host_link.host]);
        let [up, down] = [host_link.up, host_link.down].map(|name: Name| {
            let wire = self.platform.wires[name.index()];
            if wire.is_none() {
                self.report_unknown_link(name, user);
            }
            wire
        });
        let Some(member) = self.platform.points[host_link.host.index()] else {
            self.report_unknown(host_link.host, |_| "a <host_link>".to_owned());
            return None;
        };
        if member.zone != zone || self.platform.zone_at(member).is_some() {
            self.report("misplaced host_link", host_link.at, |platform| {
                Diagnostic::error(format!("{} names no host of {}", user(platform), platform.zone_phrase(zone)))
                    .help("put it in the zone that declares the host")
            });
            return None;
        }
        if up?.is_split() || down?.is_split() {
            self.report("whole link in host_link", host_link.at, |platform| {
                Diagnostic::warning(format!("{} names a whole split-duplex link; SimGrid refuses that", user(platform)))
                    .help("end the names in `_UP` and `_DOWN`")
            });
        }
        Some((member, Wire { up: up?.up, down: down?.down }))
    }

    fn wifi(&mut self, zone: ZoneId) -> Method {
        let platform = &self.platform;
        let declared = platform.description.zone(zone);
        let (at, named) = (declared.at, declared.property("access_point").map(str::to_owned));
        let access_point = named.as_ref().and_then(|name| platform.find_point(name)).filter(|point| point.zone == zone);
        let is_own = |link: &LinkId| platform.description.links[platform.link_declarations[link.index()]].zone == zone;
        let links: Vec<LinkId> = (0..platform.link_declarations.len()).map(LinkId::new).filter(is_own).collect();
        if let (Some(name), None) = (named, access_point) {
            self.report("unknown access point", at, |platform| {
                let members = 0..platform.description.zone(zone).members.len();
                Diagnostic::error(format!("the access point `{name}` is no host or router of this zone"))
                    .help("declare it inside the zone")
                    .suggest(&name, members.map(|index| platform.point_name(Point::new(zone, index))))
            });
        }
        match links[..] {
            [link] if self.platform.link(link).policy == Policy::Wifi => {
                self.check_stations(zone, link);
                Method::Wifi { link, access_point }
            }
            _ => {
                self.report("wifi link", at, |_| {
                    Diagnostic::error("a Wifi zone needs exactly one link, with `sharing_policy=\"WIFI\"`")
                        .help("declare wired links outside the zone")
                });
                Method::None
            }
        }
    }

    fn check_stations(&mut self, zone: ZoneId, link: LinkId) {
        for host in self.platform.hosts_in(zone) {
            if self.platform.zone_of(host) == zone && self.platform.wifi_rate(link, host).is_none() {
                self.report("wifi rate", self.platform.position_of(self.platform.point_of(host)), |platform| {
                    let (host, link) = (platform.host_name(host), platform.link_name(link));
                    Diagnostic::error(format!("the `{WIFI_RATE}` of `{host}` is not one of the rates of `{link}`"))
                        .help("give the index of a rate in the link's `bandwidth`, counted from 0")
                });
            }
        }
    }
}

impl Platform {
    fn graph(&self, zone: ZoneId, ties: Ties) -> Graph {
        let (declared, placed) = (self.description.zone(zone), &self.zones[zone.index()]);
        let mut appearance = vec![u32::MAX; declared.members.len()];
        let mut edges = Vec::new();
        for (index, (key, route, _)) in declared.routes.keyed().filter(|(_, route, _)| !route.bypass).enumerate() {
            let Some([from, to]) = self.ends_of(zone, &route).map(|ends| ends.map(|end| end.vertex)) else { continue };
            for (second, ends @ [source, target], key) in [(0, [from, to], key), (1, [to, from], key.backwards())] {
                appearance[source as usize] = appearance[source as usize].min(2 * index as u32 + second);
                if source != target && placed.table.get(source, target) == Some(key) {
                    edges.push(ends);
                }
            }
        }
        let mut links = Vec::new();
        Graph::new(&appearance, &edges, &placed.table, ties, |key| {
            links.clear();
            self.append_steps(declared.routes.get(key).1, key, &mut links);
            match links[..] {
                [link] if placed.is_leaf => (1, Hop::Link(link)),
                _ => (links.len() as u32, Hop::Route(key)),
            }
        })
    }

    /// Where a member of a Vivaldi zone is entered, and the coordinates of that host or router.
    fn site(&self, member: Point) -> Option<(Point, [f64; 3])> {
        let by_convention =
            self.zone_at(member).and_then(|zone| self.find_point(&format!("router_{}", self.zone_name(zone))));
        let inside = by_convention.filter(|router| self.outwards(*router).any(|around| around == member));
        let gateway = inside.or_else(|| self.only_gateway(member))?;
        let coordinates = match self.member_at(gateway)? {
            Member::Host(index) => self.description.hosts[index].coordinates,
            Member::Router(index) => self.description.routers[index].coordinates,
            Member::Zone(_) => None,
        };
        Some((gateway, coordinates?))
    }
}
