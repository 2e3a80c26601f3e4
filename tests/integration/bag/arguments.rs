//! The forms of a master's arguments, and who works for whom.

use std::sync::Arc;

use gridloom::runner::{Options, Run, prepare};
use gridloom::{Platform, Workload};

use super::{check, deployment, star, table, tasks_by_host, try_run, with};
use crate::support::{folder, gridloom_in};

const SLAVES: [&str; 3] = ["s0 slave", "s1 worker", "s2 org.example.Slave"];

fn run_lines(master: &str, others: &[&str]) -> Result<gridloom::runner::Outcome, String> {
    let lines = deployment(&[&[master], others].concat());
    try_run(&star(&[1.0; 3], 0.0), &lines, &Options::default(), &Run::default()).map_err(|error| error.to_string())
}

#[test]
fn every_form_gives_the_same_bag() {
    for arguments in [
        "7 2 0 s0 s1 s2",
        "RR 7 2f 0B s*",
        "round-robin 7.0 2 0",
        "7 2 0 3",
        "3 7 2 0",
        "7 2 0 3 s0 s1 s2",
        "7 2 0 s[0-2]",
    ] {
        let outcome = run_lines(&format!("m master {arguments}"), &SLAVES).unwrap();
        check(&outcome, 6.0, &[3, 2, 2]);
        assert!(outcome.notes[0].contains("7 tasks of 2 flop and 0 B, for 3 slaves"), "{outcome}");
    }
    assert!(
        run_lines("m master 3 7 2 0", &SLAVES).unwrap().notes[1].contains("the number of slaves, the number of tasks")
    );
}

#[test]
fn slaves_are_listed_by_their_ids_and_a_host_stands_for_all_of_its_slaves() {
    let by_id = run_lines("m master 4 1 0 2", &["s0 slave 2", "s1 slave 1", "s2 slave 0"]).unwrap();
    let hosts = by_id.table("hosts").unwrap().column("host").unwrap();
    assert_eq!(format!("{:?}", [hosts.cell(0), hosts.cell(1)]), r#"[Text("s2"), Text("s1")]"#);
    // The two slaves on s0 share its core.
    check(&run_lines("m master 3 1 0 s0 s1", &["s0 slave", "s0 slave", "s1 slave"]).unwrap(), 2.0, &[2, 1]);
}

#[test]
fn several_masters_have_slaves_of_their_own_or_share_them() {
    check(
        &run_lines("m master 2 1 0 s0", &["m master heap 6 1 0 s1 s2", SLAVES[0], SLAVES[1], SLAVES[2]]).unwrap(),
        3.0,
        &[2, 3, 3],
    );
    check(&run_lines("m master 2 1 0", &["m master pipelined 6 1 0", "s0 slave"]).unwrap(), 8.0, &[8]);
}

#[test]
fn mistakes_are_named_with_their_line() {
    let mistakes: [(&str, &[&str], &str); 12] = [
        ("m master dinamic 7 2 0", &SLAVES, "did you mean `dynamic`?"),
        ("m master 7 2", &SLAVES, "lacks the bytes"),
        ("m master 7 2 s0", &SLAVES, "`s0` stands where the bytes"),
        ("m master 7.5 2 0", &SLAVES, "not a whole number"),
        ("m master 3 7 2 3", &SLAVES, "could be `3` or `3`"),
        ("m master 9 7 2 9", &SLAVES, "neither `9` nor `9`"),
        ("m master 1e12 2 0", &SLAVES, "at most 2,000,000,000"),
        ("m master 7 2 0 results_bytes=1", &SLAVES, "did you mean `result_bytes`?"),
        ("m master 7 2 0", &[], r#"function="slave""#),
        ("m master 7 2 0 s0 s1", &SLAVES[..1], "no slave runs on `s1`"),
        ("m master 7 2 0 s0 s0", &SLAVES[..1], "named twice"),
        ("m master absent.csv", &SLAVES, "absent.csv"),
    ];
    for (master, others, cause) in mistakes {
        let error = run_lines(master, others).unwrap_err();
        assert!(error.contains(cause) && error.contains("workload:1"), "{master}: {error}");
    }
    assert!(
        run_lines("m master 7 2 0 s0", &["s0 forwarder s1", "s1 forwarder s0"]).unwrap_err().contains("named twice")
    );
}

#[test]
fn a_slave_that_no_master_names_ends_at_once_with_a_warning() {
    let workload = Workload::parse(&deployment(&["m master 2 1 0 s0", "s0 slave", "s1 slave"])).unwrap();
    let runner =
        prepare(&Arc::new(Platform::parse(&star(&[1.0; 2], 0.0)).unwrap()), &workload, &Options::default()).unwrap();
    assert!(runner.warnings()[0].message.contains("`s1`"));
    let outcome = runner.run(&Run::default()).unwrap();
    assert_eq!(outcome.table("processes").unwrap().column("end").unwrap().numbers(), [2.0, 2.0, 0.0]);
}

#[test]
fn only_the_routes_that_a_strategy_needs_must_exist() {
    let one_way = star(&[1.0], 0.0).replace("<route ", r#"<route symmetrical="NO" "#);
    let outcome = |tasks: &str, strategy| try_run(&one_way, tasks, &Options::default(), &with(strategy));
    check(&outcome(&table(&[1.0], 0.0), "round-robin").unwrap(), 1.0, &[1]);
    for error in [outcome(&table(&[1.0], 0.0), "dynamic"), outcome("flops,bytes,result_bytes\n1,1,1", "round-robin")] {
        assert!(error.unwrap_err().to_string().contains("no route from `s0` to `m`"));
    }
}

#[test]
fn a_table_is_found_beside_its_deployment() {
    let processes = deployment(&["m master dynamic tasks.csv s0", "s0 slave"]);
    let files =
        folder(&[("p.xml", &star(&[1.0], 0.0)), ("d.xml", &processes), ("tasks.csv", &table(&[1.0, 2.0], 0.0))]);
    let path = files.path().display();
    assert_eq!(gridloom_in("/", &format!("run '{path}/p.xml' '{path}/d.xml' --format json")).json()["makespan"], 3.0);
}

#[test]
fn a_table_alone_runs_on_every_core_of_the_other_hosts() {
    let (platform, tasks) = (star(&[1.0; 2], 0.0).replace(r#"id="s0""#, r#"id="s0" core="3""#), table(&[1.0; 8], 0.0));
    let outcome = |options| try_run(&platform, &tasks, &options, &Run::default());
    check(&outcome(Options::default()).unwrap(), 2.0, &[6, 2]);
    assert_eq!(tasks_by_host(&outcome(Options { hosts: Some("s1".into()), ..Options::default() }).unwrap()), [8]);
    let from_s1 = Options { master: Some("s1".into()), hosts: Some("m".into()), ..Options::default() };
    check(&outcome(from_s1).unwrap(), 8.0, &[8]);
    assert!(outcome(Options { master: Some("s3".into()), ..Options::default() }).is_err());
}
