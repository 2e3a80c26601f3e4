//! Gives each node a place. Every step is deterministic, and uses libm for the same bits on every system.

mod parting;
mod regular;
mod stress;

use std::f64::consts::{PI, TAU};

use super::regions::{PADDING, corners};
use super::{Map, neighbours};

type Point = [f64; 2];

/// The least room between two nodes, and between two of different regions.
const GAP: f64 = 7.0;
const REGION_GAP: f64 = 2.0 * PADDING + 14.0;
const LEAST_ORBIT: f64 = 58.0;
const MARGIN: f64 = 24.0;

pub(super) fn distance(a: Point, b: Point) -> f64 {
    ((a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)).sqrt()
}

impl Map {
    pub(super) fn lay_out(&mut self) {
        let around = neighbours(self.nodes.len(), &self.edges);
        match regular::places(self, &around) {
            Some(places) => self.move_to(places),
            None => {
                // Labels are wider than high, and so are pages.
                let stretch = if self.numbering.is_some() { 1.0 } else { 1.2 };
                let places = stress::places(self.nodes.len(), &self.springs(&around));
                self.move_to(places.into_iter().map(|[x, y]| [stretch * x, y]).collect());
                self.fan_leaves(&around);
                self.part_overlaps();
                self.part_regions();
            }
        }
        self.frame();
        self.bend_edges();
    }

    fn move_to(&mut self, places: Vec<Point>) {
        self.nodes.iter_mut().zip(places).for_each(|(node, at)| node.at = at);
    }

    fn region_of_nodes(&self) -> Vec<Option<usize>> {
        let mut regions = vec![None; self.nodes.len()];
        for (index, region) in self.regions.iter().enumerate() {
            region.nodes.iter().for_each(|node| regions[*node] = Some(index));
        }
        regions
    }

    /// How far a node reaches from its centre, on average over all directions.
    fn reach(&self, node: usize) -> f64 {
        (self.nodes[node].size[0] + self.nodes[node].size[1]) / 4.0
    }

    /// The radius at which the leaves of a node fit around it.
    fn orbit(&self, hub: usize, around: &[Vec<usize>]) -> f64 {
        let leaves = around[hub].iter().filter(|other| around[**other].len() == 1);
        let arc = if leaves.clone().count() == around[hub].len() { TAU } else { 0.7 * TAU };
        leaves.map(|leaf| (self.nodes[*leaf].size[0] * self.nodes[*leaf].size[1]).sqrt() + GAP).sum::<f64>() / arc
    }

    /// The edges with the lengths that they should have.
    fn springs(&self, around: &[Vec<usize>]) -> Vec<(usize, usize, f64)> {
        let regions = self.region_of_nodes();
        let leaves = |hub: usize| around[hub].iter().filter(|other| around[**other].len() == 1).count();
        let orbit = |hub| if leaves(hub) > 1 { self.orbit(hub, around).max(LEAST_ORBIT) } else { 0.0 };
        let orbits: Vec<f64> = (0..self.nodes.len()).map(orbit).collect();
        // A mesh needs longer edges than a tree, or its nodes would fill the picture.
        let inner = around.iter().filter(|others| others.len() > 1).count();
        let slack = (1.0 + (self.edges.len() as f64 - self.nodes.len() as f64) / inner.max(1) as f64).clamp(1.0, 3.0);
        let springs = self.edges.iter().map(|edge| {
            let [one, other] = edge.ends;
            let shortest = self.reach(one) + self.reach(other) + 22.0;
            let length = match around[one].len().min(around[other].len()) {
                1 => shortest.max(orbits[one]).max(orbits[other]),
                _ => shortest.max(orbits[one] + orbits[other]) * slack,
            };
            (one, other, length + if regions[one] == regions[other] { 0.0 } else { REGION_GAP })
        });
        springs.collect()
    }

