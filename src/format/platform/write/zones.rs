//! Zones and their routes.

use std::io;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Writer;
use crate::format::xml::{Tag, property_tags};
use crate::platform::description::{HostLinkDecl, Member, Position, Routing, ZoneDecl};
use crate::platform::{Connection, LinkId, Name, Platform, ZoneId};

fn is_zone(member: Member) -> bool {
    matches!(member, Member::Zone(_))
}

impl Writer<'_> {
    pub(super) fn zone(&mut self, zone: ZoneId) -> io::Result<()> {
        let declared = self.platform.description().zone(zone);
        if let Routing::Cluster(cluster) = &declared.routing {
            return self.cluster(zone, cluster);
        }
        let name =
            if zone == ZoneId::ROOT { self.fresh_name("world".into()) } else { self.platform.zone_name(zone).into() };
        self.xml.open(Tag::new("zone").with("id", name).with("routing", declared.routing.name()))?;
        property_tags(&declared.properties).try_for_each(|property| self.xml.element(property, []))?;
        let has_zones = declared.members.iter().copied().any(is_zone);
        self.warn_of_routing(declared, has_zones);
        // Beside zones, a host or router gets a zone of its own, which also takes its route to itself.
        let is_inner = |route: &Connection<'_>| has_zones && !route.bypass && route.members[0] == route.members[1];
        let inner_routes = has_zones.then(|| self.platform.connections(zone).filter(is_inner).collect::<Vec<_>>());
        let arms = self.resources(zone, inner_routes.as_deref())?;
        self.links_needed(self.platform.links_used_in(zone))?;
        for arm in arms {
            let description = self.platform.description();
            let half = |link: Name, ending| {
                let name = &description.link_names[link];
                if self.platform.find_link(name).is_some() { name.to_owned() } else { format!("{name}{ending}") }
            };
            let tag = Tag::new("host_link").with("id", &description.names[arm.host]);
            self.xml.element(tag.with("up", half(arm.up, "_UP")).with("down", half(arm.down, "_DOWN")), [])?;
        }
        for route in self.platform.connections(zone).filter(|route| !is_inner(route)) {
            self.route(&route, has_zones)?;
        }
        self.xml.close()
    }

    fn warn_of_routing(&mut self, zone: &ZoneDecl, has_zones: bool) {
        match zone.routing {
            Routing::Vivaldi if has_zones => {
                self.warn(
                    "vivaldi zones",
                    zone.at,
                    "SimGrid cannot route between the zones of a Vivaldi zone",
                    "use peers",
                );
            }
            Routing::Wifi => {
                let help = "a program for SimGrid must set each station's rate";
                self.warn("wifi", zone.at, "SimGrid takes no Wifi rates from XML", help);
            }
            _ => {}
        }
    }

    /// Writes links and members in their old order, which is that of their random draws. Gives the host links left.
    ///
    /// `inner_routes` is present if hosts and routers need zones of their own.
    fn resources(&mut self, zone: ZoneId, inner_routes: Option<&[Connection<'_>]>) -> io::Result<Vec<HostLinkDecl>> {
        let description = self.platform.description();
        let declared = description.zone(zone);
        let links = std::mem::take(&mut self.links[zone.index()]);
        let mut arms: FxHashMap<Name, HostLinkDecl> = FxHashMap::default();
        if declared.routing == Routing::Vivaldi {
            // SimGrid heeds no <host_link> here; <peer> is the only way to give a host links.
            arms.extend(declared.host_links.iter().map(|arm| (arm.host, *arm)));
            let private: FxHashSet<Name> = arms.values().flat_map(|arm| [arm.up, arm.down]).collect();
            for link in links.iter().filter(|link| private.contains(&description.links[**link].name)) {
                self.is_written[*link] = true;
            }
        }
        // Among zones, SimGrid refuses a link that comes first.
        let precedes = |link: usize, at: Position| {
            let own = description.links[link].at;
            inner_routes.is_none() && (own.file, own.span) < (at.file, at.span)
        };
        let mut links = links.into_iter().peekable();
        for &member in &declared.members {
            let (name, at) = description.declaration(member);
            while let Some(link) = links.next_if(|link| precedes(*link, at)) {
                self.link(link)?;
            }
            match (member, inner_routes, arms.get(&name)) {
                (Member::Host(host), _, Some(arm)) => self.peer(host, arm)?,
                (Member::Host(_) | Member::Router(_), Some(routes), _) => self.wrapped(member, routes)?,
                _ => self.member(member)?,
            }
        }
        links.try_for_each(|link| self.link(link))?;
        Ok(if arms.is_empty() { declared.host_links.clone() } else { Vec::new() })
    }

    /// SimGrid wants a link declared before its use, so one that is still to come moves here, if it can.
    fn links_needed(&mut self, links: impl Iterator<Item = usize>) -> io::Result<()> {
        let description = self.platform.description();
        let can_move = |link: &usize| {
            let declared = &description.links[*link];
            declared.rates.is_empty() && description.zone(declared.zone).backbone != Some(declared.name)
        };
        links.filter(can_move).try_for_each(|link| self.link(link))
    }

    fn member(&mut self, member: Member) -> io::Result<()> {
        match member {
            Member::Host(index) => self.host(index),
            Member::Router(index) => self.router(index),
            Member::Zone(zone) => self.zone(zone),
        }
    }

    fn wrapped(&mut self, member: Member, inner_routes: &[Connection<'_>]) -> io::Result<()> {
        self.xml.open(Tag::new("zone").with("id", self.zone_around(member)).with("routing", "Full"))?;
        self.member(member)?;
        for route in inner_routes.iter().filter(|route| route.members[0] == Some(member)) {
            self.links_needed(route.links.iter().filter_map(|link| self.platform.declaration_of(*link)))?;
            self.route(route, false)?;
        }
        self.xml.close()
    }

    /// The name of a zone, or of the one that is made for a host or router.
    fn zone_around(&self, member: Member) -> String {
        let description = self.platform.description();
        let name = &description.names[description.declaration(member).0];
        if is_zone(member) { name.to_owned() } else { self.fresh_name(format!("{name}_zone")) }
    }

    fn route(&mut self, route: &Connection<'_>, between_zones: bool) -> io::Result<()> {
        if route.links.is_empty() {
            return Ok(());
        }
        let zones = match route.members {
            [Some(from), Some(to)] if between_zones && (!route.bypass || is_zone(from) && is_zone(to)) => {
                Some([from, to])
            }
            _ => None,
        };
        if route.bypass && between_zones && zones.is_none() {
            let help = "use <bypassZoneRoute>";
            self.warn("deep bypass", route.at, "SimGrid heeds a bypass between hosts only within one zone", help);
        }
        let tags = |way: [usize; 2]| {
            let [exit, entry] = way.map(|end| &route.gateways[end]);
            match zones.map(|zones| way.map(|end| self.zone_around(zones[end]))) {
                Some([from, to]) => {
                    let tag = Tag::new(if route.bypass { "bypassZoneRoute" } else { "zoneRoute" });
                    tag.with("src", from).with("dst", to).with("gw_src", exit).with("gw_dst", entry)
                }
                None => {
                    Tag::new(if route.bypass { "bypassRoute" } else { "route" }).with("src", exit).with("dst", entry)
                }
            }
        };
        let (there, back, platform) = (tags([0, 1]), tags([1, 0]), self.platform);
        let steps = |links: &[LinkId]| links.iter().map(|link| step(platform, *link)).collect::<Vec<_>>();
        let one_way = |tag: Tag| tag.maybe("symmetrical", (!route.bypass).then_some("NO"));
        let mirrors = |(out, home): (&LinkId, &LinkId)| half(platform, *out).is_some() == (out != home);
        match &route.way_back {
            Some(links) if route.links.iter().zip(links.iter().rev()).all(mirrors) => {
                self.xml.compact(there, steps(&route.links))
            }
            Some(links) => {
                self.xml.compact(one_way(there), steps(&route.links))?;
                self.xml.compact(one_way(back), steps(links))
            }
            None => self.xml.compact(one_way(there), steps(&route.links)),
        }
    }
}

/// The whole link and the direction, for half of a declared split-duplex link.
fn half(platform: &Platform, link: LinkId) -> Option<(&str, &'static str)> {
    let description = platform.description();
    let declared = &description.links[platform.declaration_of(link)?];
    let direction = || if platform.link_name(link).ends_with("_UP") { "UP" } else { "DOWN" };
    declared.split.then(|| (&description.link_names[declared.name], direction()))
}

fn step(platform: &Platform, link: LinkId) -> Tag {
    match half(platform, link) {
        Some((whole, direction)) => Tag::new("link_ctn").with("id", whole).with("direction", direction),
        None => Tag::new("link_ctn").with("id", platform.link_name(link)),
    }
}
