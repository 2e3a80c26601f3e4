//! The zones that a picture outlines.

use indexmap::IndexMap;

use super::{Map, Region, common_zone};
use crate::platform::ZoneId;
use crate::report::svg::{shortened, text_width};

/// The room between a region's nodes and its rim.
pub(super) const PADDING: f64 = 9.0;
const LABEL_HEIGHT: f64 = 14.0;

impl Map {
    pub(super) fn find_regions(&mut self) {
        let (platform, description) = (&self.platform, self.platform.description());
        let zones = self.nodes.iter().map(|node| node.zone);
        let whole = zones.reduce(|one, other| common_zone(platform, one, other)).unwrap_or_default();
        let mut members: IndexMap<ZoneId, Vec<usize>> = IndexMap::new();
        for (index, node) in self.nodes.iter().enumerate() {
            let outwards = std::iter::successors(Some(node.zone), |zone| Some(description.zone(*zone).parent));
            if let Some(zone) = outwards.take_while(|zone| *zone != whole).last() {
                members.entry(zone).or_default().push(index);
            }
        }
        members.retain(|zone, nodes| nodes.len() > 1 && platform.hosts_in(*zone).len() > 0);
        let region = |(zone, nodes)| Region { zone, nodes, outline: Vec::new(), label_at: [0.0; 2] };
        self.regions = members.into_iter().map(region).collect();
    }

    pub(super) fn region_name(&self, region: &Region) -> String {
        shortened(self.platform.zone_name(region.zone), 28)
    }

    pub(super) fn region_label_size(&self, region: &Region) -> [f64; 2] {
        [1.05 * text_width(&self.region_name(region)), LABEL_HEIGHT]
    }

    /// Draws each outline around the region's nodes and its name, which stands above or below them.
    pub(super) fn outline_regions(&mut self) {
        for index in 0..self.regions.len() {
            let region = &self.regions[index];
            let boxes = || region.nodes.iter().map(|node| (self.nodes[*node].at, self.nodes[*node].size));
            let size = self.region_label_size(region);
            let places = [-1.0, 1.0].map(|side: f64| {
                let rim = |(at, size): &([f64; 2], [f64; 2])| side * at[1] + size[1] / 2.0;
                let outermost = boxes().max_by(|a, b| rim(a).total_cmp(&rim(b))).unwrap_or_default();
                let middle = boxes().map(|(at, _)| at[0]).sum::<f64>() / region.nodes.len() as f64;
                [(outermost.0[0] + middle) / 2.0, side * (rim(&outermost) + 4.0 + LABEL_HEIGHT / 2.0)]
            });
            let room = |at: &[f64; 2]| {
                let strangers = (0..self.nodes.len()).filter(|node| !region.nodes.contains(node));
                let gaps = strangers.map(|node| super::layout::distance(*at, self.nodes[node].at));
                gaps.fold(140.0, f64::min)
            };
            let label_at = if room(&places[1]) > room(&places[0]) { places[1] } else { places[0] };
            let outline = hull(boxes().chain([(label_at, size)]).flat_map(corners).collect());
            (self.regions[index].outline, self.regions[index].label_at) = (outline, label_at);
        }
    }
}

pub(super) fn corners(([x, y], [width, height]): ([f64; 2], [f64; 2])) -> [[f64; 2]; 4] {
    [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]].map(|[across, down]| [x + across * width, y + down * height])
}

/// The convex hull, by Andrew's monotone chain.
fn hull(mut points: Vec<[f64; 2]>) -> Vec<[f64; 2]> {
    points.sort_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
    let mut hull = Vec::new();
    for _ in 0..2 {
        let start = hull.len();
        for &point in &points {
            while let [.., a, b] = hull[start..]
                && !turns_left(a, b, point)
            {
                hull.pop();
            }
            hull.push(point);
        }
        hull.pop();
        points.reverse();
    }
    hull
}

fn turns_left(a: [f64; 2], b: [f64; 2], c: [f64; 2]) -> bool {
    (b[0] - a[0]) * (c[1] - a[1]) > (b[1] - a[1]) * (c[0] - a[0])
}
