//! The lower bound: its value on paper, and that no run of any strategy ends before it.

use std::fmt::Write;
use std::sync::Arc;

use gridloom::random::{Distribution, Purpose, Random};
use gridloom::runner::{Options, Run, prepare};
use gridloom::{Error, Platform, Seed, Workload};
use proptest::prelude::*;
use rand::RngExt;

use super::{all_strategies, run, star, star_with, table, tasks_by_host, with};
use crate::support::{assert_close, seeded};

#[track_caller]
fn check_bound(platform: &str, tasks: &str, expected: f64) {
    assert_close(run(platform, tasks, "dynamic").metric("lower_bound").unwrap(), expected, 1e-9);
}

#[test]
fn work_counts_from_each_first_arrival() {
    // Both can start at 2 + 1, and do 400 flops at 4 a second.
    check_bound(&star(&[1.0, 3.0], 2.0), &table(&[20.0; 20], 1.0), 3.0 + 100.0);
}

#[test]
fn a_slave_works_no_faster_than_its_link_feeds_it() {
    // a ends a task every 10 s from 1 on. b could end one every 0.1 s, but gets one a second: 0.1 (T - 1) + T = 110.
    check_bound(&star(&[1.0, 100.0], 0.0), &table(&[10.0; 110], 1.0), 110.1 / 1.1);
}