    /// Spreads the leaves of each node evenly and in order, on the side that its other edges leave free.
    fn fan_leaves(&mut self, around: &[Vec<usize>]) {
        for (hub, others) in around.iter().enumerate() {
            let (mut leaves, inner): (Vec<usize>, Vec<usize>) =
                others.iter().partition(|other| around[**other].len() == 1);
            if leaves.len() < 2 {
                continue;
            }
            leaves.sort_unstable();
            let centre = self.nodes[hub].at;
            let bearing =
                |node: &usize| libm::atan2(self.nodes[*node].at[1] - centre[1], self.nodes[*node].at[0] - centre[0]);
            let (start, step) = match widest_gap(inner.iter().map(bearing).collect()) {
                None => (-PI / 2.0, TAU / leaves.len() as f64),
                Some((middle, width)) => {
                    let step = (0.8 * width / leaves.len() as f64).min(if self.numbering.is_some() {
                        PI / 4.5
                    } else {
                        PI / 3.0
                    });
                    (middle - step * (leaves.len() - 1) as f64 / 2.0, step)
                }
            };
            let orbit = self.orbit(hub, around);
            for (rank, leaf) in leaves.into_iter().enumerate() {
                let (sine, cosine) = libm::sincos(start + step * rank as f64);
                let clear = |axis: usize| (self.nodes[hub].size[axis] + self.nodes[leaf].size[axis]) / 2.0 + 24.0;
                // Boxes are wider than high, so the ring is too.
                let stretch = (self.nodes[leaf].size[0] / self.nodes[leaf].size[1]).clamp(1.0, 2.5).sqrt().sqrt();
                let radii = [clear(0).max(orbit * stretch), clear(1).max(orbit / stretch)];
                self.nodes[leaf].at = [centre[0] + radii[0] * cosine, centre[1] + radii[1] * sine];
            }
        }
    }

    /// Moves everything to the origin, and measures it.
    fn frame(&mut self) {
        self.outline_regions();
        let rims = self.regions.iter().flat_map(|region| region.outline.iter().copied());
        let points: Vec<Point> = self.nodes.iter().flat_map(|node| corners((node.at, node.size))).chain(rims).collect();
        for axis in 0..2 {
            let least = points.iter().map(|point| point[axis]).fold(f64::INFINITY, f64::min) - MARGIN;
            self.size[axis] = points.iter().map(|point| point[axis] - least).fold(0.0, f64::max) + MARGIN;
            let rims =
                self.regions.iter_mut().flat_map(|region| region.outline.iter_mut().chain([&mut region.label_at]));
            self.nodes.iter_mut().map(|node| &mut node.at).chain(rims).for_each(|point| point[axis] -= least);
        }
    }

    /// A line straight through a node's centre would seem to end there.
    fn bend_edges(&mut self) {
        for edge in &mut self.edges {
            let [from, to] = edge.ends.map(|end| self.nodes[end].at);
            let length = distance(from, to).max(1.0);
            let along = [(to[0] - from[0]) / length, (to[1] - from[1]) / length];
            let in_the_way = self.nodes.iter().filter(|node| {
                let [x, y] = [node.at[0] - from[0], node.at[1] - from[1]];
                (1.0..length - 1.0).contains(&(x * along[0] + y * along[1]))
                    && (x * along[1] - y * along[0]).abs() < 2.0
            });
            let thickness = in_the_way.map(|node| node.size[0] * along[1].abs() + node.size[1] * along[0].abs());
            edge.bend = thickness.reduce(f64::max).map(|thickness| {
                let offset = thickness + (0.12 * length).min(MARGIN);
                [(from[0] + to[0]) / 2.0 + offset * along[1], (from[1] + to[1]) / 2.0 - offset * along[0]]
            });
        }
    }
}

/// The middle and the width of the widest angle between neighbouring bearings.
fn widest_gap(mut bearings: Vec<f64>) -> Option<(f64, f64)> {
    bearings.sort_by(f64::total_cmp);
    bearings.push(bearings.first()? + TAU);
    let gaps = bearings.windows(2).map(|pair| ((pair[0] + pair[1]) / 2.0, pair[1] - pair[0]));
    gaps.max_by(|a, b| a.1.total_cmp(&b.1))
}
