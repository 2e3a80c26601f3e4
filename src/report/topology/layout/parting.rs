//! Moves nodes and regions off each other.

use super::{GAP, Point, REGION_GAP, distance};
use crate::report::topology::Map;
use crate::report::topology::regions::{PADDING, corners};

const ROUNDS: usize = 50;

/// Nodes that move as one, with the convex shape around them.
struct Body {
    nodes: Vec<usize>,
    shape: Vec<Point>,
    /// The room that it needs around its shape.
    halo: f64,
}

impl Map {
    /// Pushes nodes apart along the axis on which they overlap least. If that does not settle, the picture grows.
    pub(super) fn part_overlaps(&mut self) {
        let regions = self.region_of_nodes();
        for round in 1..=400 {
            let mut moved = false;
            for (one, other) in (0..self.nodes.len()).flat_map(|one| (0..one).map(move |other| (one, other))) {
                let gap = if regions[one] == regions[other] { GAP } else { REGION_GAP };
                let (a, b) = (&self.nodes[one], &self.nodes[other]);
                let depth =
                    [0, 1].map(|axis| (a.size[axis] + b.size[axis]) / 2.0 + gap - (a.at[axis] - b.at[axis]).abs());
                let axis = usize::from(depth[1] < depth[0]);
                if depth[axis] > 0.5 {
                    let push = (depth[axis] / 2.0).copysign(a.at[axis] - b.at[axis]);
                    self.nodes[one].at[axis] += push;
                    self.nodes[other].at[axis] -= push;
                    moved = true;
                }
            }
            if !moved {
                return;
            } else if round % 12 == 0 {
                self.nodes.iter_mut().for_each(|node| node.at = node.at.map(|coordinate| coordinate * 1.04));
            }
        }
    }

    /// Moves whole regions, and the nodes outside them, until no outline cuts into another.
    pub(super) fn part_regions(&mut self) {
        if self.regions.is_empty() {
            return;
        }
        let mut bodies = self.bodies();
        for round in 0..2 * ROUNDS {
            // Not every graph can be drawn without crossings, so the last rounds give that up.
            let mut moved = round < ROUNDS && self.clear_edges(&mut bodies);
            for (one, other) in (0..bodies.len()).flat_map(|one| (0..one).map(move |other| (one, other))) {
                if let Some(way) = way_out(&bodies[one], &bodies[other]) {
                    self.shift(&mut bodies[one], way, 0.55);
                    self.shift(&mut bodies[other], way, -0.55);
                    moved = true;
                }
            }
            if !moved {
                return;
            }
        }
    }

    /// Moves regions off the edges that only pass by, if there are few edges. Tells whether any moved.
    fn clear_edges(&mut self, bodies: &mut [Body]) -> bool {
        if self.edges.len() >= self.nodes.len() + self.regions.len() {
            return false;
        }
        let mut moved = false;
        for edge in 0..self.edges.len() {
            let ends = self.edges[edge].ends;
            let line = Body { nodes: Vec::new(), shape: ends.map(|end| self.nodes[end].at).to_vec(), halo: 0.0 };
            for region in 0..self.regions.len() {
                let is_stranger = !ends.iter().any(|end| bodies[region].nodes.contains(end));
                let Some(way) = way_out(&bodies[region], &line).filter(|_| is_stranger) else { continue };
                self.shift(&mut bodies[region], way, 0.5);
                for body in bodies.iter_mut().filter(|body| ends.iter().any(|end| body.nodes.contains(end))) {
                    self.shift(body, way, -0.5);
                }
                moved = true;
            }
        }
        moved
    }

    fn shift(&mut self, body: &mut Body, way: Point, share: f64) {
        let shift = |at: &mut Point| *at = [at[0] + share * way[0], at[1] + share * way[1]];
        body.shape.iter_mut().for_each(shift);
        body.nodes.iter().for_each(|node| shift(&mut self.nodes[*node].at));
    }

    fn bodies(&mut self) -> Vec<Body> {
        self.outline_regions();
        let regions = self.regions.iter().map(|region| (region.nodes.clone(), region.outline.clone(), PADDING + GAP));
        let outside = self.region_of_nodes().into_iter().zip(&self.nodes).enumerate();
        let outside = outside.filter(|(_, (region, _))| region.is_none());
        let single = outside.map(|(index, (_, node))| (vec![index], corners((node.at, node.size)).to_vec(), GAP / 2.0));
        regions.chain(single).map(|(nodes, shape, halo)| Body { nodes, shape, halo }).collect()
    }
}

/// The shortest move that takes one body off another, if they touch. It is across a side of one of them.
fn way_out(one: &Body, other: &Body) -> Option<Point> {
    let mut best = (f64::INFINITY, [0.0; 2]);
    for (shape, sign) in [(&one.shape, -1.0), (&other.shape, 1.0)] {
        for (from, to) in shape.iter().zip(shape.iter().cycle().skip(1)) {
            let length = sign * distance(*from, *to).max(1e-9);
            let normal = [(to[1] - from[1]) / length, (from[0] - to[0]) / length];
            let along = |point: &Point| point[0] * normal[0] + point[1] * normal[1];
            let begins = one.shape.iter().map(along).fold(f64::INFINITY, f64::min);
            let ends = other.shape.iter().map(along).fold(f64::NEG_INFINITY, f64::max);
            let depth = ends + one.halo + other.halo - begins;
            if depth < 0.5 {
                return None;
            } else if depth < best.0 {
                best = (depth, normal);
            }
        }
    }
    Some(best.1.map(|component| component * best.0))
}
