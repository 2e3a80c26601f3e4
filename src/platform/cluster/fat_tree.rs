//! A fat tree, routed by destination modulo the number of ways up, as SimGrid does.

use std::fmt;
use std::str::FromStr;

use super::topology::{Leg, bounded_product, joined, parse_lists};
use crate::diagnostic::Diagnostic;

/// The levels of a fat tree, from the hosts upwards.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FatTree {
    tiers: Vec<Tier>,
}

/// The cables between the nodes of one level, the children, and those of the next.
///
/// The hosts below a node form its block. Several nodes of a level serve each block, and a node's position in its
/// level is `block * copies + copy`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Tier {
    children: usize,
    parents: usize,
    parallel: usize,
    /// The hosts in a child's block.
    block_size: usize,
    /// The children that serve one block.
    copies: usize,
    first_child: usize,
    first_parent: usize,
    first_cable: usize,
}

impl Tier {
    fn child_position(&self, host: usize, copy: usize) -> usize {
        host / self.block_size * self.copies + copy
    }

    /// The node above a child's position.
    fn parent(&self, child: usize, parent: usize) -> usize {
        let (block, copy) = (child / self.copies / self.children, child % self.copies);
        self.first_parent + (block * self.parents + parent) * self.copies + copy
    }

    fn cable(&self, child: usize, parent: usize, strand: usize) -> usize {
        self.first_cable + (child * self.parents + parent) * self.parallel + strand
    }

    fn end_of_cables(&self) -> usize {
        self.cable(self.first_parent - self.first_child, 0, 0)
    }
}

impl FromStr for FatTree {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        let refuse = |why: String| {
            Diagnostic::error(why)
                .help("write `levels;children;parents;cables` with a number per level, such as `2;4,4;1,2;1,1`")
        };
        let lists = parse_lists(text).unwrap_or_default();
        let [levels, children, parents, parallel] = lists.as_slice() else {
            return Err(refuse(format!("`{text}` does not describe a fat tree")));
        };
        if let Some(list) = [children, parents, parallel].into_iter().find(|list| *levels != [list.len()]) {
            let [list, levels] = [list, levels].map(|list| joined(list.iter().copied()));
            return Err(refuse(format!("the fat tree has {levels} levels, which `{list}` does not match")));
        }
        let mut width = bounded_product(children.iter().copied())?;
        let (mut block_size, mut copies, mut first_child, mut first_cable) = (1, 1, 0, 0);
        let mut tiers = Vec::new();
        for ((&children, &parents), &parallel) in children.iter().zip(parents).zip(parallel) {
            let first_parent = first_child + width;
            let cables = bounded_product([width, parents, parallel])?;
            tiers.push(Tier {
                children,
                parents,
                parallel,
                block_size,
                copies,
                first_child,
                first_parent,
                first_cable,
            });
            first_cable = bounded_product([first_cable + cables])?;
            (block_size, copies, first_child) = (block_size * children, copies * parents, first_parent);
            width = width / children * parents;
        }
        Ok(Self { tiers })
    }
}

impl fmt::Display for FatTree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |figure: fn(&Tier) -> usize| joined(self.tiers.iter().map(figure));
        let lists = [list(|tier| tier.children), list(|tier| tier.parents), list(|tier| tier.parallel)];
        write!(f, "{};{}", self.tiers.len(), lists.join(";"))
    }
}

impl FatTree {
    fn top(&self) -> &Tier {
        &self.tiers[self.tiers.len() - 1]
    }

    pub(super) fn hosts(&self) -> usize {
        self.tiers[0].first_parent
    }

    pub(super) fn switches(&self) -> usize {
        self.top().first_parent + self.top().copies * self.top().parents - self.hosts()
    }

    pub(super) fn cables(&self) -> usize {
        self.top().end_of_cables()
    }

    pub(super) fn ends(&self, cable: usize) -> [usize; 2] {
        let tier = &self.tiers[self.tiers.partition_point(|tier| tier.end_of_cables() <= cable)];
        let bundle = (cable - tier.first_cable) / tier.parallel;
        let child = bundle / tier.parents;
        [tier.first_child + child, tier.parent(child, bundle % tier.parents)]
    }

    /// SimGrid picks among equal ways by a host's rank plus `earlier_hosts`, those of the fat trees declared before.
    pub(super) fn route(&self, from: usize, to: usize, earlier_hosts: usize, mut take: impl FnMut(Leg)) {
        let (mut copy, mut height) = (0, 0);
        for tier in &self.tiers {
            if height > 0 && from / tier.block_size == to / tier.block_size {
                break;
            }
            let port = (to + earlier_hosts) / tier.copies % (tier.parents * tier.parallel);
            let (child, parent) = (tier.child_position(from, copy), port % tier.parents);
            take(Leg::Limiter(tier.first_child + child));
            take(Leg::Up(tier.cable(child, parent, port / tier.parents)));
            (copy, height) = (copy + parent * tier.copies, height + 1);
        }
        let mut last_port = None;
        for tier in self.tiers[..height].iter().rev() {
            let (digit, parent) = (to / tier.block_size % tier.children, copy / tier.copies);
            // SimGrid's scan of ports goes on from where it stopped on the switch above.
            let next_strand = last_port.map(|last: usize| (last + tier.children - digit) / tier.children);
            let strand =
                next_strand.filter(|strand| *strand < tier.parallel).unwrap_or((from + earlier_hosts) % tier.parallel);
            copy %= tier.copies;
            let child = tier.child_position(to, copy);
            take(Leg::Down(tier.cable(child, parent, strand)));
            take(Leg::Limiter(tier.parent(child, parent)));
            last_port = Some(digit + tier.children * strand);
        }
        take(Leg::Limiter(to));
    }
}
