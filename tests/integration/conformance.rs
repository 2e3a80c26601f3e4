//! Generated platforms and deployments, held to the times that SimGrid gave for them.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::support::{gridloom_in, root};

#[test]
fn every_process_ends_when_it_does_in_simgrid() {
    let cases: Vec<_> = fs::read_dir(root("tests/conformance"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_dir())
        .collect();
    assert!(cases.len() > 100);
    let faults: Vec<_> =
        cases.iter().filter_map(|case| Some(format!("{}: {}", case.display(), fault(case)?))).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn fault(case: &Path) -> Option<String> {
    let expected: Value = serde_json::from_slice(&fs::read(case.join("expected.json")).unwrap()).unwrap();
    let options: Vec<_> =
        expected["arguments"].as_array().unwrap().iter().map(|option| option.as_str().unwrap()).collect();
    let workload = expected["deployment"].as_str().unwrap_or("deployment.xml");
    let output = gridloom_in(case, &format!("run platform.xml {workload} --format json {}", options.join(" ")));
    if output.code != 0 {
        return Some(output.stderr);
    }
    let got = output.json();
    let differs = |got: &Value, wanted: &Value, key: &str| match (got[key].as_f64(), wanted[key].as_f64()) {
        (Some(got), Some(wanted)) => (got - wanted).abs() > 1e-6 * wanted + 1e-9,
        _ => got[key] != wanted[key],
    };
    let [got_processes, wanted_processes] = [&got, &expected].map(|run| run["processes"].as_array().unwrap());
    assert_eq!(got_processes.len(), wanted_processes.len());
    let processes =
        got_processes.iter().zip(wanted_processes).flat_map(|pair| ["host", "end", "status"].map(|key| (pair, key)));
    let mut all = processes.chain(["makespan", "end_time"].map(|key| ((&got, &expected), key)));
    all.find(|((got, wanted), key)| differs(got, wanted, key))
        .map(|((got, wanted), key)| format!("{key} is {}, not {}", got[key], wanted[key]))
}
