//! Old files, and what they meant in their time.

use super::*;
use crate::support::folder;

const OLDEST: &str = r#"
    <cpu name="a" power="98.095" availability="0.5"/><cpu name="b" power="1" state="OFF"/>
    <network_link name="l" bandwidth="41.25" latency="0.001"/>
    <route src="a" dst="b"><route_element name="l"/></route>"#;

#[test]
fn only_version_0_counts_in_millions_and_old_routes_go_one_way() {
    let roots = [("<platform_description>", 1e6), ("<platform_description version='1'>", 1.0), ("", 1.0)];
    for (root, unit) in roots {
        let platform = load(&format!("{root}{OLDEST}{}", if root.is_empty() { "" } else { "</platform_description>" }));
        let (a, b) = (platform.host(host(&platform, "a")), platform.host(host(&platform, "b")));
        assert_eq!((a.speed, a.availability, a.on, b.on), (98.095 * unit, 0.5, true, false));
        let link = platform.link(platform.find_link("l").unwrap());
        assert_eq!((link.bandwidth, link.latency), (41.25 * unit, 0.001));
        assert_eq!(way(&platform, "a", "b"), "l");
        assert!(way(&platform, "b", "a").contains("one way only") && platform.warnings().is_empty());
    }
}

#[test]
fn a_platform_without_a_version_is_not_scaled() {
    let content = r#"<host id="a" power="5"/><host id="b" power="5"/><link id="l" bandwidth="7"/>"#;
    let platform =
        load(&format!("<platform><AS id='z' routing='Full'>{content}{}</AS></platform>", route("a", "b", "l")));
    assert_eq!((platform.host(host(&platform, "a")).speed, way(&platform, "b", "a")), (5.0, "l".into()));
}

pub const VERSION_2: &str = r#"<platform version="2">
    <random id="r" min="1e9" max="3e9" mean="2e9" std_deviation="3e8"/>
    <cluster id="c" prefix="n" suffix="" radical="1-2" power="1e9" bw="1e6" lat="0" bb_bw="1e7" bb_lat="0"/>
    <set id="s" prefix="w" suffix="" radical="1-40"/>
    <foreach set_id="s">
      <host id="$1" power="$rand(r)"><prop id="k" value="v"/></host>
      <link id="$1" bandwidth="1e6"/>
    </foreach>
    <link id="x" bandwidth="1e6"/><link id="y" bandwidth="1e6"/>
    <route src="w1" dst="w2"><link:ctn id="x"/></route>
    <route src="w1" dst="w2" action="PREPEND"><link:ctn id="y"/></route>
    <route:multi src="c" dst="s"><link:ctn id="x"/><link:ctn id="$dst"/></route:multi>
  </platform>"#;

#[test]
fn version_2_spells_out_sets_and_merges_routes() {
    let platform = load(VERSION_2);
    assert_eq!(way(&platform, "n1", "n2"), "n1 c_bb n2");
    assert_eq!(way(&platform, "w1", "w2"), "y x");
    assert_eq!([way(&platform, "n2", "w7"), way(&platform, "w7", "n2")], ["n2 x w7", "x n2"]);
    let workers: Vec<_> = platform.hosts_matching("w*").unwrap().into_iter().map(|id| platform.host(id)).collect();
    assert!(workers.iter().all(|worker| worker.property("k") == Some("v") && (1e9..=3e9).contains(&worker.speed)));
    // The mean of 40 draws has a deviation of 3e8 / sqrt(40), below 5e7.
    let mean = workers.iter().map(|worker| worker.speed).sum::<f64>() / 40.0;
    assert!((mean - 2e9).abs() < 2e8 && workers[0].speed != workers[1].speed);
}

pub const RULES: &str = r#"<platform version="3"><AS id="z" routing="RuleBased">
    <cluster id="AS_a" prefix="a" suffix="" radical="1" power="1e9" bw="1e6" lat="0"/>
    <cluster id="AS_b" prefix="b" suffix="" radical="1" power="1e9" bw="1e6" lat="0"/>
    <link id="to_a" bandwidth="1e6"/><link id="to_b" bandwidth="1e6"/>
    <ASroute src="^AS_(a)$" dst="^AS_(.*)$" gw_src="$1srcAS_a_router" gw_dst="$1dstAS_$1dst_router">
      <link_ctn id="to_$1src"/><link_ctn id="to_$1dst"/>
    </ASroute>
    <ASroute src="AS_(.*)" dst="AS_(.*)" gw_src="$1src1" gw_dst="$1dst1"><link_ctn id="to_$1dst"/></ASroute>
  </AS></platform>"#;

#[test]
fn the_first_rule_that_matches_gives_the_route() {
    let platform = load(RULES);
    assert_eq!(way(&platform, "a1", "b1"), "AS_a_link_1_UP to_a to_b AS_b_link_1_DOWN");
    assert_eq!(way(&platform, "b1", "a1"), "to_a");
}

pub const OLD_PEERS: &str = r#"<platform version="3"><AS id="z" routing="Vivaldi">
    <peer id="p" power="1e9" bw_in="2e6" bw_out="1e6" lat="0.003" coordinates="0 0 1"/>
    <peer id="q" power="1e9" bw_in="2e6" bw_out="1e6" lat="0.005" coordinates="3 4 2"/>
  </AS></platform>"#;

#[test]
fn an_old_peer_is_renamed_and_its_links_have_a_latency() {
    let platform = load(OLD_PEERS);
    assert_eq!(way(&platform, "peer_p", "peer_q"), "link_p_UP link_q_DOWN");
    assert_eq!(platform.link(platform.find_link("link_q_DOWN").unwrap()).latency, 0.005);
}

pub const STORAGE: &str = r#"<platform version="4"><AS id="z" routing="Full">
    <storage_type id="t" model="linear_no_lat" size="1GB">
      <model_prop id="Bread" value="200MBps"/><model_prop id="Bwrite" value="60MBps"/>
    </storage_type>
    <storage id="d" typeId="t" attach="b"/>
    <host id="a" speed="1Gf"/>
    <host id="b" speed="1Gf" core="4"><prop id="watt_per_state" value="100:140:200"/><mount storageId="d" name="/"/></host>
  </AS></platform>"#;

#[test]
fn storage_becomes_a_disk_and_old_wattages_keep_their_meaning() {
    let platform = load(STORAGE);
    let disks: Vec<_> = platform.disks_of(host(&platform, "b")).map(|disk| platform.disk(disk)).collect();
    assert!(matches!(disks[..], [disk] if (&*disk.name, disk.read_bandwidth, disk.write_bandwidth) == ("d", 2e8, 6e7)));
    // 140 W for one core and 200 W for four is 20 W a core, from 120 W.
    assert_eq!(platform.host(host(&platform, "b")).property("wattage_per_state"), Some("100:120:200"));
}

#[test]
fn an_included_file_is_read_in_place_but_not_for_ever() {
    let outer = modern(&zone("z", "Full", &(hosts("a") + "<include file='inner.xml'/>" + &route("a", "b", "l"))));
    let inner =
        "<platform_description><cpu name='b' power='2'/><network_link name='l' bandwidth='1'/></platform_description>";
    let files = folder(&[("outer.xml", &outer), ("inner.xml", inner), ("loop.xml", "<include file='loop.xml'/>")]);
    let platform = Platform::load(files.path().join("outer.xml")).unwrap();
    assert_eq!((platform.host(host(&platform, "b")).speed, way(&platform, "b", "a")), (2e6, "l".into()));
    assert!(Platform::load(files.path().join("loop.xml")).unwrap_err().to_string().contains("includes itself"));
}
