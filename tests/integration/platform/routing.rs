//! Routes within and between zones. The expected lists are those that SimGrid gives.

use gridloom::platform::{Policy, Route, Router};

use super::*;
use crate::support::{assert_close, root};

#[test]
fn the_way_back_reverses_the_links_and_swaps_the_halves() {
    let split = r#"<link id="l" bandwidth="1MBps" latency="1ms" sharing_policy="SPLITDUPLEX"/>"#;
    let there = r#"<route src="a" dst="b"><link_ctn id="l" direction="UP"/><link_ctn id="k"/></route>"#;
    let content = hosts("a b c") + split + &links("k") + there + &route("a", "c", "l_UP");
    let platform = load(&modern(&zone("z", "Full", &content)));
    assert_eq!([way(&platform, "a", "b"), way(&platform, "b", "a")], ["l_UP k", "k l_DOWN"]);
    // A half that is named outright is not swapped.
    assert_eq!(way(&platform, "c", "a"), "l_UP");
    assert_eq!(way(&platform, "a", "a"), "__loopback__");
    assert!(way(&platform, "b", "c").contains("Floyd\"` to go through `a`"));
}

fn two_zones(extra: &str) -> Platform {
    let side = |id: &str| {
        let content = hosts(&format!("{id}1 {id}g")) + &links(&format!("{id}a {id}b"));
        zone(id, "Full", &(content + &route(&format!("{id}1"), &format!("{id}g"), &format!("{id}a {id}b"))))
    };
    let content = side("p") + &side("q") + &links("w x y") + &zone_route(["p", "q", "pg", "qg"], "w x") + extra;
    load(&modern(&zone("world", "Full", &content)))
}

#[test]
fn gateways_join_the_parts_of_a_route() {
    let platform = two_zones("");
    assert_eq!(way(&platform, "p1", "q1"), "pa pb w x qb qa");
    assert_eq!(way(&platform, "qg", "p1"), "x w pb pa");
}

#[test]
fn a_bypass_goes_one_way_and_makes_a_gateway_talk_to_itself() {
    let platform = two_zones(&zone_route(["p", "q", "pg", "qg"], "y").replace("zoneRoute", "bypassZoneRoute"));
    assert_eq!(way(&platform, "p1", "q1"), "pa pb y qb qa");
    assert_eq!(way(&platform, "pg", "qg"), "__loopback__ y __loopback__");
    assert_eq!(way(&platform, "qg", "pg"), "x w");
}

#[test]
fn shortest_paths_between_zones_cross_the_zones_between() {
    for routing in ["Floyd", "Dijkstra"] {
        let middle = zone("m", "Full", &(hosts("in out") + &links("across") + &route("in", "out", "across")));
        let zones = zone("s", "Full", &hosts("a")) + &middle + &zone("t", "Full", &hosts("b"));
        let routes = zone_route(["s", "m", "a", "in"], "x") + &zone_route(["t", "m", "b", "out"], "y");
        let platform = load(&modern(&zone("world", routing, &(zones + &links("x y") + &routes))));
        assert_eq!([way(&platform, "a", "b"), way(&platform, "b", "in")], ["x across y", "y across"]);
    }
}

#[test]
fn a_host_may_stand_beside_a_cluster() {
    let cluster =
        r#"<cluster id="c" prefix="n" suffix="" radical="0-1" speed="1Gf" bw="1GBps" lat="0s" router_id="r"/>"#;
    for routing in ["Full", "Floyd"] {
        let platform =
            load(&modern(&zone("z", routing, &(hosts("m") + cluster + &links("l") + &route("m", "r", "l")))));
        assert_eq!([way(&platform, "m", "n1"), way(&platform, "n0", "m")], ["l c_link_1_DOWN", "c_link_0_UP l"]);
    }
}

#[test]
fn a_star_lists_no_link_twice() {
    let cabinet = r#"<cabinet id="k" prefix="n" suffix="" radical="1-2" speed="1Gf" bw="1GBps" lat="0s"/>"#;
    let wiring = r#"<host_link id="a" up="l" down="l"/><backbone id="bb" bandwidth="1GBps" latency="0s"/>"#;
    let platform = load(&modern(&zone("z", "Cluster", &(hosts("a") + &links("l") + cabinet + wiring))));
    assert_eq!(way(&platform, "n1", "n2"), "link_n1_UP bb link_n2_DOWN");
    assert_eq!(way(&platform, "a", "a"), "l bb");
}

