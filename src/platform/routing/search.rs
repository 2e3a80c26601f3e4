//! Searches for the very shortest path that SimGrid picks, without its tables of all pairs.
//!
//! A pair is searched from both ends and remembered. A source that has cost as much in such searches as a whole tree
//! of shortest paths would, gets that tree.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use petgraph::Direction::{self, Incoming, Outgoing};
use petgraph::graph::{EdgeIndex, NodeIndex};
use petgraph::visit::EdgeRef;
use rustc_hash::FxHashMap;

use super::graph::{Core, Hop};
use crate::platform::ZoneId;

/// All that is remembered is dropped when it passes this size.
const MOST_CACHED_BYTES: usize = 64 << 20;
const BYTES_PER_PAIR: usize = 48;
const UNREACHED: u32 = u32::MAX;

/// Which of several shortest paths wins. Either rule looks only at nodes on those paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::platform) enum Ties {
    /// The path without the highest node that is on only one of the two.
    ///
    /// Floyd and Warshall's algorithm admits inner nodes in rising order and keeps the first shortest path, which is
    /// the one whose highest inner node is lowest; the same holds on either side of that node.
    Floyd,
    /// Each node is reached from the one that comes first by distance, then by number.
    Dijkstra,
}

#[derive(Debug, Default)]
pub(super) struct Searches {
    /// Room for the part of a path that is found backwards.
    pub descent: Vec<Hop>,
    forward: Wave,
    /// Goes on where it stopped while the target stays the same, as it does for the workers of one master.
    backward: Wave,
    target: Option<(ZoneId, NodeIndex)>,
    /// Ranges of `paths`; empty where there is no path.
    pairs: FxHashMap<(ZoneId, [NodeIndex; 2]), Range<usize>>,
    paths: Vec<Hop>,
    sources: FxHashMap<(ZoneId, NodeIndex), SourceState>,
    cached_bytes: usize,
}

#[derive(Debug, Default)]
struct SourceState {
    /// Nodes settled in searches from here.
    work: usize,
    /// The edge into each node, once the whole tree is known.
    tree: Option<Vec<EdgeIndex>>,
}

/// One run of Dijkstra's algorithm.
#[derive(Debug, Default)]
struct Wave {
    distances: Vec<u32>,
    /// The edge by which each node was reached.
    edges: Vec<EdgeIndex>,
    reached: Vec<NodeIndex>,
    queue: BinaryHeap<Reverse<(u32, NodeIndex)>>,
}

impl Searches {
    /// Appends the hops between two different nodes, last first, if there is a path.
    pub fn path_backwards(
        &mut self,
        zone: ZoneId,
        core: &Core,
        ties: Ties,
        ends @ [from, to]: [NodeIndex; 2],
        hops: &mut Vec<Hop>,
    ) -> bool {
        if let Some(known) = self.pairs.get(&(zone, ends)) {
            hops.extend(&self.paths[known.clone()]);
            return !known.is_empty();
        }
        if self.cached_bytes > MOST_CACHED_BYTES {
            (self.pairs, self.paths, self.sources, self.cached_bytes) = Default::default();
        }
        let source = self.sources.entry((zone, from)).or_default();
        if source.tree.is_none() && source.work >= core.node_count() {
            self.forward.start(core, from);
            while let Some(node) = self.forward.settle() {
                self.forward.spread(core, node, Outgoing, ties, |_, _| {});
            }
            source.tree = Some(self.forward.edges[..core.node_count()].to_vec());
            self.cached_bytes += core.node_count() * size_of::<EdgeIndex>();
        }
        if let Some(tree) = &source.tree {
            return trace(core, tree, to, hops);
        }
        if self.target.replace((zone, to)) != Some((zone, to)) {
            self.backward.start(core, to);
        }
        self.forward.start(core, from);
        source.work += meet(&mut self.forward, &mut self.backward, core, from, ties);
        let first = self.paths.len();
        let found = trace(core, &self.forward.edges, to, &mut self.paths);
        hops.extend(&self.paths[first..]);
        self.pairs.insert((zone, ends), first..self.paths.len());
        self.cached_bytes += BYTES_PER_PAIR + size_of_val(&self.paths[first..]);
        found
    }
}

