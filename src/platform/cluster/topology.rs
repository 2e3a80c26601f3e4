//! The ways in which a cluster's hosts can be wired.

use super::dragonfly::Dragonfly;
use super::fat_tree::FatTree;
use super::torus::Torus;
use crate::diagnostic::Diagnostic;
use crate::platform::MAX_LINKS;
use crate::units::grouped;

/// How the hosts of a cluster are wired.
///
/// Nodes are numbered from 0: the hosts by rank, then the switches. Cables are numbered in SimGrid's order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Topology {
    /// A cable from each host to one switch, with or without a backbone.
    Flat,
    /// A ring along each dimension.
    Torus(Torus),
    /// Levels of switches above the hosts.
    FatTree(FatTree),
    /// Groups of chassis of routers.
    Dragonfly(Dragonfly),
}

/// A part of a route within a cluster.
#[derive(Clone, Copy, Debug)]
pub(super) enum Leg {
    Up(usize),
    Down(usize),
    /// Of a node, if the cluster has limiters.
    Limiter(usize),
}

impl Topology {
    /// The value of `topology` in a file.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Flat => "FLAT",
            Self::Torus(_) => "TORUS",
            Self::FatTree(_) => "FAT_TREE",
            Self::Dragonfly(_) => "DRAGONFLY",
        }
    }

    /// The value of `topo_parameters` in a file.
    pub fn parameters(&self) -> Option<String> {
        match self {
            Self::Flat => None,
            Self::Torus(torus) => Some(torus.to_string()),
            Self::FatTree(tree) => Some(tree.to_string()),
            Self::Dragonfly(dragonfly) => Some(dragonfly.to_string()),
        }
    }

    /// The number of hosts that it needs. A flat cluster takes any.
    pub fn hosts(&self) -> Option<usize> {
        match self {
            Self::Flat => None,
            Self::Torus(torus) => Some(torus.hosts()),
            Self::FatTree(tree) => Some(tree.hosts()),
            Self::Dragonfly(dragonfly) => Some(dragonfly.hosts()),
        }
    }

    /// The number of nodes that are not hosts. The hub of a flat cluster does not count.
    pub fn switches(&self) -> usize {
        match self {
            Self::Flat | Self::Torus(_) => 0,
            Self::FatTree(tree) => tree.switches(),
            Self::Dragonfly(dragonfly) => dragonfly.routers(),
        }
    }

    /// The number of cables among this many hosts.
    pub fn cables(&self, hosts: usize) -> usize {
        match self {
            Self::Flat => hosts,
            Self::Torus(torus) => torus.cables(),
            Self::FatTree(tree) => tree.cables(),
            Self::Dragonfly(dragonfly) => dragonfly.cables(),
        }
    }

    /// The nodes that a cable joins, in the direction of its `_UP` half. None in a flat cluster.
    pub fn ends(&self, cable: usize) -> Option<[usize; 2]> {
        match self {
            Self::Flat => None,
            Self::Torus(torus) => Some(torus.ends(cable)),
            Self::FatTree(tree) => Some(tree.ends(cable)),
            Self::Dragonfly(dragonfly) => Some(dragonfly.ends(cable)),
        }
    }
}

/// Lists of whole numbers above 0: `;` between lists and `,` within them.
pub(super) fn parse_lists(text: &str) -> Option<Vec<Vec<usize>>> {
    let number = |text: &str| text.trim().parse::<u32>().ok().filter(|number| *number > 0).map(|n| n as usize);
    text.trim().trim_end_matches(';').split(';').map(|list| list.split(',').map(number).collect()).collect()
}

pub(super) fn joined(numbers: impl IntoIterator<Item = usize>) -> String {
    numbers.into_iter().map(|number| number.to_string()).collect::<Vec<_>>().join(",")
}

/// The product of factors that count cables, or an error if no platform may have as many.
pub(super) fn bounded_product(factors: impl IntoIterator<Item = usize>) -> Result<usize, Diagnostic> {
    match factors.into_iter().fold(1, usize::saturating_mul) {
        product if product <= MAX_LINKS => Ok(product),
        _ => Err(Diagnostic::error(format!("the cluster would have more than {} links", grouped(MAX_LINKS as u64)))
            .help("use smaller numbers")),
    }
}
