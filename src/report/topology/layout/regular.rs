//! The textbook pictures of a platform that is one torus or one fat tree.

use super::{GAP, Point};
use crate::platform::Topology;
use crate::platform::description::Routing;
use crate::report::topology::Map;

pub(super) fn places(map: &Map, around: &[Vec<usize>]) -> Option<Vec<Point>> {
    let zone = map.nodes.first()?.zone;
    let Routing::Cluster(cluster) = &map.platform.description().zone(zone).routing else { return None };
    let hosts = cluster.topology.hosts()?;
    if map.nodes.len() != hosts + cluster.topology.switches() || map.nodes.iter().any(|node| node.zone != zone) {
        return None;
    }
    let cell = [0, 1].map(|axis| map.nodes.iter().map(|node| node.size[axis]).fold(0.0, f64::max));
    match &cluster.topology {
        Topology::Torus(torus) => {
            let sizes: Vec<usize> = torus.sizes().iter().copied().filter(|size| *size > 1).collect();
            (2..=3).contains(&sizes.len()).then(|| lattice(&sizes, cell))
        }
        Topology::FatTree(_) => Some(levels(hosts, around, cell[0] + GAP)),
        Topology::Flat | Topology::Dragonfly(_) => None,
    }
}

/// The third dimension recedes to the upper right.
fn lattice(sizes: &[usize], cell: [f64; 2]) -> Vec<Point> {
    let planes = sizes.get(2).copied().unwrap_or(1) as f64;
    let depth = [cell[0] + 2.0 * GAP, cell[1] + 2.0];
    let pitch = depth.map(|depth| depth * planes + 36.0);
    let place = |rank: usize| {
        let [column, row, plane] = [rank % sizes[0], rank / sizes[0] % sizes[1], rank / (sizes[0] * sizes[1])];
        [column as f64 * pitch[0] + plane as f64 * depth[0], row as f64 * pitch[1] - plane as f64 * depth[1]]
    };
    (0..sizes.iter().product()).map(place).collect()
}

/// The hosts come first, and each level of switches after the one below it.
fn levels(hosts: usize, around: &[Vec<usize>], pitch: f64) -> Vec<Point> {
    let mut levels = vec![0; hosts];
    for others in &around[hosts..] {
        levels.push(others.iter().min().and_then(|below| levels.get(*below)).map_or(0, |level| level + 1));
    }
    let rows: Vec<&[usize]> = levels.chunk_by(PartialEq::eq).collect();
    let width = rows.iter().map(|row| row.len()).max().unwrap_or(1) as f64 * pitch;
    let rise = (width / 9.0).max(64.0);
    let place = |row: &[usize], rank: usize| [(rank as f64 + 0.5) / row.len() as f64 * width, -rise * row[0] as f64];
    rows.into_iter().flat_map(|row| (0..row.len()).map(move |rank| place(row, rank))).collect()
}
