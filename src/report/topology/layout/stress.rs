//! Places nodes so that distances on paper match those along edges.
//!
//! The stress is minimised by stochastic gradient descent, after Zheng, Pawar and Goodman, "Graph drawing by stochastic
//! gradient descent" (2019).

use petgraph::algo::dijkstra;
use petgraph::graph::{NodeIndex, UnGraph};
use rand::RngExt;
use rand::seq::SliceRandom;

use super::{Point, distance};
use crate::random::{Purpose, Random, Seed};

const ROUNDS: i32 = 40;
/// Small graphs start from several random places, as long as all their pairs stay below this.
const PAIRS_IN_ALL_TRIES: usize = 40_000;
const MOST_TRIES: usize = 12;

/// Two nodes, and how far apart they should be.
type Pair = (usize, usize, f64);

pub(super) fn places(count: usize, springs: &[Pair]) -> Vec<Point> {
    let (mut pairs, mut random) = (all_pairs(count, springs), Seed(0).stream(Purpose::Generator, 0));
    let tries = (0..(PAIRS_IN_ALL_TRIES / pairs.len().max(1)).clamp(1, MOST_TRIES)).map(|_| {
        let places = descend(count, &mut pairs, &mut random);
        let errors = pairs.iter().map(|&(one, other, wanted)| distance(places[one], places[other]) / wanted - 1.0);
        (errors.map(|error| error * error).sum::<f64>(), places)
    });
    tries.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, places)| turned_to_landscape(places)).unwrap_or_default()
}

fn all_pairs(count: usize, springs: &[Pair]) -> Vec<Pair> {
    let mut graph = UnGraph::<(), f64>::default();
    let nodes: Vec<NodeIndex> = (0..count).map(|_| graph.add_node(())).collect();
    graph.extend_with_edges(springs.iter().map(|&(one, other, length)| (nodes[one], nodes[other], length)));
    let mut pairs = Vec::new();
    for one in 0..count {
        let reached = dijkstra(&graph, nodes[one], None, |edge| *edge.weight());
        pairs.extend((0..one).map(|other| (one, other, reached.get(&nodes[other]).copied())));
    }
    let unjoined = 0.7 * pairs.iter().filter_map(|pair| pair.2).fold(0.0, f64::max) + 100.0;
    pairs.into_iter().map(|(one, other, apart)| (one, other, apart.unwrap_or(unjoined))).collect()
}

fn descend(count: usize, pairs: &mut [Pair], random: &mut Random) -> Vec<Point> {
    let mut places: Vec<Point> = (0..count).map(|_| [random.random(), random.random()]).collect();
    let [nearest, farthest] =
        [f64::min, f64::max].map(|pick| pairs.iter().map(|pair| pair.2).reduce(pick).unwrap_or(1.0));
    let (first_step, last_step) = (farthest * farthest, 0.02 * nearest * nearest);
    for round in 0..ROUNDS {
        let step = first_step * libm::pow(last_step / first_step, f64::from(round) / f64::from(ROUNDS - 1));
        pairs.shuffle(random);
        for &(one, other, wanted) in &*pairs {
            let apart = distance(places[one], places[other]).max(1e-6);
            let share = (step / (wanted * wanted)).min(1.0) * (apart - wanted) / (2.0 * apart);
            let shift = [0, 1].map(|axis| share * (places[one][axis] - places[other][axis]));
            places[one] = [places[one][0] - shift[0], places[one][1] - shift[1]];
            places[other] = [places[other][0] + shift[0], places[other][1] + shift[1]];
        }
    }
    places
}

/// Turns the principal axis to the horizontal, with the first node on the left.
fn turned_to_landscape(places: Vec<Point>) -> Vec<Point> {
    let centre = [0, 1].map(|axis| places.iter().map(|at| at[axis]).sum::<f64>() / places.len() as f64);
    let centred = || places.iter().map(|at| [at[0] - centre[0], at[1] - centre[1]]);
    let (across, skew) = centred().fold((0.0, 0.0), |(across, skew), [x, y]| (across + x * x - y * y, skew + x * y));
    let (sine, cosine) = libm::sincos(libm::atan2(2.0 * skew, across) / 2.0);
    let side = centred().next().map_or(1.0, |[x, y]| -(x * cosine + y * sine).signum());
    centred().map(|[x, y]| [side * (x * cosine + y * sine), y * cosine - x * sine]).collect()
}
