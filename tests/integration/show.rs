//! `gridloom show`.

use std::fs;
use std::sync::Arc;

use gridloom::Platform;
use gridloom::platform::{HostId, Route, Router};
use gridloom::report::layers::Layers;
use gridloom::report::topology::{DEFAULT_DETAIL, Map};
use gridloom::workload::workflow::{Recipe, Shape};
use serde_json::json;
use tempfile::TempDir;

use crate::browser::evaluate;
use crate::support::{folder, gridloom, gridloom_in, root, zone};

/// `a` feeds `b` and `c`, which feed `d`. At 1 Gflop/s and 1 MB/s, the way over `b` takes 5 s, and that over `c` 8 s.
const DIAMOND: &str = r#"{"tasks": [{"id": "a", "flops": 1e9}, {"id": "b", "flops": 3e9}, {"id": "c", "flops": 1e9},
    {"id": "d", "flops": 1e9}], "edges": [{"from": "a", "to": "b"}, {"from": "a", "to": "c", "bytes": 5e6},
    {"from": "b", "to": "d"}, {"from": "c", "to": "d"}]}"#;

fn map_of(platform: Platform) -> Map {
    Map::new(&Arc::new(platform), DEFAULT_DETAIL)
}

fn cluster(id: &str, radical: &str) -> String {
    format!(
        r#"<cluster id="{id}" prefix="{id}-" suffix=".org" radical="{radical}" speed="1Gf" bw="1GBps" lat="1ms" router_id="{id}-gw"/>"#
    )
}

fn two_large_clusters() -> String {
    let wan = r#"<link id="wan" bandwidth="1MBps" latency="8ms"/>
        <zoneRoute src="x" dst="y" gw_src="x-gw" gw_dst="y-gw"><link_ctn id="wan"/></zoneRoute>"#;
    zone(&[&cluster("x", "0-999999"), &cluster("y", "1-100"), wan].concat())
}

/// A folder in which `show` has made `outputs` of this file.
fn shown(content: &str, outputs: &[&str]) -> TempDir {
    let scratch = folder(&[("input", content)]);
    for output in outputs {
        gridloom_in(scratch.path(), &format!("show input -o {output}")).complains(0, &[]);
    }
    scratch
}

#[test]
fn the_summary_adds_the_hosts_up() {
    let summary = gridloom("show platforms/two-sites.xml --format json").json();
    // The campus has 1 + 1 + 1 + 2 + 2 Gflop/s, and the cloud four hosts of 4. The slowest link has 100 Mbit/s.
    assert_eq!((&summary["hosts"], &summary["speed"]), (&json!(9), &json!(23e9)));
    assert_eq!((&summary["zones"][1]["name"], &summary["zones"][1]["speed"]), (&json!("campus"), &json!(7e9)));
    assert_eq!(summary["slowest_links"][0]["bandwidth"], json!(12.5e6));
}

#[test]
fn every_host_and_every_used_link_has_a_place_of_its_own() {
    let cases = fs::read_dir(root("tests/conformance")).unwrap().map(|entry| entry.unwrap().path());
    let mut tried = 0;
    for case in cases.filter(|case| case.to_string_lossy().ends_with("-1")) {
        let platform = Arc::new(Platform::load(case.join("platform.xml")).unwrap());
        for detail in [0, 16] {
            let (map, mut route) = (Map::new(&platform, detail), Route::default());
            let mut hosts: Vec<HostId> = map.nodes.iter().flat_map(|node| node.host_ids()).collect();
            hosts.sort();
            assert_eq!(hosts, platform.hosts().collect::<Vec<_>>(), "{case:?}");
            let places = || map.nodes.iter().map(|node| &node.links).chain(map.edges.iter().map(|edge| &edge.links));
            for to in platform.hosts().skip(1) {
                platform.route(&mut Router::default(), hosts[0], to, &mut route).ok();
                for link in &route.links {
                    assert_eq!(places().filter(|runs| runs.iter().any(|at| at == link.index())).count(), 1, "{case:?}");
                }
            }
            for (one, other) in
                map.nodes.iter().enumerate().flat_map(|(at, one)| map.nodes[..at].iter().map(move |other| (one, other)))
            {
                let apart =
                    |axis: usize| 2.0 * (one.at[axis] - other.at[axis]).abs() >= one.size[axis] + other.size[axis];
                assert!(apart(0) || apart(1), "{case:?}: {} covers {}", one.name, other.name);
            }
        }
        tried += 1;
    }
    assert!(tried > 15);
}

