//! The true routes between the nodes of a map, found here so that a page needs no routing of its own.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::Serialize;

use super::{Map, Node};
use crate::platform::{HostId, LinkId, Route, Router};

/// Past this many steps, or links, the routes would make a page of megabytes, and are left out.
const MOST_STEPS: usize = 600_000;
const MOST_LINKS: usize = 30_000;

/// A folded node sends from its first host. It receives there too, but on its last host from itself.
#[derive(Serialize)]
pub(super) struct Routes {
    /// By node; None for one without a host.
    trees: Vec<Option<Tree>>,
    /// The name, the byte/s, the seconds, and the class of the element that shows it.
    links: Vec<(String, f64, f64, Option<String>)>,
}

/// The routes from one host, which share their beginnings. Step 0 is the empty route.
#[derive(Default, Serialize)]
struct Tree {
    /// The host's name, and that of the node's last host.
    hosts: [String; 2],
    /// For each later step, how many steps back its predecessor is.
    back: Vec<usize>,
    /// For each later step, an index into `Routes::links`.
    link: Vec<usize>,
    /// For each node, the last step of the route to it, or -1.
    ends: Vec<isize>,
    /// The nodes to which coordinates add latency, with the seconds.
    extra: Vec<(usize, f32)>,
}

impl Map {
    pub(super) fn routes(&self) -> Option<Routes> {
        let (mut links, mut router, mut trees, mut steps) = (IndexSet::default(), Router::default(), Vec::new(), 0);
        for node in &self.nodes {
            let tree = self.tree(node, &mut router, &mut links);
            steps += tree.as_ref().map_or(0, |tree| tree.link.len());
            if steps > MOST_STEPS || links.len() > MOST_LINKS {
                return None;
            }
            trees.push(tree);
        }
        let owners = self.owners();
        let described = links.into_iter().map(|id: LinkId| {
            let owner = owners[..owners.partition_point(|(run, _)| run.start <= id.index())].last();
            let element = owner.filter(|(run, _)| run.contains(&id.index())).map(|(_, class)| class.clone());
            let link = self.platform.link(id);
            (self.platform.link_name(id).into(), link.bandwidth, link.latency, element)
        });
        Some(Routes { trees, links: described.collect() })
    }

    fn tree(&self, source: &Node, router: &mut Router, links: &mut IndexSet<LinkId, FxBuildHasher>) -> Option<Tree> {
        let ends @ [from, last]: [HostId; 2] = [source.host_ids().next()?, source.host_ids().next_back()?];
        let mut tree = Tree { hosts: ends.map(|host| self.platform.host_name(host).into()), ..Tree::default() };
        let (mut known, mut route) = (FxHashMap::default(), Route::default());
        for (index, node) in self.nodes.iter().enumerate() {
            let to = node.host_ids().next().map(|host| if host == from { last } else { host });
            if to.is_none_or(|to| self.platform.route(router, from, to, &mut route).is_err()) {
                tree.ends.push(-1);
                continue;
            }
            let end = route.links.iter().fold(0, |before, link| {
                *known.entry((before, *link)).or_insert_with(|| {
                    tree.link.push(links.insert_full(*link).0);
                    tree.back.push(tree.link.len() - before);
                    tree.link.len()
                })
            });
            tree.ends.push(end as isize);
            tree.extra.extend((route.extra_latency > 0.0).then_some((index, route.extra_latency as f32)));
        }
        Some(tree)
    }

    /// The runs of links in rising order, each with the class of its element.
    fn owners(&self) -> Vec<(std::ops::Range<usize>, String)> {
        let of_nodes = self.nodes.iter().enumerate().map(|(index, node)| (&node.links, format!("n{index}")));
        let of_edges = self.edges.iter().enumerate().map(|(index, edge)| (&edge.links, format!("e{index}")));
        let mut owners = Vec::new();
        for (links, class) in of_nodes.chain(of_edges) {
            owners.extend(links.ranges().iter().map(|run| (run.clone(), class.clone())));
        }
        owners.sort_by_key(|(run, _)| run.start);
        owners
    }
}
