//! Links, backbones, and the private links of hosts.

use super::dialect::Tag;
use super::{Fatal, Reader};
use crate::format::xml::{Element, XmlReader};
use crate::platform::description::{HostLinkDecl, LinkDecl, Position, ProfileKind, Routing};
use crate::platform::{Link, Name, Policy, ZoneId};
use crate::units::Dimension;

/// Each with whether it makes two links.
const POLICIES: [(&str, (Policy, bool)); 5] = [
    ("SHARED", (Policy::Shared, false)),
    ("SPLITDUPLEX", (Policy::Shared, true)),
    ("FULLDUPLEX", (Policy::Shared, true)),
    ("FATPIPE", (Policy::Fatpipe, false)),
    ("WIFI", (Policy::Wifi, false)),
];

const PROFILES: [(&str, ProfileKind); 3] = [
    ("bandwidth_file", ProfileKind::Bandwidth),
    ("latency_file", ProfileKind::Latency),
    ("state_file", ProfileKind::LinkState),
];

impl Reader {
    pub(super) fn link(&mut self, xml: &mut XmlReader, tag: Tag, zone: ZoneId) -> Fatal {
        let element = xml.element();
        let optional = ["latency", "sharing_policy", "bandwidth_file", "latency_file", "state_file", "state"];
        element.check(&["id|name", "bandwidth"], &optional, &mut self.diagnostics);
        let Some(id) = self.id(element) else { return xml.skip(&mut self.diagnostics) };
        let (name, at) = (self.link_name(id), self.at(element));
        let (policy, split) = self.policy(element, "sharing_policy").unwrap_or((Policy::Shared, false));
        let (bandwidth, rates) = match policy {
            Policy::Wifi => {
                let rates = self.quantities(element.get("bandwidth"), Dimension::Bandwidth);
                (rates[0], rates)
            }
            _ => (self.capacity(element, "bandwidth", Dimension::Bandwidth), Vec::new()),
        };
        let latency = self.quantity(element, "latency", Dimension::Time);
        let link = Link { on: self.is_on(element), ..Link::new(bandwidth, latency.unwrap_or(0.0), policy) };
        self.check_link(element, zone, link, latency.is_some());
        if tag == Tag::Backbone {
            self.set_backbone(element, zone, name);
        }
        for (attribute, kind) in PROFILES {
            self.profile_file(element, attribute, kind, name);
        }
        let properties = self.properties(xml)?;
        self.description.links.push(LinkDecl { name, zone, link, split, rates, properties, at });
        Ok(())
    }

    /// The policy, and whether it makes two links.
    pub(super) fn policy(&mut self, element: &Element, name: &str) -> Option<(Policy, bool)> {
        self.choice(element, name, &POLICIES)
    }

    /// Warns of links that a route of another zone used before they were declared.
    pub(super) fn warn_of_late_links(&mut self) {
        let description = &self.description;
        let mut is_declared = vec![false; description.link_names.count()];
        for link in
            description.links.iter().filter(|link| !std::mem::replace(&mut is_declared[link.name.index()], true))
        {
            let (first, zone) = (description.link_names.first_mention(link.name), description.zone(link.zone));
            // After the routes of its own zone, a link has its warning already.
            let follows_routes = || zone.routes.iter().next().is_some_and(|(route, _)| route.at.span < link.at.span);
            if first.file == link.at.file
                && first.span < link.at.span
                && zone.host_links.is_empty()
                && !follows_routes()
            {
                self.diagnostics.push_folded("late link", || {
                    let message = format!("SimGrid refuses a link declared after its use on line {}", first.span.line);
                    description.warning(link.at, message).help("move it up; `gridloom convert` does so")
                });
            }
        }
    }

    fn check_link(&mut self, element: &Element, zone: ZoneId, link: Link, has_latency: bool) {
        if link.policy == Policy::Wifi && self.description.zone(zone).routing != Routing::Wifi {
            self.diagnostics.push_folded("wifi link outside", || {
                element
                    .error("a WIFI link needs a Wifi zone")
                    .help("put it with its stations in a zone with `routing=\"Wifi\"`")
            });
        }
        if link.policy == Policy::Wifi && link.latency > 0.0 {
            self.diagnostics.push_folded("wifi latency", || {
                element.warning("SimGrid refuses a WIFI link with a latency").help("write `latency=\"0s\"`")
            });
        }
        if !has_latency && self.is_modern() {
            self.remarks.push_folded("no latency", || {
                element
                    .warning("the link has no `latency`; 0 is used, but SimGrid may refuse it")
                    .help("add `latency=\"0s\"`")
            });
        }
    }

    fn set_backbone(&mut self, element: &Element, zone: ZoneId, name: Name) {
        let declared = &mut self.description.zones[zone.index()];
        if declared.routing != Routing::Star {
            self.diagnostics.push_folded("misplaced backbone", || {
                element
                    .error("a <backbone> needs a zone with `routing=\"Cluster\"`")
                    .help("elsewhere, use <link> and <route>")
            });
        } else if declared.backbone.replace(name).is_some() {
            self.diagnostics
                .push_folded("second backbone", || element.error("the zone already has a backbone").help("remove one"));
        }
    }

    pub(super) fn host_link(&mut self, xml: &mut XmlReader, zone: ZoneId) -> Fatal {
        let element = xml.element();
        element.check(&["id", "up", "down"], &[], &mut self.diagnostics);
        if self.description.zone(zone).routing == Routing::Vivaldi {
            self.diagnostics.push_folded("vivaldi host_link", || {
                let warning = element.warning("this <host_link> is used, but in a Vivaldi zone SimGrid ignores it");
                warning.help("declare the host with <peer>")
            });
        }
        if let [Some(host), Some(up), Some(down)] = ["id", "up", "down"].map(|name| element.get(name)) {
            let (host, up, down, at) = (self.name(host), self.link_name(up), self.link_name(down), self.at(element));
            self.description.zones[zone.index()].host_links.push(HostLinkDecl { host, up, down, at });
        }
        self.end(xml)
    }

    /// Gives a peer or a host of a cabinet the links `link_<id>_UP` and `link_<id>_DOWN`.
    pub(super) fn add_private_links(&mut self, zone: ZoneId, host: Name, id: &str, links: [Link; 2], at: Position) {
        let [up, down] = [("UP", links[0]), ("DOWN", links[1])].map(|(ending, link)| {
            let name = self.description.link_names.intern(&format!("link_{id}_{ending}"), || at);
            self.description.links.push(LinkDecl::new(name, zone, link, at));
            name
        });
        self.description.zones[zone.index()].host_links.push(HostLinkDecl { host, up, down, at });
    }
}
