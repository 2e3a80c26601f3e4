//! MPI traces and programs. The folders `replay-*` of tests/conformance hold each action to the times of `smpirun`.

mod algorithms;
mod programs;
mod traces;

use serde_json::Value;

use crate::support::{Output, assert_close, folder, gridloom_in};

/// Hosts of 1 Gflop/s with 1 MB/s each way, 10 ms apart. With its envelope, a message of 99,984 bytes takes 0.11 s.
const PLATFORM: &str = r#"<platform version="4.1"><config><prop id="network/model" value="raw"/></config>
    <cluster id="c" prefix="n" suffix="" radical="0-15" speed="1Gf" core="2" bw="1MBps" lat="5ms"/></platform>"#;

fn command(command: &str, trace: &str, options: &str, more: &[(&str, &str)]) -> Output {
    let files = folder(&[&[("platform.xml", PLATFORM), ("trace.txt", trace)], more].concat());
    gridloom_in(&files, &format!("{command} platform.xml trace.txt --format json {options}"))
}

fn run(trace: &str, options: &str) -> Output {
    command("run", trace, options, &[])
}

/// The same action for each of so many ranks.
fn everyone(ranks: usize, action: &str) -> String {
    (0..ranks).map(|rank| format!("{rank} {action}\n")).collect()
}

fn column(result: &Value, key: &str) -> Vec<Value> {
    result["processes"].as_array().unwrap().iter().map(|process| process[key].clone()).collect()
}

#[track_caller]
fn check_ends(trace: &str, options: &str, expected: &[f64]) {
    let ends = column(&run(trace, options).json(), "end");
    assert_eq!(ends.len(), expected.len());
    ends.iter().zip(expected).for_each(|(end, expected)| assert_close(end.as_f64().unwrap(), *expected, 1e-9));
}
