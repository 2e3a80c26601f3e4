//! The lazy searches against the textbook algorithms, which settle ties as SimGrid does.

use gridloom::platform::{Route, Router};
use proptest::collection::vec;
use proptest::prelude::*;

use super::*;
use crate::support::seeded;

/// From, to and cost, in order of declaration.
type Edge = (usize, usize, usize);

/// For each source, the node before each other node.
type Predecessors = Vec<Vec<Option<usize>>>;

const FAR: usize = usize::MAX / 2;

fn floyd(count: usize, edges: &[Edge]) -> Predecessors {
    let (mut cost, mut before) = (vec![vec![FAR; count]; count], vec![vec![None; count]; count]);
    for &(from, to, length) in edges {
        (cost[from][to], before[from][to]) = (length, Some(from));
    }
    for (via, from, to) in (0..count.pow(3)).map(|n| (n / count / count, n / count % count, n % count)) {
        if cost[from][via] + cost[via][to] < cost[from][to] {
            (cost[from][to], before[from][to]) = (cost[from][via] + cost[via][to], before[via][to]);
        }
    }
    before
}

fn dijkstra(count: usize, edges: &[Edge]) -> Predecessors {
    let number = |node| edges.iter().flat_map(|edge| [edge.0, edge.1]).position(|other| other == node);
    let numbers: Vec<_> = (0..count).map(number).collect();
    let from_source = |source: usize| {
        let (mut cost, mut before, mut open) = (vec![FAR; count], vec![None; count], (0..count).collect::<Vec<_>>());
        cost[source] = 0;
        while let Some(next) = (0..open.len()).min_by_key(|at| (cost[open[*at]], numbers[open[*at]])) {
            let node = open.swap_remove(next);
            for &(_, to, length) in edges.iter().filter(|edge| edge.0 == node) {
                if cost[node] + length < cost[to] {
                    (cost[to], before[to]) = (cost[node] + length, Some(node));
                }
            }
        }
        before
    };
    (0..count).map(from_source).collect()
}

/// Each edge is a one-way route that lists a link of its own `cost` times.
fn platform_of(routing: &str, count: usize, edges: &[Edge]) -> Platform {
    let mut content: String = (0..count).map(|node| hosts(&node.to_string())).collect();
    content.extend(edges.iter().map(|(from, to, _)| links(&format!("{from}-{to}"))));
    for (from, to, cost) in edges {
        let listed = steps(&format!("{from}-{to}")).repeat(*cost);
        content += &format!(r#"<route src="{from}" dst="{to}" symmetrical="NO">{listed}</route>"#);
    }
    load(&modern(&zone("z", routing, &content)))
}

fn path(before: &[Option<usize>], from: usize, mut to: usize) -> Option<Vec<String>> {
    let mut names = Vec::new();
    while to != from {
        names.insert(0, format!("{}-{to}", before[to]?));
        to = before[to]?;
    }
    Some(names)
}

/// Sparse graphs with many ties, most edges both ways, so that there are trees, cores and one-way parts.
fn graphs() -> impl Strategy<Value = (usize, Vec<Edge>)> {
    (2usize..24).prop_flat_map(|count| {
        let edge = (0..count, 0..count, prop_oneof![4 => Just(1usize), 1 => 2usize..4], prop::bool::weighted(0.85));
        vec(edge, 1..5 * count / 2).prop_map(move |drawn| {
            let mut edges: Vec<Edge> = Vec::new();
            for (a, b, cost, both_ways) in drawn {
                for (from, to) in [(a, b), (b, a)].into_iter().take(1 + usize::from(both_ways)) {
                    if from != to && edges.iter().all(|edge| (edge.0, edge.1) != (from, to)) {
                        edges.push((from, to, cost));
                    }
                }
            }
            (count, edges)
        })
    })
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn every_path_is_the_textbook_one((count, edges) in graphs()) {
        for (routing, expected) in [("Floyd", floyd(count, &edges)), ("Dijkstra", dijkstra(count, &edges))] {
            let platform = platform_of(routing, count, &edges);
            // By source, whole trees get built; by target, the backward search is resumed; a new router has neither.
            let (mut by_source, mut by_target, mut route) = (Router::default(), Router::default(), Route::default());
            for (a, b) in (0..count * count).map(|n| (n / count, n % count)).filter(|(a, b)| a != b) {
                for (router, from, to) in [(&mut by_source, a, b), (&mut by_target, b, a), (&mut Router::default(), a, b)] {
                    let found = platform.route(router, HostId::new(from), HostId::new(to), &mut route);
                    let mut names: Vec<_> = route.links.iter().map(|link| platform.link_name(*link).into_owned()).collect();
                    names.dedup();
                    prop_assert_eq!(found.ok().map(|()| names), path(&expected[from], from, to), "{}", routing);
                }
            }
        }
    }
}

#[test]
fn a_grid_of_twenty_thousand_nodes_needs_no_table_of_pairs() {
    const SIDE: usize = 142;
    let neighbours = (0..SIDE * SIDE).flat_map(|node| [(node, node + 1), (node, node + SIDE)]);
    let inside = neighbours.filter(|&(from, to)| to < SIDE * SIDE && (to == from + SIDE || to % SIDE != 0));
    let edges: Vec<Edge> = inside.map(|(from, to)| (from, to, 1)).collect();
    let platform = platform_of("Floyd", SIDE * SIDE, &edges);
    let corner_to_corner = way(&platform, "0", &(SIDE * SIDE - 1).to_string());
    // Floyd's ties avoid high numbers for as long as they can: along the first row, then down the last column.
    assert_eq!(corner_to_corner.split(' ').count(), 2 * (SIDE - 1));
    assert!(corner_to_corner.contains("140-141 141-283"));
}

#[test]
fn dijkstra_lists_the_links_of_each_edge_backwards() {
    let content = hosts("x y z") + &links("a b c d") + &route("x", "y", "a b") + &route("y", "z", "c d");
    assert_eq!(way(&load(&modern(&zone("w", "Dijkstra", &content))), "x", "z"), "b a d c");
    assert_eq!(way(&load(&modern(&zone("w", "Floyd", &content))), "x", "z"), "a b c d");
}
