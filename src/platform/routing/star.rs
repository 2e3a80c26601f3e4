//! Zones whose hosts have private links: `Cluster` and `Vivaldi` routing.

use super::{Point, Route};
use crate::platform::LinkId;
use crate::platform::compiled::Wire;

/// The host or router at which a member is entered, and its coordinates in milliseconds.
type Site = (Point, [f64; 3]);

#[derive(Debug)]
pub(in crate::platform) struct Star {
    /// The private links of each member.
    pub arms: Vec<Option<Wire>>,
    pub backbone: Option<LinkId>,
    /// In a Vivaldi zone, for each member.
    pub sites: Option<Vec<Option<Site>>>,
    /// Which members are zones.
    pub inner_zones: Vec<bool>,
}

impl Star {
    #[inline]
    pub(super) fn gateways(&self, members: [Point; 2]) -> Option<[Point; 2]> {
        let gateway = |member: Point| match &self.sites {
            Some(sites) => sites[member.index()].map(|(gateway, _)| gateway),
            None => (!self.inner_zones[member.index()]).then_some(member),
        };
        Some([gateway(members[0])?, gateway(members[1])?])
    }

    #[inline]
    pub(super) fn append(&self, from: usize, to: usize, route: &mut Route) -> Option<()> {
        let start = route.links.len();
        let (leaving, arriving) = (self.arms[from], self.arms[to]);
        let backbone = self.backbone.filter(|_| leaving.or(arriving).is_some());
        for link in [leaving.map(|arm| arm.up), backbone, arriving.map(|arm| arm.down)].into_iter().flatten() {
            if !route.links[start..].contains(&link) {
                route.links.push(link);
            }
        }
        if let Some(sites) = &self.sites {
            let ((_, [x1, y1, z1]), (_, [x2, y2, z2])) = (sites[from]?, sites[to]?);
            route.extra_latency += (((x1 - x2).powi(2) + (y1 - y2).powi(2)).sqrt() + z1.abs() + z2.abs()) / 1000.0;
        }
        Some(())
    }
}
