//! The platform, coloured by the load of a run.

use crate::platform::LinkId;
use crate::report::Figure;
use crate::report::topology::{DEFAULT_DETAIL, Map, Node, Runs, Tints};
use crate::runner::record::Timeline;

/// For each fifth of the load. All are light enough for dark text, and dark enough for a thin line.
const COLOURS: [&str; 5] = ["#9cc7e6", "#9ed3a0", "#ecd663", "#f5a352", "#ee6a55"];
const IDLE: &str = "#c9ced4";

/// Draws it, and returns a caption.
pub(super) fn by_load(timeline: &Timeline) -> (Figure, &'static str) {
    let map = Map::new(timeline.platform(), DEFAULT_DETAIL);
    let busiest = |links: &Runs| links.iter().map(|link| timeline.link_share(LinkId::new(link))).reduce(f64::max);
    let bands = (0..).zip(COLOURS).map(|(fifth, colour)| (colour, format!("to {}%", 20 * (fifth + 1))));
    let legend = [(IDLE, "idle".into())].into_iter().chain(bands);
    let tints = Tints {
        nodes: map
            .nodes
            .iter()
            .map(|node| cores_share(timeline, node).or_else(|| busiest(&node.links)).map(tint))
            .collect(),
        edges: map.edges.iter().map(|edge| busiest(&edge.links).map(tint)).collect(),
        legend: legend.map(|(colour, meaning)| (colour.into(), meaning)).collect(),
    };
    let caption = "Colours show the mean load over the run: of the cores of a box, and of the busiest link of a line.";
    (map.figure("Topology by load", &tints), caption)
}

fn cores_share(timeline: &Timeline, node: &Node) -> Option<f64> {
    let hosts = node.host_ids().map(|host| {
        let cores = f64::from(timeline.platform().host(host).cores);
        (cores * timeline.host_share(host), cores)
    });
    hosts.reduce(|sum, host| (sum.0 + host.0, sum.1 + host.1)).map(|(busy, cores)| busy / cores)
}

fn tint(share: f64) -> String {
    let fifths = (share * COLOURS.len() as f64).ceil() as usize;
    fifths.checked_sub(1).map_or(IDLE, |index| COLOURS[index.min(COLOURS.len() - 1)]).into()
}