/// Appends the hops from a node back to the source of a tree, and tells whether there are any.
fn trace(core: &Core, edges: &[EdgeIndex], mut node: NodeIndex, hops: &mut Vec<Hop>) -> bool {
    let before = hops.len();
    while let Some(edge) = core.raw_edges().get(edges[node.index()].index()) {
        hops.push(edge.weight.1);
        node = edge.source();
    }
    hops.len() > before
}

/// Brings the forward wave to the target along all shortest paths, and few others. Gives the nodes settled.
fn meet(forward: &mut Wave, backward: &mut Wave, core: &Core, from: NodeIndex, ties: Ties) -> usize {
    let mut best = backward.distances[from.index()];
    let mut work = 0;
    while let (Some(ahead), Some(behind)) = (forward.radius(), backward.radius()) {
        if ahead.saturating_add(behind) >= best {
            break;
        }
        let (wave, other, direction, ties) = match work % 2 {
            0 => (&mut *forward, &*backward, Outgoing, ties),
            _ => (&mut *backward, &*forward, Incoming, Ties::Dijkstra),
        };
        if let Some(node) = wave.settle() {
            wave.spread(core, node, direction, ties, |next, distance| {
                best = best.min(distance.saturating_add(other.distances[next.index()]));
            });
        }
        work += 1;
    }
    if best == UNREACHED {
        return work;
    }
    // By now each node of a shortest path that is still to be settled has its true distance to the target.
    let is_on_the_way =
        |distance: u32, node: NodeIndex| distance.saturating_add(backward.distances[node.index()]) == best;
    forward.queue.retain(|Reverse((distance, node))| is_on_the_way(*distance, *node));
    while let Some(node) = forward.settle().filter(|node| forward.distances[node.index()] < best) {
        if is_on_the_way(forward.distances[node.index()], node) {
            forward.spread(core, node, Outgoing, ties, |_, _| {});
            work += 1;
        }
    }
    work
}

impl Wave {
    fn start(&mut self, core: &Core, origin: NodeIndex) {
        for node in self.reached.drain(..) {
            (self.distances[node.index()], self.edges[node.index()]) = (UNREACHED, EdgeIndex::end());
        }
        let size = self.distances.len().max(core.node_count());
        self.distances.resize(size, UNREACHED);
        self.edges.resize(size, EdgeIndex::end());
        self.queue.clear();
        self.reach(origin, 0, EdgeIndex::end());
    }

    fn reach(&mut self, node: NodeIndex, distance: u32, edge: EdgeIndex) {
        (self.distances[node.index()], self.edges[node.index()]) = (distance, edge);
        self.reached.push(node);
        self.queue.push(Reverse((distance, node)));
    }

    /// No node that is still to be settled is nearer than this.
    fn radius(&self) -> Option<u32> {
        self.queue.peek().map(|Reverse((distance, _))| *distance)
    }

    fn settle(&mut self) -> Option<NodeIndex> {
        let mut queued = std::iter::from_fn(|| self.queue.pop());
        queued
            .find(|Reverse((distance, node))| self.distances[node.index()] == *distance)
            .map(|Reverse((_, node))| node)
    }

    /// Tries the edges of a settled node, and reports each node that it brings nearer.
    fn spread(
        &mut self,
        core: &Core,
        node: NodeIndex,
        way: Direction,
        ties: Ties,
        mut nearer: impl FnMut(NodeIndex, u32),
    ) {
        for edge in core.edges_directed(node, way) {
            let next = if way == Outgoing { edge.target() } else { edge.source() };
            let distance = self.distances[node.index()] + edge.weight().0;
            let known = self.distances[next.index()];
            if distance < known {
                self.reach(next, distance, edge.id());
                nearer(next, distance);
            } else if distance == known
                && ties == Ties::Floyd
                && self.floyd_prefers(core, node, self.before(core, next))
            {
                self.edges[next.index()] = edge.id();
            }
        }
    }

    fn before(&self, core: &Core, node: NodeIndex) -> NodeIndex {
        core.raw_edges()[self.edges[node.index()].index()].source()
    }

    /// Walks back along the paths to two settled nodes until they join, noting the highest node of each.
    fn floyd_prefers(&self, core: &Core, challenger: NodeIndex, holder: NodeIndex) -> bool {
        let (mut at, mut highest) = ([challenger, holder], [None, None]);
        while at[0] != at[1] {
            let side = usize::from(self.distances[at[0].index()] < self.distances[at[1].index()]);
            highest[side] = highest[side].max(Some(at[side]));
            at[side] = self.before(core, at[side]);
        }
        highest[0] < highest[1]
    }
}