#[test]
fn vivaldi_adds_distance_and_heights() {
    let peer = |id, at| format!(r#"<peer id="{id}" speed="1Gf" bw_in="2MBps" bw_out="1MBps" coordinates="{at}"/>"#);
    let platform = load(&modern(&zone("z", "Vivaldi", &(peer("a", "0 0 1") + &peer("b", "3 4 -2")))));
    let mut route = Route::default();
    platform.route(&mut Router::default(), host(&platform, "a"), host(&platform, "b"), &mut route).unwrap();
    // 5 ms apart, and 1 + 2 ms high.
    assert_close(route.extra_latency, 0.008, 1e-12);
    assert_eq!(route.links.iter().map(|link| platform.link(*link).bandwidth).collect::<Vec<_>>(), [1e6, 2e6]);
}

#[test]
fn a_host_link_in_a_vivaldi_zone_is_used_with_a_warning() {
    let placed = hosts("a b").replace("speed", "coordinates=\"0 0 1\" speed");
    let xml = modern(&zone("z", "Vivaldi", &(placed + &links("l") + r#"<host_link id="a" up="l" down="l"/>"#)));
    assert_eq!(way(&load(&xml), "a", "b"), "l");
    assert_findings(&xml, &["warning|SimGrid ignores it"]);
}

#[test]
fn wifi_is_crossed_once_for_each_station() {
    let fast = r#"<host id="b" speed="1Gf"><prop id="wifi_rate" value="1"/></host>"#;
    let air = r#"<link id="air" bandwidth="1MBps,5MBps" latency="0s" sharing_policy="WIFI"/>"#;
    let content = r#"<prop id="access_point" value="ap"/>"#.to_owned() + &hosts("ap a") + fast + air;
    let platform = load(&modern(&zone("z", "Wifi", &content)));
    assert_eq!([way(&platform, "a", "ap"), way(&platform, "a", "b")], ["air", "air air"]);
    let link = platform.find_link("air").unwrap();
    assert_eq!(platform.link(link).policy, Policy::Wifi);
    assert_eq!(
        ["ap", "a", "b"].map(|name| platform.wifi_rate(link, host(&platform, name))),
        [None, Some(1e6), Some(5e6)]
    );
    assert_findings(&modern(&zone("z", "Wifi", &content.replace("value=\"1\"", "value=\"2\""))), &["error|wifi_rate"]);
}

#[test]
fn a_missing_route_is_explained() {
    let one_way = route("b", "a", "l").replace("dst", "symmetrical=\"NO\" dst");
    let cases = [
        ("Full", String::new(), "declares no route from `a` to `b`; add `<route src=\"a\" dst=\"b\">"),
        ("Full", one_way.clone(), "one way only"),
        ("Floyd", one_way, "one way only"),
        ("Dijkstra", route("a", "c", "l"), "begins or ends at `b`"),
        ("Floyd", route("a", "c", "l") + &route("b", "d", "l"), "parts of zone `z` that no route joins"),
        ("Cluster", String::new(), "<host_link>"),
        ("Vivaldi", String::new(), "no coordinates"),
        ("None", String::new(), "routing `None`"),
    ];
    for (routing, routes, cause) in cases {
        let platform = load(&modern(&zone("z", routing, &(hosts("a b c d") + &links("l") + &routes))));
        assert!(way(&platform, "a", "b").contains(cause), "{}", way(&platform, "a", "b"));
    }
}

#[test]
fn the_examples_join_a_master_and_nodes_without_warnings() {
    for name in ["two-hosts", "mixed-cluster", "two-sites", "fat-tree", "unreliable"] {
        let platform = Platform::load(root(&format!("platforms/{name}.xml"))).unwrap();
        assert_eq!(platform.hosts_matching("master,node-*").unwrap(), platform.hosts().collect::<Vec<_>>());
        assert!(platform.warnings().is_empty() && platform.lint().len() == usize::from(name == "two-hosts"), "{name}");
        for (from, to) in platform.hosts().flat_map(|from| platform.hosts().map(move |to| (from, to))) {
            platform.route(&mut Router::default(), from, to, &mut Route::default()).unwrap();
        }
    }
}
