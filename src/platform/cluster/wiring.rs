//! Which part of a cluster each of its links belongs to.

use super::Cluster;
use crate::platform::LinkId;

/// Where a link of a cluster lies. Nodes are numbered as in `Topology`; the hub of a flat cluster follows its hosts.
pub(in crate::platform) enum Seat {
    /// A half or the whole of the cable between two nodes.
    Between([usize; 2]),
    /// A backbone, a limiter or a loopback.
    At(usize),
}

impl Cluster {
    pub fn seat(&self, link: LinkId) -> Seat {
        let hub = self.hosts.len();
        match link.index() {
            index if index >= self.first_loopback => Seat::At(index - self.first_loopback),
            index if index >= self.first_limiter => Seat::At(index - self.first_limiter),
            index if index >= self.backbone => Seat::At(hub),
            index => {
                let cable = self.cable_of(index);
                Seat::Between(self.figures.topology.ends(cable).unwrap_or([cable, hub]))
            }
        }
    }
}
