//! The server with the least key, found without a scan.

use std::ops::Range;

use rand::RngExt;
use smallvec::SmallVec;

use crate::random::Random;

/// A tournament tree whose nodes count the servers that tie, so that each of those is drawn as often as the others.
#[derive(Clone, Debug, Default)]
pub struct Ranking {
    servers: Range<usize>,
    /// Node `i` is over `2 i` and `2 i + 1`. The second half are the servers.
    nodes: Vec<Node>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Node {
    key: f64,
    ties: u32,
}

impl Node {
    const NOBODY: Self = Self { key: f64::INFINITY, ties: 0 };

    #[inline]
    fn join(self, other: Self) -> Self {
        let key = if self.key < other.key { self.key } else { other.key };
        Self { key, ties: self.ties_at(key) + other.ties_at(key) }
    }

    #[inline]
    fn ties_at(self, key: f64) -> u32 {
        self.ties * u32::from(self.key == key)
    }
}

impl Ranking {
    /// A server whose key is infinite is never picked.
    pub fn new(servers: Range<usize>, key: impl Fn(usize) -> f64) -> Self {
        let mut nodes = vec![Node::NOBODY; servers.len()];
        nodes.extend(servers.clone().map(|server| Node { key: key(server), ties: 1 }));
        for index in (1..servers.len()).rev() {
            nodes[index] = nodes[2 * index].join(nodes[2 * index + 1]);
        }
        Self { servers, nodes }
    }

    #[inline]
    pub fn set(&mut self, server: usize, key: f64) {
        let (mut index, mut node) = (self.leaf(server), Node { key, ties: 1 });
        if self.nodes[index] == node {
            return;
        }
        while index > 1 {
            self.nodes[index] = node;
            node = node.join(self.nodes[index ^ 1]);
            index /= 2;
        }
        self.nodes[1] = node;
    }

    #[inline]
    pub fn least_key(&self) -> f64 {
        self.nodes[1].key
    }

    /// A server of least key.
    #[inline]
    pub fn least(&self, random: &mut Random) -> Option<usize> {
        Some(self.descend(1, draw_tie(self.nodes[1], random)?))
    }

    /// A server of least key within some ranges that do not overlap.
    pub fn least_in(&self, ranges: &[Range<usize>], random: &mut Random) -> Option<usize> {
        if self.least_key() == f64::INFINITY {
            return None;
        }
        let mut covering = SmallVec::<[u32; 32]>::new();
        for range in ranges {
            let (mut left, mut right) = (self.leaf(range.start), self.leaf(range.end));
            while left < right {
                if left % 2 == 1 {
                    covering.push(left as u32);
                }
                if right % 2 == 1 {
                    covering.push(right as u32 - 1);
                }
                (left, right) = (left.div_ceil(2), right / 2);
            }
        }
        let best = covering.iter().fold(Node::NOBODY, |best, &index| best.join(self.nodes[index as usize]));
        let mut tie = draw_tie(best, random)?;
        covering.into_iter().find_map(|index| match tie.checked_sub(self.nodes[index as usize].ties_at(best.key)) {
            Some(rest) => {
                tie = rest;
                None
            }
            None => Some(self.descend(index as usize, tie)),
        })
    }

    #[inline]
    fn leaf(&self, server: usize) -> usize {
        self.servers.len() + server - self.servers.start
    }

    /// The server that is number `tie` among those of least key under a node.
    #[inline]
    fn descend(&self, mut index: usize, mut tie: u32) -> usize {
        let key = self.nodes[index].key;
        while index < self.servers.len() {
            let on_the_left = self.nodes[2 * index].ties_at(key);
            let goes_right = tie >= on_the_left;
            tie -= on_the_left * u32::from(goes_right);
            index = 2 * index + usize::from(goes_right);
        }
        self.servers.start + index - self.servers.len()
    }
}

#[inline]
fn draw_tie(best: Node, random: &mut Random) -> Option<u32> {
    (best.key < f64::INFINITY).then(|| if best.ties > 1 { random.random_range(0..best.ties) } else { 0 })
}