#[test]
fn routes_over_private_links_are_drawn_as_a_star() {
    for (backbone, inside) in [("", 0), (r#"<link_ctn id="bb"/>"#, 1)] {
        let hosts = ["a", "b", "c"].map(|id| format!(r#"<host id="{id}" speed="1Gf"/>"#));
        let links = ["a", "b", "c", "bb"].map(|id| format!(r#"<link id="{id}" bandwidth="1GBps" latency="0s"/>"#));
        let routes = [("a", "b"), ("a", "c"), ("b", "c")].map(|(from, to)| {
            format!(r#"<route src="{from}" dst="{to}"><link_ctn id="{from}"/>{backbone}<link_ctn id="{to}"/></route>"#)
        });
        let map = map_of(Platform::parse(&zone(&[hosts.concat(), links.concat(), routes.concat()].concat())).unwrap());
        assert_eq!(map.edges.iter().map(|edge| edge.ends).collect::<Vec<_>>(), [[0, 3], [1, 3], [2, 3]]);
        assert_eq!((map.nodes.len(), map.nodes[3].links.len()), (4, inside));
    }
}

#[test]
fn a_million_hosts_fold_into_one_node_that_can_be_searched() {
    let map = map_of(Platform::parse(&two_large_clusters()).unwrap());
    assert_eq!(map.nodes.iter().map(|node| node.hosts.len()).collect::<Vec<_>>(), [1_000_000, 100]);
    let scratch = shown(&two_large_clusters(), &["p.html"]);
    assert!(fs::metadata(scratch.path().join("p.html")).unwrap().len() < 40_000);
    let script = "const found = (text) => (type($('input'), text), $$('.found').map((node) => node.dataset.name));
        return [found('x-54321.org'), found('y-101'), found('-77.'), found('.ORG')]";
    let Some(found) = evaluate(&scratch.path().join("p.html"), script) else { return };
    assert_eq!(found, json!([["x"], [], ["x", "y"], ["x", "y"]]));
}

#[test]
fn a_page_zooms_tells_details_and_lights_the_true_route() {
    let scratch = shown(&fs::read_to_string(root("platforms/two-sites.xml")).unwrap(), &["p.html"]);
    let script =
        "const node = (name) => $(`[data-name='${name}']`), view = $('svg').viewBox.baseVal, whole = view.width;
        wheel(node('master'), -100);
        click(node('master')); type($('input'), 'node-6'); press($('input'), 'Enter');
        return { zoom: whole / view.width, tip: hover(node('node-3')), caption: $('figcaption').textContent,
            nodes: $$('.node.lit').map((node) => node.dataset.name).sort(), edges: $$('.edge.lit').length }";
    let Some(page) = evaluate(&scratch.path().join("p.html"), script) else { return };
    assert!(page["zoom"].as_f64().unwrap() > 1.1);
    assert!(page["tip"].as_str().unwrap().contains("1 core of 2 Gflop/s"), "{page}");
    assert_eq!(
        (&page["nodes"], &page["edges"]),
        (&json!(["campus-gateway", "cloud-gateway", "master", "node-6"]), &json!(3))
    );
    // 50 us, 10 ms and 20 us.
    let caption = "master → node-6: latency 10.07 ms, bandwidth 12.5 MB/s\nmaster_UP → wan_UP → cloud_link_6_DOWN";
    assert_eq!(page["caption"], caption);
}

#[test]
fn names_stay_text() {
    let name = "&lt;/script&gt;&lt;b&gt;&quot;\\N";
    let platform = zone(&format!(
        r#"<host id="{name}" speed="1Gf"/><host id="b" speed="1Gf"/><link id="{name}" bandwidth="1GBps" latency="0s"/>
        <route src="{name}" dst="b"><link_ctn id="{name}"/></route>"#
    ));
    let scratch = shown(&platform, &["p.html", "p.svg", "p.dot"]);
    let read = |name| fs::read_to_string(scratch.path().join(name)).unwrap();
    assert!(!read("p.svg").contains("<b>") && read("p.dot").contains(r#"label="</script><b>\"\\N\n"#));
    let script = "$$('.node').forEach(click); return [$$('b').length, $('figcaption').textContent.split('\\n')[1]]";
    let Some(page) = evaluate(&scratch.path().join("p.html"), script) else { return };
    assert_eq!(page, json!([0, "</script><b>\"\\N"]));
}

#[test]
fn the_critical_path_counts_transfers() {
    let scratch = shown(DIAMOND, &["w.html", "w.dot"]);
    let summary = gridloom_in(scratch.path(), "show input --speed 1Gf --bandwidth 1MBps --format json").json();
    let path: Vec<_> = summary["critical_path"].as_array().unwrap().iter().map(|step| step["id"].clone()).collect();
    assert_eq!((json!(path), &summary["critical_time"]), (json!(["a", "c", "d"]), &json!(8.0)));
    assert_eq!(fs::read_to_string(scratch.path().join("w.dot")).unwrap().matches("->").count(), 4);
    let script = "click($('[data-name=b]')); return $$('.node.lit').map((node) => node.dataset.name).sort()";
    let Some(lit) = evaluate(&scratch.path().join("w.html"), script) else { return };
    assert_eq!(lit, json!(["a", "b", "d"]));
}

#[test]
fn tasks_stand_below_their_parents_and_fold_when_there_are_many() {
    for (_, shape) in Shape::NAMES {
        for tasks in [1, 60, 3000] {
            let workflow = Recipe::new(shape, tasks).generate().unwrap();
            let layers = Layers::new(&workflow, &workflow.critical_path(|_| 1.0, |_| 0.0));
            assert_eq!(layers.nodes.iter().map(|node| node.tasks.len()).sum::<usize>(), workflow.task_count());
            assert!(
                layers
                    .nodes
                    .windows(2)
                    .all(|pair| pair[0].row < pair[1].row || pair[1].column - pair[0].column > 0.999)
            );
            assert!(layers.is_folded() || layers.arrows.len() == workflow.edges().len(), "{shape:?}");
            assert!(workflow.task_count() <= 2500 || layers.nodes.len() <= 1024);
            assert!(!layers.figure("tasks").svg.contains("NaN"));
        }
    }
}

#[test]
fn show_refuses_what_it_cannot_do() {
    let scratch = folder(&[("w.json", DIAMOND)]);
    gridloom_in(scratch.path(), "show w.json -o w.json").complains(2, &["replace"]);
    gridloom_in(scratch.path(), "show w.json -o w.png").complains(2, &["`.svg`"]);
    gridloom("show deployments/ping-pong.xml").complains(2, &["is a deployment"]);
}
