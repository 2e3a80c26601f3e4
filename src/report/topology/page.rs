//! A map on a page, where hosts can be searched for and their routes followed.

use serde::Serialize;

use super::label::split_number;
use super::routes::Routes;
use super::{Map, Node, Tints};
use crate::platform::description::Routing;
use crate::platform::wiring::Part;
use crate::report::Page;

/// Names that follow no pattern can be searched for up to this many, over all folded nodes.
const MOST_SERIES: usize = 40_000;

/// Host names: what stands before and after a number, and its first and last value. Without numbers, one name.
#[derive(Serialize)]
struct Series(String, String, Option<[u32; 2]>);

#[derive(Serialize)]
struct Data {
    /// By node: the hosts that it hides.
    hidden: Vec<Vec<Series>>,
    /// By edge: its ends, and whether it has no link.
    edges: Vec<(usize, usize, bool)>,
    routes: Option<Routes>,
}

impl Map {
    /// Adds the picture to a page.
    pub fn add_to(&self, page: &mut Page, title: &str, tints: &Tints) {
        let share = MOST_SERIES / self.nodes.iter().filter(|node| node.is_folded()).count().max(1);
        let data = Data {
            hidden: self.nodes.iter().map(|node| self.hidden_hosts(node, share)).collect(),
            edges: self.edges.iter().map(|edge| (edge.ends[0], edge.ends[1], edge.links.is_empty())).collect(),
            routes: self.routes(),
        };
        let caption = match data.routes {
            Some(_) => "Click two hosts to see their route. Scroll to zoom, and drag to move.",
            None => "The routes are too long for this page; `gridloom route` gives any of them.",
        };
        page.explorable(self.figure(title, tints), caption, include_str!("topology.js"), &data);
    }

    fn hidden_hosts(&self, node: &Node, most: usize) -> Vec<Series> {
        let routing = &self.platform.description().zone(node.zone).routing;
        if let (Some(Part::Cluster), Routing::Cluster(cluster)) = (node.part, routing) {
            let numbers = cluster.radical.ranges().iter().take(most).map(|(_, range)| [*range.start(), *range.end()]);
            return numbers.map(|ends| Series(cluster.prefix.clone(), cluster.suffix.clone(), Some(ends))).collect();
        }
        let mut all: Vec<Series> = Vec::new();
        for name in node.host_ids().filter(|_| node.is_folded()).map(|host| self.platform.host_name(host)) {
            let is_full = all.len() == most;
            match (split_number(&name), all.last_mut()) {
                (Some((prefix, number, suffix)), Some(Series(before, after, Some([_, last]))))
                    if (prefix, number.checked_sub(1), suffix) == (before, Some(*last), after) =>
                {
                    *last = number;
                }
                _ if is_full => break,
                (Some((prefix, number, suffix)), _) => {
                    all.push(Series(prefix.into(), suffix.into(), Some([number; 2])))
                }
                (None, _) => all.push(Series(name.to_string(), String::new(), None)),
            }
        }
        all
    }
}