#[test]
fn the_tasks_with_least_data_can_go_behind_the_slow_link() {
    // b can do the ten tasks without bytes in no time. The others cost it 10 s of its link, and a 10 s of computing.
    let platform =
        star_with(&[(r#"speed="1f""#, r#"bandwidth="1e12Bps""#), (r#"speed="1e12f""#, r#"bandwidth="1Bps""#)], "");
    check_bound(&platform, &format!("flops,bytes\n{}", "10,0\n10,10\n".repeat(10)), 50.0);
}

#[test]
fn the_longest_task_and_the_last_release_bound_the_run() {
    // On b: 1 s of latency and 4 s of input, 50 s of computing, 1 s of latency and 2 s of result.
    check_bound(&star(&[1.0, 2.0], 1.0), "flops,bytes,result_bytes\n100,4,2\n1,0,0", 58.0);
    check_bound(&star(&[1.0, 2.0], 1.0), "flops,bytes,release\n2,0,0\n2,0,30", 32.0);
}

fn profile(random: &mut Random, id: &str, kind: &str, element: &str, values: [f64; 2]) -> String {
    let (first, second) = (random.random_range(0.1..9.0), random.random_range(0.1..4.0));
    let [one, other] = values;
    format!(
        "<trace id=\"{id}\" periodicity=\"{}\">\n{first} {one}\n{} {other}\n</trace>\
         <trace_connect kind=\"{kind}\" trace=\"{id}\" element=\"{element}\"/>\n",
        random.random_range(14.0..40.0),
        first + second
    )
}

/// Routes of random links between all hosts, with nothing of a tree about them; if `varies`, profiles and failures too.
fn tangle(random: &mut Random, hosts: usize, varies: bool) -> String {
    let (links, mut zone, mut traces) = (random.random_range(1..8), String::new(), String::new());
    for host in 0..hosts {
        let (speed, cores) = (random.random_range(1e5..1e7), random.random_range(1..3));
        writeln!(zone, "<host id=\"h{host}\" speed=\"{speed}f\" core=\"{cores}\"/>").unwrap();
        for (kind, values) in [("SPEED", [0.3, 1.7]), ("HOST_AVAIL", [0.0, 1.0])] {
            if varies && random.random_bool(0.4) && (host > 0 || kind == "SPEED") {
                traces += &profile(random, &format!("{kind}{host}"), kind, &format!("h{host}"), values);
            }
        }
    }
    for link in 0..links {
        let (bandwidth, latency) = (random.random_range(1e4..1e6), random.random_range(-0.01..0.03_f64).max(0.0));
        let policy = if random.random_bool(0.2) { "FATPIPE" } else { "SHARED" };
        writeln!(
            zone,
            "<link id=\"l{link}\" bandwidth=\"{bandwidth}Bps\" latency=\"{latency}s\" sharing_policy=\"{policy}\"/>"
        )
        .unwrap();
        for (kind, values) in [("BANDWIDTH", [1e4, 3e6]), ("LATENCY", [0.0, 0.05]), ("LINK_AVAIL", [0.0, 1.0])] {
            if varies && random.random_bool(0.25) {
                traces += &profile(random, &format!("{kind}{link}"), kind, &format!("l{link}"), values);
            }
        }
    }
    for (from, to) in (0..hosts).flat_map(|from| (0..hosts).map(move |to| (from, to))).filter(|(from, to)| from != to) {
        let route: String = (0..random.random_range(1..4))
            .map(|_| format!("<link_ctn id=\"l{}\"/>", random.random_range(0..links)))
            .collect();
        writeln!(zone, "<route src=\"h{from}\" dst=\"h{to}\" symmetrical=\"NO\">{route}</route>").unwrap();
    }
    let model = ["lv08", "cm02", "raw", "smpi", "constant"][random.random_range(0..5)];
    format!(
        "<platform version=\"4.1\"><config><prop id=\"network/model\" value=\"{model}\"/></config>\
         <zone id=\"world\" routing=\"Full\">{zone}{traces}</zone></platform>"
    )
}

/// A task table, or a deployment with forwarders and a second master.
fn any_bag(random: &mut Random, hosts: usize) -> (String, u32) {
    let count = random.random_range(1..80);
    let mut size = |most: f64| if random.random_bool(0.15) { 0.0 } else { most * random.random::<f64>().powi(3) };
    let (flops, bytes, result, release) = (size(1e6), size(3e4), size(1e4), size(50.0));
    if random.random_bool(0.6) {
        let rows = (0..count).map(|_| {
            [flops, bytes, result, release]
                .map(|most| (most * random.random_range(0..4) as f64 / 3.0).to_string())
                .join(",")
                + "\n"
        });
        return (format!("flops,bytes,result_bytes,release\n{}", rows.collect::<String>()), count);
    }
    let master = format!("h0 master {count} {flops} {bytes} result_bytes={result}");
    let (mut lines, mut total) = (vec![master.clone(), "h* slave".to_owned()], count);
    match random.random_range(0..3) {
        0 if hosts >= 5 => lines.extend(["h1 forwarder h1 h2 h3".into(), "h3 forwarder h4".into()]),
        1 => (lines, total) = ([vec![master], lines].concat(), 2 * count),
        _ => {}
    }
    let text = super::deployment(&lines.iter().map(String::as_str).collect::<Vec<_>>());
    (text.replace("function=", "on_failure=\"RESTART\" function="), total)
}

fn check_all_strategies(seed: u64, varies: bool) {
    let mut random = Seed(seed).stream(Purpose::Generator, 0);
    let hosts = random.random_range(2..8);
    let (platform, (workload, count)) = (tangle(&mut random, hosts, varies), any_bag(&mut random, hosts));
    let noise = random.random_bool(0.3).then_some(Distribution::Uniform { low: 0.2, high: 1.8 });
    let loaded = Arc::new(Platform::parse(&platform).unwrap());
    let runner =
        prepare(&loaded, &Workload::parse(&workload).unwrap(), &Options { noise, ..Options::default() }).unwrap();
    for strategy in all_strategies() {
        let context = || format!("{strategy}, seed {seed}\n{platform}\n{workload}");
        let outcome = match runner.run(&Run { seed: Seed(seed), ..with(strategy) }) {
            // A chunk may be longer than any time for which its slave stays up.
            Err(Error::Stuck(stuck)) if varies && stuck.waits.iter().any(|wait| wait.contains("times in a row")) => {
                continue;
            }
            result => result.unwrap_or_else(|error| panic!("{error}\n{}", context())),
        };
        assert_eq!(tasks_by_host(&outcome).iter().sum::<u32>(), count, "{}", context());
        let bound = outcome.metric("lower_bound").unwrap();
        assert!(outcome.makespan() >= bound * (1.0 - 1e-9) - 1e-7, "{} < {bound}: {}", outcome.makespan(), context());
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn every_strategy_ends_every_task_and_not_before_the_bound(seed: u64) {
        check_all_strategies(seed, false);
    }

    #[test]
    fn so_it_does_under_profiles_and_failures(seed: u64) {
        check_all_strategies(seed, true);
    }
}
