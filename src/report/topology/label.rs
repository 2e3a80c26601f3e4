//! The words on nodes and edges, and in their hover details.

use super::{Edge, Map, Node, Runs};
use crate::platform::description::Routing;
use crate::platform::wiring::Part;
use crate::platform::{LinkId, Policy, ZoneId};
use crate::report::svg::{shortened, text_width};
use crate::units::{Dimension, Seconds, counted, grouped};

/// More hosts than this show only their numbers, if those tell them apart.
const MOST_NAMED: usize = 12;
const LONGEST_LABEL: usize = 24;
const LINKS_IN_A_TIP: usize = 4;
/// The size of small text, as a share of the usual one.
const SMALL: f64 = 0.81;

/// A name around its last number.
pub(super) fn split_number(name: &str) -> Option<(&str, u32, &str)> {
    let head = name.trim_end_matches(|letter: char| !letter.is_ascii_digit());
    let prefix = head.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let digits = &head[prefix.len()..];
    let start = head.len() - digits.trim_start_matches('0').len().max(1).min(digits.len());
    Some((&name[..start], head[start..].parse().ok()?, &name[head.len()..]))
}

/// The first part of a domain name.
fn local(name: &str) -> &str {
    name.split_once('.')
        .filter(|parts| [parts.0, parts.1].iter().all(|part| part.contains(char::is_alphabetic)))
        .map_or(name, |(head, _)| head)
}

impl Map {
    pub(super) fn write_labels(&mut self) {
        for index in 0..self.nodes.len() {
            self.nodes[index].name = self.name_of(&self.nodes[index]);
        }
        self.numbering = self.shared_pattern();
        for index in 0..self.nodes.len() {
            let (label, size) = self.label_of(&self.nodes[index]);
            (self.nodes[index].label, self.nodes[index].size) = (label, size);
        }
    }

    fn name_of(&self, node: &Node) -> String {
        let platform = &self.platform;
        let is_whole_zone = node.zone != ZoneId::ROOT && node.hosts.len() == platform.hosts_in(node.zone).len();
        match (node.part, node.host_ids().next(), node.host_ids().next_back()) {
            (Some(Part::Host(host)), ..) => platform.host_name(host).into(),
            (Some(Part::Router(name)), ..) => platform.description().names[name].to_owned(),
            (_, Some(_), _) if is_whole_zone => platform.zone_name(node.zone).to_owned(),
            (_, Some(first), Some(last)) if first == last => platform.host_name(first).into(),
            (_, Some(first), Some(last)) if node.hosts.ranges().len() == 1 => {
                format!("{} … {}", local(&platform.host_name(first)), local(&platform.host_name(last)))
            }
            (_, Some(first), _) => format!("{}, …", local(&platform.host_name(first))),
            _ => node.links.iter().next().map_or(String::new(), |link| platform.link_name(LinkId::new(link)).into()),
        }
    }

    fn shared_pattern(&self) -> Option<String> {
        let hosts: Vec<&Node> = self.nodes.iter().filter(|node| node.is_host()).collect();
        let (prefix, _, suffix) = split_number(local(&hosts.get(MOST_NAMED)?.name))?;
        let fits = |node: &&Node| {
            split_number(local(&node.name)).is_some_and(|(before, _, after)| (before, after) == (prefix, suffix))
        };
        let domain = |node: &Node| node.name[local(&node.name).len()..].to_owned();
        let is_shared = hosts.iter().all(|node| fits(node) && domain(node) == domain(hosts[0]));
        is_shared.then(|| format!("{prefix}N{suffix}{}", domain(hosts[0])))
    }

    fn label_of(&self, node: &Node) -> (Vec<String>, [f64; 2]) {
        let number = split_number(local(&node.name)).filter(|_| node.is_host() && self.numbering.is_some());
        if let Some((_, number, _)) = number {
            return (vec![number.to_string()], [(SMALL * text_width(&number.to_string()) + 7.0).max(20.0), 20.0]);
        }
        let name = shortened(local(&node.name), LONGEST_LABEL);
        if !node.hosts.is_empty() {
            let figures = self.capacity(node);
            let width = (1.05 * text_width(&name)).max(SMALL * text_width(&figures)) + 10.0;
            return (vec![name, figures], [width, 32.0]);
        }
        let is_open_hub = self.platform.description().zone(node.zone).members.is_empty();
        match name.is_empty()
            || is_open_hub
            || name.ends_with("_router")
            || self.nodes.len() > 100
            || self.numbering.is_some()
        {
            true => (Vec::new(), [12.0, 12.0]),
            false => (vec![name.clone()], [SMALL * text_width(&name) + 11.0, 17.0]),
        }
    }

