//! Shrinks the graph of a platform until it can be read.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Edge, Node, Runs, common_zone, neighbours};
use crate::platform::description::{Routing, ZoneDecl};
use crate::platform::wiring::{Cable, Part, Vertex};
use crate::platform::{Platform, ZoneId};

/// The most nodes in a picture, beyond those that the user asks for, and the most edges.
const MOST_NODES: usize = 300;
const MOST_EDGES: usize = 4000;
/// A graph that has to be drawn as groups shrinks to this many, as they take more room.
const MOST_GROUPS: usize = 60;
/// Fewer hosts on one switch stay apart.
const SMALLEST_CROWD: usize = 4;

type Graph = (Vec<Node>, Vec<Edge>);

pub(super) fn folded(platform: &Platform, detail: usize) -> Graph {
    // A torus, fat tree or dragonfly that is the whole platform would fold into a picture of nothing.
    let is_whole = |zone: &ZoneDecl| matches!(&zone.routing, Routing::Cluster(cluster) if cluster.topology.hosts() == Some(platform.host_count()));
    let detail = if platform.description().zones.iter().any(is_whole) { 2 * detail } else { detail };
    let is_small = platform.host_count() <= detail;
    let wiring = platform.wiring(is_small && platform.link_count() <= 4 * MOST_EDGES);
    let nodes: Vec<Node> = wiring.vertices.into_iter().map(|vertex| node(platform, vertex)).collect();
    let (apart, edges): (Vec<usize>, _) = ((0..nodes.len()).collect(), wiring.cables.into_iter().map(edge).collect());
    let mut graph = contract(platform, (nodes, edges), &apart);
    if !is_small {
        let groups = crowds(&graph);
        graph = contract(platform, graph, &groups);
    }
    if graph.0.len() > MOST_NODES + if is_small { 2 * detail } else { 0 } || graph.1.len() > MOST_EDGES {
        while graph.0.len() > MOST_GROUPS {
            let groups = pairs(&graph);
            graph = contract(platform, graph, &groups);
        }
    }
    graph
}

fn node(platform: &Platform, Vertex { part, zone, links }: Vertex) -> Node {
    let first = match part {
        Part::Host(host) => Some((host, 1)),
        Part::Cluster => platform.hosts_in(zone).next().map(|host| (host, platform.hosts_in(zone).len())),
        Part::Router(_) | Part::Switch => None,
    };
    let hosts = first.map(|(host, count)| host.index()..host.index() + count).into_iter().collect();
    Node { part: Some(part), zone, hosts, links: links.into_iter().collect(), ..Node::default() }
}

fn edge(Cable { ends, link }: Cable) -> Edge {
    Edge { ends, links: link.map(|link| link.index()..link.index() + 1).into_iter().collect(), bend: None }
}

/// Makes one node of those with the same number in `groups`, and one edge of those between the same nodes.
fn contract(platform: &Platform, (nodes, edges): Graph, groups: &[usize]) -> Graph {
    let (mut places, mut merged): (_, Vec<Node>) = (vec![None; nodes.len()], Vec::new());
    let mut place_of = Vec::with_capacity(nodes.len());
    for (node, &group) in nodes.into_iter().zip(groups) {
        let place = *places[group].get_or_insert(merged.len());
        place_of.push(place);
        match merged.get_mut(place) {
            None => merged.push(node),
            Some(whole) => {
                (whole.part, whole.zone) = (None, common_zone(platform, whole.zone, node.zone));
                whole.hosts.absorb(node.hosts);
                whole.links.absorb(node.links);
            }
        }
    }
    let mut between: IndexMap<[usize; 2], Runs, FxBuildHasher> = IndexMap::default();
    for edge in edges {
        match edge.ends.map(|end| place_of[end]) {
            [one, other] if one == other => merged[one].links.absorb(edge.links),
            [one, other] => between.entry([one.min(other), one.max(other)]).or_default().absorb(edge.links),
        }
    }
    merged
        .iter_mut()
        .flat_map(|node| [&mut node.hosts, &mut node.links])
        .chain(between.values_mut())
        .for_each(Runs::tidy);
    (merged, between.into_iter().map(|(ends, links)| Edge { ends, links, bend: None }).collect())
}

/// Groups the hosts of a zone that hang on the same node, or on none.
fn crowds((nodes, edges): &Graph) -> Vec<usize> {
    let mut crowds: FxHashMap<(ZoneId, Option<usize>), Vec<usize>> = FxHashMap::default();
    for (index, around) in neighbours(nodes.len(), edges).iter().enumerate() {
        if nodes[index].is_host() && around.len() <= 1 {
            crowds.entry((nodes[index].zone, around.first().copied())).or_default().push(index);
        }
    }
    let mut groups: Vec<usize> = (0..nodes.len()).collect();
    for crowd in crowds.values().filter(|crowd| crowd.len() >= SMALLEST_CROWD) {
        crowd.iter().for_each(|member| groups[*member] = crowd[0]);
    }
    groups
}

/// Pairs each node with a small neighbour, of its own zone if it can. Those left over pair up around a shared one.
fn pairs((nodes, edges): &Graph) -> Vec<usize> {
    let around = neighbours(nodes.len(), edges);
    let sizes: Vec<usize> = nodes.iter().map(|node| node.hosts.len()).collect();
    let mut order: Vec<usize> = (0..nodes.len()).collect();
    order.sort_by_key(|node| (around[*node].len() > 1, sizes[*node]));
    let (mut groups, mut waiting) = (vec![None; nodes.len()], FxHashMap::default());
    for node in order {
        if groups[node].is_some() {
            continue;
        }
        let free = around[node].iter().copied().filter(|other| groups[*other].is_none());
        let nearest = free.min_by_key(|other| (nodes[*other].zone != nodes[node].zone, sizes[*other]));
        let hub = around[node].first();
        match nearest.or_else(|| waiting.remove(&hub)) {
            Some(other) => groups[other] = Some(node),
            None => drop(waiting.insert(hub, node)),
        }
        groups[node] = Some(node);
    }
    groups.into_iter().flatten().collect()
}
