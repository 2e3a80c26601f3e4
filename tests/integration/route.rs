//! `gridloom route`.

use serde_json::json;

use crate::support::{Output, assert_close, folder, gridloom, gridloom_in, zone};

const HOSTS: &str = r#"<host id="a" speed="1Gf"/><host id="b" speed="1Gf"/>"#;

fn route(platform: &str, arguments: &str) -> Output {
    gridloom_in(folder(&[("p.xml", platform)]).path(), &format!("route p.xml {arguments}"))
}

fn link(id: &str, bandwidth: &str, latency: &str) -> String {
    format!(r#"<link id="{id}" bandwidth="{bandwidth}" latency="{latency}"/>"#)
}

fn one_link(bandwidth: &str, latency: &str) -> String {
    zone(&format!(r#"{HOSTS}{}<route src="a" dst="b"><link_ctn id="l"/></route>"#, link("l", bandwidth, latency)))
}

/// A zone in which `a` reaches `b` over one link or, through `r`, over two of 1 GB/s and 1 ms.
fn triangle(direct_bandwidth: &str) -> String {
    let links = [link("direct", direct_bandwidth, "1ms"), link("f1", "1GBps", "1ms"), link("f2", "1GBps", "1ms")];
    let routes = [("a", "b", "direct"), ("a", "r", "f1"), ("r", "b", "f2")]
        .map(|(from, to, id)| format!(r#"<route src="{from}" dst="{to}"><link_ctn id="{id}"/></route>"#));
    format!(r#"<zone id="z" routing="Floyd">{HOSTS}<router id="r"/>{}{}</zone>"#, links.concat(), routes.concat())
}

#[test]
fn a_transfer_splits_into_latency_and_payload() {
    let platform = one_link("1MBps", "10ms");
    let found = route(&platform, "a b --bytes 1MB --format json").json();
    // LV08: 13.01 times the latency; acknowledgements add 5% to the load, and 97% of the rate is payload.
    assert_close(found["latency_time"].as_f64().unwrap(), 0.1301, 1e-12);
    assert_close(found["payload_time"].as_f64().unwrap(), 1.05 / 0.97, 1e-12);
    assert_close(found["time"].as_f64().unwrap(), 0.1301 + 1.05 / 0.97, 1e-12);
    assert_eq!((&found["links"], &found["limit"]["link"]), (&json!(["l"]), &json!("l")));
    let text = route(&platform, "a b --bytes 1MB").stdout;
    assert!(["`l`", "5%", "0.97", "13.01"].iter().all(|word| text.contains(word)), "{text}");
    assert_close(
        route(&platform, "a b --bytes 1MB --model raw --format json").json()["time"].as_f64().unwrap(),
        1.01,
        1e-12,
    );
}

#[test]
fn the_window_limits_a_long_fast_link() {
    let found = route(&one_link("1GBps", "100ms"), "a b --bytes 1e8 --format json").json();
    assert_eq!(found["limit"]["kind"], "window");
    // 4 MiB per round trip of 0.2 s.
    assert_close(found["time"].as_f64().unwrap(), 1.301 + 1e8 / (0.97 * 4_194_304.0 / 0.2), 1e-12);
}

#[test]
fn the_way_back_can_be_the_limit() {
    let routes = r#"<route src="a" dst="b" symmetrical="NO"><link_ctn id="out"/></route>
        <route src="b" dst="a" symmetrical="NO"><link_ctn id="back"/></route>"#;
    let platform = zone(&[HOSTS, &link("out", "1MBps", "10ms"), &link("back", "10kBps", "10ms"), routes].concat());
    // Acknowledgements of 5% fill 10 kB/s at a rate of 200 kB/s, of which 97% is payload.
    let text = route(&platform, "a b").stdout;
    assert!(text.contains("`back`, which only the way back crosses") && text.contains("194 kB/s"), "{text}");
}

#[test]
fn a_faster_path_is_mentioned_only_where_there_is_one() {
    let faster = |zones: &str, ends: &str| {
        let platform = format!(r#"<platform version="4.1">{zones}</platform>"#);
        route(&platform, &format!("{ends} --bytes 100MB --format json")).json()["faster_path"]["links"].clone()
    };
    assert_eq!(faster(&triangle("1MBps"), "a b"), json!(["f1", "f2"]));
    assert_eq!(faster(&triangle("1GBps"), "a b"), json!(null));
    let nested = format!(
        r#"<zone id="world" routing="Full">{}<zone id="far" routing="Full"><host id="c" speed="1Gf"/></zone>{}
        <zoneRoute src="z" dst="far" gw_src="b" gw_dst="c"><link_ctn id="wan"/></zoneRoute></zone>"#,
        triangle("1MBps"),
        link("wan", "1GBps", "1ms")
    );
    assert_eq!(faster(&nested, "c a"), json!(["wan", "f2", "f1"]));
}

#[test]
fn a_link_without_bandwidth_gives_no_time() {
    let platform = one_link("0Bps", "1ms");
    let found = route(&platform, "a b --bytes 1 --format json").json();
    assert_eq!((&found["time"], &found["blocked_by"]), (&json!(null), &json!(["l"])));
    assert!(route(&platform, "a b --bytes 1").stdout.contains("never"));
}

#[test]
fn mistakes_name_their_cause() {
    route(&zone(HOSTS), "a b").complains(2, &["no route from `a` to `b`", "<route"]);
    gridloom("route platforms/two-sites.xml mastr node-1").complains(2, &["did you mean `master`"]);
    gridloom("route platforms/two-sites.xml master node-1 --bytes -1").complains(2, &["--bytes"]);
}
