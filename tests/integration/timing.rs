//! The rules of the timing models, one at a time. Figures without a derivation were measured with SimGrid 4.1.

use gridloom::Seed;
use gridloom::engine::{Engine, Event, Wattage};
use gridloom::platform::{DiskId, HostId, ModelKind, ModelOptions, Platform};

use crate::support::{assert_close, zone};

const A: HostId = HostId::new(0);
const B: HostId = HostId::new(1);
const LINK: &str = r#"bandwidth="1MBps" latency="10ms""#;

/// Hosts `a` and `b` of 1 Gflop/s, with a link `l` between them.
fn pair(link: &str, more: &str) -> String {
    format!(
        r#"<host id="a" speed="1Gf"/><host id="b" speed="1Gf"/><link id="l" {link}/>
        <route src="a" dst="b"><link_ctn id="l"/></route>{more}"#
    )
}

fn profile(kind: &str, element: &str, lines: &str) -> String {
    format!(
        r#"<trace id="t" periodicity="0">{lines}</trace><trace_connect trace="t" kind="{kind}" element="{element}"/>"#
    )
}

fn engine(content: &str, model: ModelKind) -> Engine {
    Engine::new(Platform::parse(&zone(content)).unwrap().into(), model.into(), Seed(0))
}

/// Holds the ends of the activities with tokens 0, 1, ...; a negative figure is a failure at that date.
#[track_caller]
fn check(engine: &mut Engine, expected: &[f64]) {
    let mut ends = vec![f64::NAN; expected.len()];
    while let Some(event) = engine.next_event() {
        match event {
            Event::Done(token) => ends[token as usize] = engine.now(),
            Event::Failed(token, _) => ends[token as usize] = -engine.now(),
            _ => {}
        }
    }
    ends.iter().zip(expected).for_each(|(got, expected)| assert_close(*got, *expected, 1e-10));
}

#[track_caller]
fn check_transfers(content: &str, model: ModelKind, transfers: &[(HostId, HostId, f64, f64)]) {
    let mut engine = engine(content, model);
    for (token, &(from, to, bytes, _)) in transfers.iter().enumerate() {
        engine.transfer(from, to, bytes, token as u64);
    }
    check(&mut engine, &transfers.iter().map(|transfer| transfer.3).collect::<Vec<_>>());
}

#[track_caller]
fn check_computations(content: &str, computations: &[(f64, u32, f64)]) {
    let mut engine = engine(content, ModelKind::Raw);
    for (token, &(flops, threads, _)) in computations.iter().enumerate() {
        engine.compute_parallel(A, flops, threads, token as u64);
    }
    check(&mut engine, &computations.iter().map(|computation| computation.2).collect::<Vec<_>>());
}

#[test]
fn each_model_times_a_megabyte_as_simgrid_does() {
    // LV08: 13.01 x 10 ms, then 1.05 MB with acknowledgements at 0.97 MB/s.
    for (model, seconds) in [
        (ModelKind::Lv08, 1.2125742268),
        (ModelKind::Cm02, 1.06),
        (ModelKind::Raw, 1.01),
        (ModelKind::Smpi, 1.23263319058),
        (ModelKind::Constant, 1.0),
    ] {
        check_transfers(&pair(LINK, ""), model, &[(A, B, 1e6, seconds)]);
        assert_close(engine(&pair(LINK, ""), model).network().estimate(A, B, 1e6).unwrap().seconds, seconds, 1e-10);
    }
}

#[test]
fn smpi_factors_change_strictly_above_their_thresholds() {
    let mut options = ModelOptions::default();
    options.set("network/crosstraffic", "0").unwrap();
    let platform = Platform::parse(&zone(&pair(LINK, ""))).unwrap();
    let mut engine = Engine::new(platform.into(), options.resolve(ModelKind::Smpi), Seed(0));
    for (bytes, seconds) in [(0.0, 0.01), (257.0, 0.0204631697248), (258.0, 0.0202971607609), (65473.0, 0.18603674158)]
    {
        assert_close(engine.network().estimate(A, B, bytes).unwrap().seconds, seconds, 1e-10);
    }
}

