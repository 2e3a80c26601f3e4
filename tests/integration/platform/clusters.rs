//! Clusters: their names, links and routes. The expected lists are those that SimGrid gives.

use super::*;

fn cluster(id: &str, prefix: &str, radical: &str, extra: &str) -> String {
    let suffix = if extra.contains("suffix") { "" } else { r#"suffix="""# };
    format!(
        r#"<cluster id="{id}" prefix="{prefix}" radical="{radical}" {suffix} speed="1Gf" bw="1GBps" lat="1us" {extra}/>"#
    )
}

fn alone(radical: &str, extra: &str) -> Platform {
    load(&modern(&cluster("c", "n", radical, extra)))
}

const EXTRAS: &str = r#"limiter_link="2GBps" loopback_bw="5GBps" loopback_lat="0s""#;

#[test]
fn a_flat_route_has_limiters_halves_and_a_backbone() {
    let platform = alone("7,3-4", &format!(r#"bb_bw="9GBps" {EXTRAS}"#));
    assert_eq!(way(&platform, "n7", "n4"), "c_link_7_limiter c_link_7_UP c_backbone c_link_4_DOWN c_link_4_limiter");
    assert_eq!(way(&platform, "n3", "n3"), "c_link_3_loopback");
    assert_eq!(way(&alone("0", ""), "n0", "n0"), "c_link_0_UP c_link_0_DOWN");
    assert_eq!(way(&alone("0", r#"bb_bw="9GBps" sharing_policy="SHARED""#), "n0", "n0"), "c_link_0 c_backbone");
}

#[test]
fn a_ring_of_four_goes_forward_from_0_but_backward_from_2() {
    let platform = alone("0-3", r#"topology="TORUS" topo_parameters="4""#);
    assert_eq!(way(&platform, "n0", "n2"), "c_link_from_0_to_1_UP c_link_from_1_to_2_UP");
    assert_eq!(way(&platform, "n2", "n0"), "c_link_from_1_to_2_DOWN c_link_from_0_to_1_DOWN");
    assert!(way(&platform, "n1", "n1").contains("loopback_bw"));
}

#[test]
fn a_fat_tree_climbs_by_the_target_and_descends_by_the_source() {
    let platform = alone("0-15", r#"topology="FAT_TREE" topo_parameters="2;4,4;1,2;1,2""#);
    let expected = "link_from_0_31_0_UP link_from_31_26_18_UP link_from_30_26_22_DOWN link_from_5_30_5_DOWN";
    assert_eq!(way(&platform, "n0", "n5"), expected);
}

#[test]
fn a_dragonfly_keeps_the_detour_through_chassis_0() {
    // One group of two chassis of two routers with a host each: local cables are 0 to 3, green 4 and 5, black 6 and 7.
    let platform = alone("0-3", r#"topology="DRAGONFLY" topo_parameters="1,1;2,3;2,2;1""#);
    let names = way(&platform, "n2", "n3");
    let (green, black) = (
        "green_link_in_chassis_1_between_routers_0_and_1_5_UP",
        "black_link_in_group_0_between_chassis_0_and_1_blade_1_7_UP",
    );
    assert_eq!(
        names,
        format!("local_link_from_router_2_to_node_0_2_UP {green} {black} local_link_from_router_3_to_node_0_3_DOWN")
    );
    assert_eq!([green, black].map(|name| platform.link(platform.find_link(name).unwrap()).bandwidth), [2e9, 3e9]);
}

#[test]
fn every_host_and_link_is_found_by_its_name() {
    let shapes = [("FLAT", ""), ("TORUS", "3,4,3"), ("FAT_TREE", "2;6,6;1,3;1,2"), ("DRAGONFLY", "3,1;2,1;3,1;2")];
    let mut content = String::new();
    for (index, (topology, parameters)) in shapes.iter().chain(&shapes).enumerate() {
        let extra = format!(r#"topology="{topology}" topo_parameters="{parameters}" {EXTRAS}"#);
        content += &cluster(&format!("c_{index}"), &format!("n{index}-"), "100-129,5-10", &extra);
    }
    let platform = load(&modern(&zone("z", "Full", &content)));
    assert_eq!(platform.host_count(), 8 * 36);
    assert!(platform.hosts().all(|host| platform.find_host(&platform.host_name(host)) == Some(host)));
    assert!(platform.links().all(|link| platform.find_link(&platform.link_name(link)) == Some(link)));
    assert!(["n0-4", "n0-05", "n0-+5", "n0-"].iter().all(|name| platform.find_host(name).is_none()));
}

#[test]
fn ten_million_hosts_are_never_listed() {
    let platform = alone("0-9999999", "");
    assert_eq!((platform.host_count(), platform.link_count()), (10_000_000, 20_000_001));
    assert_eq!(way(&platform, "n9999999", "n12"), "c_link_9999999_UP c_link_12_DOWN");
    assert_eq!(platform.unknown_host("m7654321").help.as_deref(), Some("did you mean `n7654321`?"));
    assert_findings(&modern(&cluster("c", "n", "0-4000000000", "")), &["error|more than 20,000,000 hosts"]);
    let huge = cluster("c", "n", "0-9", r#"topology="TORUS" topo_parameters="4000000000,4000000000,4000000000""#);
    assert_findings(&modern(&huge), &["error|more than 200,000,000 links"]);
}

#[test]
fn names_that_clash_are_found_without_listing_them() {
    let twice = |content: String, name: &str| {
        let errors: Vec<_> =
            findings(&modern(&content)).into_iter().filter(|found| found.starts_with("error")).collect();
        assert!(matches!(&errors[..], [only] if only.contains(&format!("`{name}` is declared twice"))), "{errors:?}");
    };
    twice(cluster("a", "n", "0-9,9", ""), "n9");
    twice(cluster("a", "n", "0-999999", "") + &cluster("b", "n", "999999-1000005", ""), "n999999");
    twice(cluster("a", "n", "0-12", "") + &cluster("b", "n1", "2-5", ""), "n12");
    twice(cluster("a", "n", "10", "") + &cluster("b", "n", "1", r#"suffix="0""#), "n10");
    twice(cluster("a", "n", "0-9", "") + &zone("z", "Full", &hosts("n4")), "n4");
    twice(cluster("a", "n", "0-9", "") + &zone("z", "Full", &links("a_link_3_UP")), "a_link_3_UP");
    load(&modern(&(cluster("a", "n", "0-9", "") + &cluster("b", "n1", "0-9", ""))));
}

#[test]
fn patterns_match_whole_names() {
    let content = zone("z", "Full", &hosts("front n07 n08")) + &cluster("c", "n", "1-12", r#"suffix=".org""#);
    let platform = load(&modern(&content));
    let matching = |pattern| match platform.hosts_matching(pattern) {
        Ok(hosts) => hosts.iter().map(|host| platform.host_name(*host)).collect::<Vec<_>>().join(" "),
        Err(error) => error.message.clone(),
    };
    assert_eq!(matching("n[11-14,2].org"), "n2.org n11.org n12.org");
    assert_eq!(matching("n1*"), "n1.org n10.org n11.org n12.org");
    assert_eq!(matching("n[07-99]"), "n07 n08");
    assert_eq!(matching("*[9-10].*, front,n9.org"), "n9.org n10.org front");
    assert_eq!(platform.hosts_matching("*.org").unwrap().len(), 12);
    assert_eq!(matching("n[1-3]"), "no host matches `n[1-3]`");
    assert_eq!(matching("c"), "`c` is a zone, not a host");
    assert_eq!(matching(&("*n".repeat(200) + "x")).len(), 401 + "no host matches ``".len());
}
