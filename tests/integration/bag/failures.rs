//! Slaves, links and masters that fail.

use gridloom::Error;
use gridloom::runner::Options;

use super::{all_strategies, check, deployment, run, star, star_with, table, tasks_by_host, try_run, with};
use crate::support::assert_close;

const SLAVE: (&str, &str) = (r#"speed="1f""#, r#"bandwidth="1Bps""#);

/// Turns a host or link off and on at these dates and values.
fn switch(element: &str, events: &str) -> String {
    let kind = if element.starts_with('l') { "LINK_AVAIL" } else { "HOST_AVAIL" };
    format!(
        r#"<trace id="{element}" periodicity="-1">{events}</trace><trace_connect kind="{kind}" trace="{element}" element="{element}"/>"#
    )
}

#[track_caller]
fn stuck(platform: &str, workload: &str, strategy: &str) -> String {
    match try_run(platform, workload, &Options::default(), &with(strategy)) {
        Err(Error::Stuck(stuck)) => stuck.to_string(),
        other => panic!("{strategy}: {other:?}"),
    }
}

#[test]
fn a_stopped_slave_is_called_back_for_a_lost_task() {
    // s0 ends its task at 1 and is stopped. s1 fails at 5, and s0 does its task from 5 to 15.
    let outcome = run(&star_with(&[SLAVE; 2], &switch("s1", "5 0")), &table(&[1.0, 10.0], 0.0), "round-robin");
    check(&outcome, 15.0, &[2, 0]);
    assert_eq!([outcome.metric("retries"), outcome.metric("wasted_time")], [Some(1.0), Some(5.0)]);
    assert_eq!(outcome.table("processes").unwrap().column("end").unwrap().numbers(), [15.0, 15.0, 5.0]);
}

#[test]
fn a_slave_that_fails_after_its_stop_has_not_failed() {
    let outcome = run(&star_with(&[SLAVE; 2], &switch("s0", "5 0")), &table(&[1.0, 10.0], 0.0), "round-robin");
    assert_eq!([outcome.metric("failed_processes"), outcome.metric("retries")], [Some(0.0); 2]);
    assert_eq!(outcome.table("processes").unwrap().column("end").unwrap().numbers(), [10.0, 1.0, 10.0]);
}

#[test]
fn every_strategy_waits_for_its_only_slave_to_restart() {
    // The task is lost at 3, arrives again in 20-21, and ends at 31.
    for strategy in all_strategies() {
        let outcome = run(&star_with(&[SLAVE], &switch("s0", "3 0\n20 1")), &table(&[10.0], 1.0), strategy);
        check(&outcome, 31.0, &[1]);
        assert_close(outcome.metric("wasted_time").unwrap(), 2.0, 1e-9);
    }
}

#[test]
fn every_strategy_sends_again_what_a_link_has_lost() {
    for strategy in all_strategies() {
        // The input is lost at 3, and travels again in 20-25.
        let platform = star_with(&[SLAVE], &switch("l0", "3 0\n20 1"));
        check(&run(&platform, &table(&[1.0], 5.0), strategy), 26.0, &[1]);
        // The result is lost at 3. The task is done again in 20-21, and its result travels until 26.
        check(&run(&platform, "flops,bytes,result_bytes\n1,0,5", strategy), 26.0, &[1]);
    }
}

#[test]
fn every_strategy_gets_round_a_slave_or_link_that_never_returns() {
    for (strategy, element) in all_strategies().flat_map(|strategy| [(strategy, "s0"), (strategy, "l0")]) {
        let outcome = run(&star_with(&[SLAVE; 2], &switch(element, "0.5 0")), &table(&[3.0; 12], 1.0), strategy);
        assert_eq!(tasks_by_host(&outcome), [0, 12], "{strategy}, {element}");
    }
}

#[test]
fn a_restarted_slave_rejoins() {
    // `met` has no use for a second slave of the same speed, so the one that restarts is the faster.
    let platform = star_with(&[(r#"speed="2f""#, SLAVE.1), SLAVE], &switch("s0", "0.5 0\n10 1"));
    for strategy in all_strategies().filter(|strategy| *strategy != "met") {
        let tasks = tasks_by_host(&run(&platform, &table(&[2.0; 200], 0.0), strategy));
        assert!(tasks[0] >= 40, "{strategy}: {tasks:?}");
    }
}

#[test]
fn a_bag_that_cannot_be_finished_has_no_makespan() {
    let tasks = table(&[10.0; 3], 0.0);
    for strategy in all_strategies() {
        let message = stuck(&star_with(&[SLAVE], &switch("s0", "15 0")), &tasks, strategy);
        assert!(message.contains("2 of its 3 tasks undone") && message.contains("`s0`"), "{message}");
        let message = stuck(&star_with(&[SLAVE], &switch("l0", "1 0")), &table(&[10.0; 3], 2.0), strategy);
        assert!(message.contains("3 of its 3 tasks undone"), "{message}");
    }
    assert!(stuck(&star_with(&[SLAVE], &switch("m", "15 0")), &tasks, "dynamic").contains("the master has failed"));
    let flickering = switch("s0", "4 0\n5 1").replace("-1", "5");
    assert!(stuck(&star_with(&[SLAVE], &flickering), &tasks, "dynamic").contains("10,000 times in a row"));
}

#[test]
fn a_slave_may_start_late_or_be_killed() {
    // s0 does a task in 0-10, and is killed in the next. s1 does the other two from 20 on.
    let processes = deployment(&["m master 3 10 0", "s0 slave", "s1 slave"])
        .replace(r#"host="s0""#, r#"host="s0" kill_time="15""#)
        .replace(r#"host="s1""#, r#"host="s1" start_time="20""#);
    for strategy in ["dynamic", "heap", "mct", "pipelined"] {
        check(&run(&star(&[1.0, 1.0], 0.0), &processes, strategy), 40.0, &[1, 2]);
    }
}