    /// The least and the most flop/s that a host of the node has, over all its cores.
    pub(super) fn speeds(&self, node: &Node) -> [f64; 2] {
        let distinct = if node.part.is_some() { 1 } else { usize::MAX };
        let hosts = node.host_ids().take(distinct).map(|host| self.platform.host(host));
        let speeds = hosts.map(|host| host.speed * f64::from(host.cores));
        speeds.fold([f64::INFINITY, 0.0], |[least, most], speed| [least.min(speed), most.max(speed)])
    }

    fn capacity(&self, node: &Node) -> String {
        let (count, [least, most]) = (node.hosts.len(), self.speeds(node));
        match count {
            1 => Dimension::Speed.show(most),
            _ if least == most => format!("{} × {}", grouped(count as u64), Dimension::Speed.show(most)),
            _ => counted(count, "host"),
        }
    }

    /// The hover details of a node.
    pub fn node_details(&self, node: &Node) -> String {
        let (platform, speed) = (&self.platform, |value| Dimension::Speed.show(value));
        let mut lines = vec![if node.name.is_empty() { "switch".to_owned() } else { node.name.clone() }];
        match (node.part, node.host_ids().next().zip(node.host_ids().next_back())) {
            (Some(Part::Router(_)), _) => lines.push("router".into()),
            (Some(Part::Host(_) | Part::Cluster), Some((first, _))) => {
                let host = platform.host(first);
                lines.push(format!("{} of {}", counted(host.cores as usize, "core"), speed(host.speed)));
            }
            (_, Some(_)) => lines.push(self.speeds(node).map(speed).join(" to ") + " per host"),
            _ => {}
        }
        if let Some((first, last)) =
            node.host_ids().next().zip(node.host_ids().next_back()).filter(|_| node.is_folded())
        {
            let [first, last] = [first, last].map(|host| platform.host_name(host));
            lines.insert(1, format!("{}, from {first} to {last}", counted(node.hosts.len(), "host")));
        }
        if let Routing::Cluster(cluster) = &platform.description().zone(node.zone).routing {
            lines.extend(cluster.topology.parameters().map(|sizes| format!("{} {sizes}", cluster.topology.name())));
        }
        if node.zone != ZoneId::ROOT && platform.zone_name(node.zone) != node.name {
            lines.push(format!("in {}", platform.zone_name(node.zone)));
        }
        lines.extend(self.link_lines(&node.links));
        lines.join("\n")
    }

    /// The hover details of an edge.
    pub fn edge_details(&self, edge: &Edge) -> String {
        if edge.links.is_empty() {
            "no link: crossing costs nothing".into()
        } else {
            self.link_lines(&edge.links).join("\n")
        }
    }

    /// The first links and the last, which in a cluster is the backbone.
    fn link_lines(&self, links: &Runs) -> Vec<String> {
        let line = |index| {
            let (name, link) = (self.platform.link_name(LinkId::new(index)), self.platform.link(LinkId::new(index)));
            let policy = match link.policy {
                Policy::Shared => "",
                Policy::Fatpipe => ", fatpipe",
                Policy::Wifi => ", wifi",
            };
            format!("{name}: {}, {}{policy}", Dimension::Bandwidth.show(link.bandwidth), Seconds(link.latency))
        };
        if links.len() <= LINKS_IN_A_TIP {
            return links.iter().map(line).collect();
        }
        let between = format!("({} more links)", grouped(links.len() as u64 - 3));
        links.iter().take(2).map(line).chain([between]).chain(links.iter().next_back().map(line)).collect()
    }

    /// The least byte/s among an edge's links.
    pub(super) fn bandwidth(&self, edge: &Edge) -> Option<f64> {
        edge.link_ids().map(|link| self.platform.link(link).bandwidth).reduce(f64::min)
    }
}
