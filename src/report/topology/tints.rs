//! Colours that show a figure of each node or edge.

use super::{Map, Node};
use crate::units::Dimension;

/// Red, green and blue of the slowest and of the fastest host.
const SPEED_COLOURS: [[f64; 3]; 2] = [[240.0, 246.0, 252.0], [127.0, 178.0, 229.0]];

/// CSS colours that replace the plain ones. Those of nodes should be light, as dark text stands on them.
#[derive(Clone, Debug, Default)]
pub struct Tints {
    /// By node. It may be shorter than the map's list.
    pub nodes: Vec<Option<String>>,
    /// By edge, likewise.
    pub edges: Vec<Option<String>>,
    /// Colours with their meanings.
    pub legend: Vec<(String, String)>,
}

impl Map {
    /// Shades the hosts by their speed, if that differs.
    pub fn speed_tints(&self) -> Tints {
        let speed = |node: &Node| Some(self.speeds(node)).filter(|[least, most]| least == most).map(|[speed, _]| speed);
        let speeds: Vec<Option<f64>> = self.nodes.iter().map(speed).collect();
        let [least, most] =
            [f64::min, f64::max].map(|pick| speeds.iter().flatten().copied().reduce(pick).unwrap_or(0.0));
        if least == most {
            return Tints::default();
        }
        let colour = |speed: f64| {
            let ([slow, fast], share) = (SPEED_COLOURS, (speed - least) / (most - least));
            let [red, green, blue] = [0, 1, 2].map(|at| (slow[at] + (fast[at] - slow[at]) * share) as u8);
            format!("#{red:02x}{green:02x}{blue:02x}")
        };
        Tints {
            nodes: speeds.iter().map(|speed| speed.map(colour)).collect(),
            edges: Vec::new(),
            legend: [least, most]
                .map(|speed| (colour(speed), format!("{} per host", Dimension::Speed.show(speed))))
                .into(),
        }
    }
}
