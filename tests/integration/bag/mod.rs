//! Bags of tasks.

mod arguments;
mod bound;
mod failures;
mod pipelined;
mod results;
mod scenarios;
mod strategies;
mod tables;

use std::sync::Arc;

use gridloom::runner::{Options, Outcome, Run, prepare};
use gridloom::strategy::Choice;
use gridloom::strategy::bag::ENTRIES;
use gridloom::{Error, Platform, Workload};

/// A star under the raw model. The master `m` computes 1 flop/s. Slave `s<i>` has the attributes and content in
/// `hosts[i]`, and a link `l<i>` of its own with these attributes. `rest` is added to the zone.
fn star_with(hosts: &[(&str, &str)], rest: &str) -> String {
    let slaves = hosts.iter().enumerate().map(|(at, (host, link))| {
        format!(
            r#"<host id="s{at}" {host}/><link id="l{at}" {link}/>
               <route src="m" dst="s{at}"><link_ctn id="l{at}"/></route>"#
        )
    });
    format!(
        r#"<platform version="4.1"><config><prop id="network/model" value="raw"/></config>
           <zone id="world" routing="Full"><host id="m" speed="1f"/>{}{rest}</zone></platform>"#,
        slaves.collect::<String>()
    )
}

/// A star of slaves with these flop/s, on links of 1 byte/s with this latency.
fn star(speeds: &[f64], latency: f64) -> String {
    let link = format!(r#"bandwidth="1Bps" latency="{latency}s""#);
    let hosts: Vec<String> = speeds.iter().map(|speed| format!(r#"speed="{speed}f""#)).collect();
    star_with(&hosts.iter().map(|host| (host.as_str(), link.as_str())).collect::<Vec<_>>(), "")
}

/// A task table of tasks with these flops, and `bytes` each.
fn table(flops: &[f64], bytes: f64) -> String {
    flops.iter().fold("flops,bytes\n".to_owned(), |table, flops| format!("{table}{flops},{bytes}\n"))
}

/// A deployment from lines of `HOST FUNCTION ARGUMENT...`.
fn deployment(lines: &[&str]) -> String {
    let actors = lines.iter().map(|line| {
        let words: Vec<&str> = line.split(' ').collect();
        let arguments: String = words[2..].iter().map(|word| format!(r#"<argument value="{word}"/>"#)).collect();
        format!("<actor host=\"{}\" function=\"{}\">{arguments}</actor>\n", words[0], words[1])
    });
    format!(r#"<platform version="4.1">{}</platform>"#, actors.collect::<String>())
}

fn try_run(platform: &str, workload: &str, options: &Options, run: &Run) -> Result<Outcome, Error> {
    prepare(&Arc::new(Platform::parse(platform)?), &Workload::parse(workload)?, options)?.run(run)
}

fn with(strategy: &str) -> Run {
    Run { strategy: Some(strategy.parse::<Choice>().unwrap()), ..Run::default() }
}

#[track_caller]
fn run(platform: &str, workload: &str, strategy: &str) -> Outcome {
    try_run(platform, workload, &Options::default(), &with(strategy))
        .unwrap_or_else(|error| panic!("{strategy}: {error}"))
}

fn all_strategies() -> impl Iterator<Item = &'static str> {
    ENTRIES.iter().map(|entry| entry.listing.name)
}

/// The tasks that each host was first to end.
fn tasks_by_host(outcome: &Outcome) -> Vec<u32> {
    outcome.table("hosts").unwrap().column("tasks").unwrap().numbers().iter().map(|count| *count as u32).collect()
}

#[track_caller]
fn check(outcome: &Outcome, makespan: f64, tasks: &[u32]) {
    assert!(
        (outcome.makespan() - makespan).abs() < 1e-6,
        "{:?} ends at {}, not {makespan}",
        outcome.strategy,
        outcome.makespan()
    );
    assert_eq!(tasks_by_host(outcome), tasks, "{:?}", outcome.strategy);
}
