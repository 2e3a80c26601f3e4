//! Shortest paths in `Floyd` and `Dijkstra` zones.
//!
//! Real networks are mostly trees, in which there is only one way. So the trees are peeled off, a path climbs them,
//! and only the core that remains (the graph's 2-core, and a root for each tree that stands alone) is searched.

use petgraph::graph::{DiGraph, NodeIndex};

use super::search::{Searches, Ties};
use super::{Point, Table};
use crate::platform::LinkId;
use crate::platform::description::RouteKey;

/// An edge of a path.
#[derive(Clone, Copy, Debug)]
pub(in crate::platform) enum Hop {
    /// A route of one link in a zone without gateways, which is the usual edge.
    Link(LinkId),
    Route(RouteKey),
}

/// Its nodes are in the order in which they win ties; its edges have a cost and a hop.
pub(super) type Core = DiGraph<(), (u32, Hop)>;

#[derive(Debug)]
pub(in crate::platform) struct Graph {
    pub ties: Ties,
    core: Core,
    /// By member.
    places: Vec<Place>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Place {
    /// 0 in the core.
    depth: u32,
    /// The next member towards the core; in the core, the member's node.
    parent: u32,
    to_parent: Option<Hop>,
    from_parent: Option<Hop>,
}

impl Graph {
    /// `appearance` ranks the members by their first mention in a route. `edges` are the table's pairs of different
    /// members, and `weigh` gives the cost and the hop of each.
    pub fn new(
        appearance: &[u32],
        edges: &[[u32; 2]],
        table: &Table,
        ties: Ties,
        mut weigh: impl FnMut(RouteKey) -> (u32, Hop),
    ) -> Self {
        let members = appearance.len();
        let peeled = peel(members, edges, table);
        let mut in_core = vec![true; members];
        peeled.iter().for_each(|[member, _]| in_core[*member as usize] = false);
        let mut order: Vec<usize> = (0..members).filter(|member| in_core[*member]).collect();
        if ties == Ties::Dijkstra {
            order.sort_by_key(|member| appearance[*member]);
        }
        let (mut core, mut places) = (Core::default(), vec![Place::default(); members]);
        for member in order {
            places[member].parent = core.add_node(()).index() as u32;
        }
        for &[from, to] in edges.iter().filter(|edge| edge.iter().all(|member| in_core[*member as usize])) {
            let [source, target] = [from, to].map(|member| NodeIndex::new(places[member as usize].parent as usize));
            if let Some(key) = table.get(from, to) {
                core.add_edge(source, target, weigh(key));
            }
        }
        for &[member, parent] in peeled.iter().rev() {
            let mut hop = |from, to| table.get(from, to).map(|key| weigh(key).1);
            let depth = places[parent as usize].depth + 1;
            places[member as usize] =
                Place { depth, parent, to_parent: hop(member, parent), from_parent: hop(parent, member) };
        }
        Self { ties, core, places }
    }

    /// Appends the path between two different members, if there is one.
    pub(super) fn path(&self, members: [Point; 2], searches: &mut Searches, hops: &mut Vec<Hop>) -> bool {
        let [mut from, mut to] = members.map(Point::index);
        let mut descent = std::mem::take(&mut searches.descent);
        descent.clear();
        let found = loop {
            let (leaving, arriving) = (&self.places[from], &self.places[to]);
            if from == to {
                break true;
            } else if leaving.depth > arriving.depth {
                let Some(hop) = leaving.to_parent else { break false };
                hops.push(hop);
                from = leaving.parent as usize;
            } else if arriving.depth > 0 {
                let Some(hop) = arriving.from_parent else { break false };
                descent.push(hop);
                to = arriving.parent as usize;
            } else {
                let ends = [leaving, arriving].map(|place| NodeIndex::new(place.parent as usize));
                break searches.path_backwards(members[0].zone, &self.core, self.ties, ends, &mut descent);
            }
        };
        hops.extend(descent.iter().rev());
        searches.descent = descent;
        found
    }
}

/// Removes members with one neighbour until there is none. Gives each with that neighbour, in order of removal.
fn peel(members: usize, edges: &[[u32; 2]], table: &Table) -> Vec<[u32; 2]> {
    // The exclusive or of a member's neighbours is the neighbour itself once only one is left.
    let (mut degrees, mut neighbours) = (vec![0u32; members], vec![0u32; members]);
    for &[a, b] in edges.iter().filter(|&&[from, to]| from < to || table.get(to, from).is_none()) {
        for (member, other) in [(a as usize, b), (b as usize, a)] {
            degrees[member] += 1;
            neighbours[member] ^= other;
        }
    }
    let mut peeled = Vec::new();
    for mut member in 0..members {
        while degrees[member] == 1 {
            let parent = neighbours[member] as usize;
            peeled.push([member as u32, parent as u32]);
            degrees[member] = 0;
            degrees[parent] -= 1;
            neighbours[parent] ^= member as u32;
            member = parent;
        }
    }
    peeled
}
