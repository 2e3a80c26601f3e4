//! The function `threads`.

use proptest::prelude::*;
use serde_json::Value;

use crate::support::{Output, application, assert_close, folder, gridloom_in, seeded};

/// The client `c` and servers `s0`... of 1 Gflop/s, with no latency. `extra` adds attributes to hosts.
fn platform(servers: usize, bandwidth: &str, extra: &[(&str, &str)]) -> String {
    let hosts = ["c".into()].into_iter().chain((0..servers).map(|at| format!("s{at}"))).map(|name: String| {
        let extra = extra.iter().find(|(host, _)| *host == name).map_or("", |(_, extra)| extra);
        format!(
            r#"<host id="{name}" speed="1Gf" {extra}/><link id="{name}" bandwidth="{bandwidth}" sharing_policy="SPLITDUPLEX"/>
               <host_link id="{name}" up="{name}_UP" down="{name}_DOWN"/>"#
        )
    });
    format!(r#"<platform version="4.1"><zone id="z" routing="Cluster">{}</zone></platform>"#, hosts.collect::<String>())
}

const FAILS: &str = r#"state_file="fails""#;
const REBOOTS: &str = r#"state_file="reboots""#;

fn run(platform: &str, arguments: &str, options: &str) -> Output {
    let profiles = [("fails", "5.5 0"), ("reboots", "5.5 0\n8 1"), ("flaps", "1 0\n2 1\nLOOPAFTER 0")];
    let files =
        folder(&[&[("p.xml", platform), ("d.xml", &application("c", "threads", arguments))], &profiles[..]].concat());
    gridloom_in(&files, &format!("run p.xml d.xml --model raw --format json {options}"))
}

#[track_caller]
fn check(platform: &str, arguments: &str, expected: &[(&str, f64)]) {
    let result = run(platform, arguments, "").json();
    expected.iter().for_each(|(metric, value)| assert_close(result[metric].as_f64().unwrap(), *value, 1e-9));
}

fn hosts(result: &Value) -> Vec<&str> {
    result["threads"].as_array().unwrap().iter().map(|thread| thread["host"].as_str().unwrap()).collect()
}

#[test]
fn a_free_network_gives_amdahls_law() {
    // 1 / (0.1 + 0.9 / n) is 5.26 and 9.17.
    for (servers, speedup) in [(10, 100.0 / 19.0), (100, 1000.0 / 109.0)] {
        let arguments = format!("count={servers} serial_flops=10Gf parallel_flops=90Gf");
        check(&platform(servers, "1MBps", &[]), &arguments, &[("speedup", speedup), ("amdahl_bound", speedup)]);
    }
}

#[test]
fn state_migrates_without_its_transient_part() {
    // Two times 2 MB leave the client in 4 s, and two results come back in 1 s.
    let arguments = "count=2 parallel_flops=2Gf state_bytes=5MB transient_bytes=3MB result_bytes=500kB";
    check(&platform(2, "1MBps", &[]), arguments, &[("makespan", 6.0), ("migration_time", 5.0), ("speedup", 1.0 / 3.0)]);
}

#[test]
fn the_lock_admits_one_thread_and_moves_only_newer_data() {
    let (two, sections) = (platform(2, "1MBps", &[]), "sections=3 section_flops=1Gf shared_bytes=2MB");
    // Alone, a thread pulls once, and then computes and pushes three times. Entering again costs nothing.
    check(&two, &format!("count=1 {sections} nesting=3"), &[("makespan", 2.0 + 3.0 * 3.0), ("lock_wait", 8.0)]);
    // Two take turns, so each of six sections pulls, computes and pushes. They end at 25 and 30 s, and computed for 3.
    check(&two, &format!("count=2 {sections}"), &[("makespan", 6.0 * 5.0), ("lock_wait", 24.5)]);
    // On one server they share its copy.
    check(&two, &format!("count=2 servers=1 {sections}"), &[("makespan", 2.0 + 6.0 * 3.0)]);
    // Each server pulls all once. The other four pulls and the six pushes take 0.1 s.
    check(&two, &format!("count=2 {sections} changed_bytes=100kB"), &[("makespan", 4.0 + 6.0 + 1.0)]);
}

#[test]
fn a_failure_restarts_everything_or_only_what_was_lost() {
    let (failing, program) = (platform(3, "1MBps", &[("s1", FAILS)]), "count=2 serial_flops=1Gf parallel_flops=20Gf");
    check(&failing, program, &[("makespan", 5.5 + 11.0), ("restarts", 1.0), ("restart_time", 5.5)]);
    // Thread 1 has saved 4 of its 10 s at 5 s, and does the rest on s2.
    check(
        &failing,
        &format!("{program} checkpoint=2"),
        &[("makespan", 5.5 + 6.0), ("restarts", 1.0), ("restart_time", 0.25)],
    );
    // A server without threads is not missed.
    check(&failing, "count=1 parallel_flops=10Gf", &[("makespan", 10.0), ("restarts", 0.0)]);
    // The holder of the lock is lost 0.5 s into its section. The other thread enters at once, and then it does again.
    let locked = "count=2 serial_flops=5Gf sections=1 section_flops=1Gf checkpoint=9";
    check(&platform(3, "1MBps", &[("s0", FAILS)]), locked, &[("makespan", 7.5)]);
}

#[test]
fn the_client_waits_for_a_server_only_if_one_will_do() {
    let program = "count=1 parallel_flops=10Gf";
    check(&platform(1, "1MBps", &[("s0", REBOOTS)]), program, &[("makespan", 18.0)]);
    run(&platform(1, "1MBps", &[("s0", FAILS)]), program, "").complains(1, &["no server"]);
    run(&platform(1, "1MBps", &[("s0", r#"state_file="flaps""#)]), program, "").complains(1, &["10,000 restarts"]);
}

#[test]
fn servers_give_up_on_a_lost_client() {
    let output = run(&platform(2, "1MBps", &[("c", FAILS)]), "count=2 parallel_flops=12Gf sections=9 timeout=20", "");
    output.complains(1, &["was lost at 5.5 s", "gave up on it at 25.5 s"]);
}

#[test]
fn each_placement_sends_threads_where_it_says() {
    let place = |strategy| run(&platform(3, "1MBps", &[]), "count=4", &format!("--strategy '{strategy}'"));
    assert_eq!(hosts(&place("round-robin").json()), ["s0", "s1", "s2", "s0"]);
    assert_eq!(hosts(&place("explicit(hosts=[s2, s2, s0])").json()), ["s2", "s2", "s0", "s2"]);
    place("explicit(hosts=[s7])").complains(2, &["s7"]);
}

#[test]
fn a_loaded_server_hands_a_thread_on_once() {
    // Each server keeps its first thread. s0 hands its others to s1, whose load over 8 cores is less than its own.
    let result =
        run(&platform(2, "1MBps", &[("s1", r#"core="8""#)]), "count=6 parallel_flops=6Gf", "--strategy delegate")
            .json();
    assert_eq!(hosts(&result), ["s0", "s1", "s1", "s1", "s1", "s1"]);
    assert_close(result["speedup"].as_f64().unwrap(), 6.0, 1e-9);
}

#[test]
fn wrong_arguments_are_shown_in_their_place() {
    let output = run(&platform(2, "1MBps", &[]), "state_bytes=1kB transient_bytes=2kB servers=3", "");
    output.complains(2, &["needs `count`", "at most 1 kB", "from 1 to 2"]);
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_program_ends_within_its_bound_whatever_fails(
        count in 1..12, sections in 0..4, state in 0..900, checkpoint in 0..3, strategy in "round-robin|random|delegate",
    ) {
        let arguments = format!(
            "count={count} serial_flops=1Gf parallel_flops=30Gf state_bytes={state}kB sections={sections} \
             section_flops=200Mf shared_bytes=100kB checkpoint={checkpoint} strategy={strategy}"
        );
        let result = run(&platform(4, "1MBps", &[("s0", REBOOTS), ("s2", FAILS)]), &arguments, "").json();
        prop_assert!(result["speedup"].as_f64().unwrap() <= result["amdahl_bound"].as_f64().unwrap() * (1.0 + 1e-9));
        prop_assert_eq!(hosts(&result).len(), count as usize);
    }
}