#[test]
fn a_flow_speeds_up_when_its_rival_finishes() {
    // 50 MB/s each until the small flow ends at 2 s. The large one then has 200 MB left and all 100 MB/s.
    check_transfers(
        &pair(r#"bandwidth="100MBps" latency="0s""#, ""),
        ModelKind::Raw,
        &[(A, B, 1e8, 2.0), (A, B, 3e8, 4.0)],
    );
}

#[test]
fn sharing_policies_decide_who_competes() {
    check_transfers(&pair(LINK, ""), ModelKind::Lv08, &[(A, B, 1e6, 2.29504845361), (B, A, 1e6, 2.29504845361)]);
    let fatpipe = pair(&format!(r#"{LINK} sharing_policy="FATPIPE""#), "");
    check_transfers(&fatpipe, ModelKind::Lv08, &[(A, B, 1e6, 1.16102783505), (A, B, 1e6, 1.16102783505)]);
    let split = pair(&format!(r#"{LINK} sharing_policy="SPLITDUPLEX""#), "")
        .replace(r#"ctn id="l""#, r#"ctn id="l" direction="UP""#);
    check_transfers(&split, ModelKind::Lv08, &[(A, B, 1e6, 2.1919556701), (A, B, 1e6, 2.1919556701)]);
    check_transfers(&split, ModelKind::Lv08, &[(A, B, 1e6, 1.2125742268), (B, A, 1e6, 1.2125742268)]);
}

#[test]
fn the_tcp_window_bounds_a_long_fat_link() {
    check_transfers(&pair(r#"bandwidth="1GBps" latency="100ms""#, ""), ModelKind::Lv08, &[(A, B, 1e8, 6.21684699178)]);
}

#[test]
fn every_link_of_a_long_route_is_loaded_both_ways() {
    // The slowest link is the last of 200, and the route crosses it twice: 2 x 1.05 MB at 1 MB/s.
    let links: String =
        (1..=200).map(|n| format!(r#"<link id="l{n}" bandwidth="{}MBps" latency="0s"/>"#, 201 - n)).collect();
    let steps: String = (1..=200).chain([200]).map(|n| format!(r#"<link_ctn id="l{n}"/>"#)).collect();
    let platform =
        format!(r#"<host id="a" speed="1f"/><host id="b" speed="1f"/>{links}<route src="a" dst="b">{steps}</route>"#);
    check_transfers(&platform, ModelKind::Cm02, &[(A, B, 1e6, 2.1)]);
}

#[test]
fn a_host_talks_to_itself_over_the_loopback() {
    // 1 GB at 0.97 x 10 GB/s, however many flows there are.
    check_transfers(&pair(LINK, ""), ModelKind::Lv08, &[(A, A, 1e9, 1.0 / 9.7), (A, A, 1e9, 1.0 / 9.7)]);
}

#[test]
fn computations_share_the_cores() {
    let host = |cores| format!(r#"<host id="a" speed="1Gf" core="{cores}"/>"#);
    check_computations(&host(1), &[(1e9, 1, 2.0), (2e9, 1, 3.0), (0.0, 1, 0.0)]);
    check_computations(&host(4), &[(1e9, 1, 1.0); 4]);
    check_computations(&host(4), &[(1e9, 1, 1.5); 6]);
    check_computations(&host(4), &[(1e9, 8, 2.0)]);
    check_computations(&host(4), &[(1e9, 4, 1.25), (1e9, 1, 1.25)]);
}

#[test]
fn work_follows_a_speed_profile_and_waits_at_zero() {
    // Half is done at 1; the rest takes 2 s at half speed, or 1 s once the host is back at 3.
    check_computations(&pair(LINK, &profile("SPEED", "a", "1 0.5")), &[(2e9, 1, 3.0)]);
    check_computations(&pair(LINK, &profile("SPEED", "a", "1 0\n3 1")), &[(2e9, 1, 4.0)]);
}

#[test]
fn a_running_flow_follows_the_bandwidth_both_ways() {
    // 1 MB has gone by 1.01, and the other goes at the new rate.
    check_transfers(&pair(LINK, &profile("BANDWIDTH", "l", "1.01 5e5")), ModelKind::Raw, &[(A, B, 2e6, 3.01)]);
    check_transfers(&pair(LINK, &profile("BANDWIDTH", "l", "1.01 2e6")), ModelKind::Raw, &[(A, B, 2e6, 1.51)]);
}

#[test]
fn a_link_that_goes_off_fails_its_flows_but_not_one_that_ends_then() {
    let platform =
        pair(r#"bandwidth="1MBps" latency="0s" sharing_policy="FATPIPE""#, &profile("LINK_AVAIL", "l", "0.5 0"));
    check_transfers(&platform, ModelKind::Raw, &[(A, B, 1e6, -0.5), (A, B, 5e5, 0.5)]);
}

#[test]
fn a_periodic_profile_does_not_keep_a_run_alive() {
    let mut engine = engine(&pair(LINK, &profile("SPEED", "a", "0 0\n1 0\nPERIODICITY 2")), ModelKind::Raw);
    engine.compute(A, 1e9, 0);
    assert_eq!(engine.next_event(), None);
}

#[test]
fn seed_0_follows_simgrids_random_stream() {
    let platform =
        Platform::parse(&zone(&pair(LINK, &profile("HOST_AVAIL", "a", "STOCHASTIC\nUNIF 0 1 DET 0")))).unwrap();
    let mut engine = Engine::new(platform.into(), ModelKind::Raw.into(), Seed(0));
    engine.compute(A, 1e9, 0);
    assert_eq!(engine.next_event(), Some(Event::HostDown(A)));
    assert_close(engine.now(), 0.814723692, 1e-9);
    engine.reset(Some(Seed(1)));
    engine.compute(A, 1e9, 0);
    assert_eq!(engine.next_event(), Some(Event::HostDown(A)));
    assert!((engine.now() - 0.814723692).abs() > 1e-6);
}

#[test]
fn a_read_and_a_write_share_the_disk() {
    // The write is held to 40 MB/s, which leaves the read 60 of the common 100.
    let mut engine =
        engine(r#"<host id="a" speed="1f"><disk id="d" read_bw="100MBps" write_bw="40MBps"/></host>"#, ModelKind::Raw);
    engine.read(DiskId::new(0), 1e8, 0);
    engine.write(DiskId::new(0), 1e8, 1);
    check(&mut engine, &[1.0 / 0.6, 2.5]);
}

#[test]
fn wifi_stations_share_the_air() {
    // A byte between stations is on the air at 1 MB/s and again at 0.5 MB/s.
    let platform = r#"<platform version="4.1"><zone id="air" routing="Wifi"><prop id="access_point" value="ap"/>
        <host id="a" speed="1f"/><host id="b" speed="1f"><prop id="wifi_rate" value="1"/></host><host id="ap" speed="1f"/>
        <link id="l" bandwidth="1MBps,0.5MBps" latency="0s" sharing_policy="WIFI"/></zone></platform>"#;
    let mut engine = Engine::new(Platform::parse(platform).unwrap().into(), ModelKind::Raw.into(), Seed(0));
    engine.transfer(A, B, 1e6, 0);
    check(&mut engine, &[3.0]);
    engine.transfer(A, HostId::new(2), 1e6, 0);
    check(&mut engine, &[4.0]);
}

#[test]
fn energy_follows_the_load() {
    // One core of four at half speed for 2 s is a load of 1/8: 2 x (120 + 80 / 8). Then 1 s idle and 1 s off.
    let host = r#"<host id="a" speed="1Gf" core="4"><prop id="wattage_per_state" value="100:120:200"/><prop id="wattage_off" value="10"/></host>"#;
    let profiles = profile("SPEED", "a", "0 0.5") + &profile("HOST_AVAIL", "a", "3 0").replace(r#""t""#, r#""u""#);
    let mut engine = engine(&format!("{host}{profiles}"), ModelKind::Raw);
    engine.enable_meters();
    engine.compute(A, 1e9, 0);
    engine.wake_at(4.0, 1);
    check(&mut engine, &[2.0, 4.0]);
    let wattage = Wattage::of(engine.platform(), A).unwrap().unwrap();
    assert_close(wattage.joules(&engine.usage(A), 4.0), 260.0 + 100.0 + 10.0, 1e-12);
}
