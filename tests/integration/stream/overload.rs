//! Systems without a steady state, and those that only look so.

use super::*;
use crate::support::{folder, gridloom_in};

const UNEQUAL: &str = r#"<host id="slow" speed="1f" core="4"/><host id="fast" speed="16f"/>"#;

#[track_caller]
fn overloaded(outcome: &Outcome, words: &str) {
    assert!(is_overloaded(outcome), "{outcome}");
    assert_eq!((outcome.metric("mean_response"), outcome.metric("p99_response")), (None, None));
    assert!(outcome.makespan() > 0.0 && outcome.warnings[0].message.contains(words), "{:?}", outcome.warnings);
}

#[test]
fn a_load_of_one_or_more_has_no_means() {
    for load in ["1", "1.25"] {
        overloaded(
            &run(&cluster(4), &stream(1000, &format!("load = {load}\n{EXP}")), "central-queue"),
            &format!("load is {load}"),
        );
    }
    // It ends long before its trillion jobs.
    overloaded(&run(&cluster(4), &stream(1_000_000_000_000, &format!("load = 3\n{EXP}")), "random"), "load is 3");
}

#[test]
fn a_policy_can_overload_one_server() {
    // Half of 20 flop/s, over five cores, is 2 flop/s for each.
    overloaded(&run(&zone(UNEQUAL), &stream(1000, &format!("load = 0.5\n{EXP}")), "random"), "a load of 2,");
    // Every task of 2 first takes 1.5 on the first server, and then 2 on the second.
    overloaded(&run(&cluster(2), &stream(1000, "rate = 0.6\nflops = 2"), "tags(cutoffs=[1.5])"), "a load of 1.2,");
}

#[test]
fn migration_relieves_an_overloaded_cluster() {
    let jobs = two_streams(20_000, [4.4, 1.6], EXP);
    overloaded(&run(&two_clusters(4), &jobs, "shortest-queue"), "the zone `a` is overloaded: its load is 1.1");
    assert!(!is_overloaded(&run(&two_clusters(4), &jobs, "shortest-queue + migration(share=1, local=0, remote=0)")));
    // With 99% pinned, `a` keeps a load of 1.09.
    overloaded(&run(&two_clusters(4), &jobs, "shortest-queue + migration(share=0.01)"), "grew all through the run");
}

#[test]
fn where_theory_is_silent_the_run_tells() {
    // Two of five servers are both slow with probability 0.6, so those get at least 0.6 x 10 flop/s and can do 4.
    overloaded(&run(&zone(UNEQUAL), &stream(20_000, &format!("load = 0.5\n{EXP}")), "power-of-d"), "grew");
    // Jobs of 3 cores leave the fourth idle, so a load of 0.9 is one of 1.2.
    overloaded(&run(&cluster(4), &stream(20_000, &format!("load = 0.9\ncores = 3\n{EXP}")), "fcfs"), "grew");
}

#[test]
fn a_stable_system_is_never_called_overloaded() {
    for seed in 0..20 {
        for (servers, jobs, source) in
            [(2, 3000, format!("load = 0.98\n{EXP}")), (4, 1000, format!("load = 0.9\n{PARETO}"))]
        {
            let outcome =
                attempt(&cluster(servers), &stream(jobs, &source), Some("sharing-random".parse().unwrap()), seed);
            assert!(!is_overloaded(&outcome.unwrap()), "seed {seed}");
        }
    }
}

#[test]
fn a_run_that_ends_while_the_queues_fill_says_so() {
    let outcome = run(&cluster(2000), &stream(20_000, &format!("load = 0.9\n{EXP}")), "random");
    assert!(!is_overloaded(&outcome) && outcome.warnings[0].message.contains("still filling"));
    // So close to a load of 1, queues grow as the root of time for thousands of seconds. Joined parts have no theory.
    let outcome = run(&cluster(500), &stream(100_000, &format!("load = 0.98\n{EXP}")), "random + migration(share=0)");
    assert!(!is_overloaded(&outcome) && outcome.warnings[0].message.contains("still filling"));
}

#[test]
fn overloaded_strategies_rank_last() {
    let files = folder(&[("p.xml", &zone(UNEQUAL)), ("s.toml", &stream(2000, &format!("load = 0.5\n{EXP}")))]);
    let json =
        gridloom_in(&files, "compare p.xml s.toml --strategy random --strategy central-queue --format json").json();
    assert_eq!(
        (&json["objective"], &json["results"][0]["strategy"]),
        (&"mean_response".into(), &"central-queue".into())
    );
    assert_eq!(json["results"][1]["overloaded"], true);
    let json = gridloom_in(&files, "run p.xml s.toml --strategy random --format json").json();
    assert!(json["overloaded"] == true && json["mean_response"].is_null() && json["load"] == 0.5);
}
