//! Results, release dates, noise, metrics and explanations.

use gridloom::Seed;
use gridloom::random::Distribution;
use gridloom::runner::{Options, Run};

use super::{all_strategies, check, deployment, run, star, table, try_run, with};
use crate::support::{assert_close, gridloom};

#[test]
fn a_task_ends_when_its_result_has_arrived() {
    for strategy in all_strategies() {
        let outcome = run(&star(&[1.0], 0.0), "flops,bytes,result_bytes\n2,1,4", strategy);
        check(&outcome, 1.0 + 2.0 + 4.0, &[1]);
        assert_eq!(outcome.metric("bytes_moved"), Some(5.0));
    }
}

#[test]
fn no_task_leaves_before_its_release() {
    for strategy in all_strategies() {
        check(&run(&star(&[1.0], 0.0), "flops,bytes,release\n2,1,50\n2,1,10", strategy), 53.0, &[2]);
    }
}

#[test]
fn strategies_plan_with_announced_sizes_and_run_the_true_ones() {
    let noisy = |noise, strategy, seed| {
        let (options, run) =
            (Options { noise: Some(noise), ..Options::default() }, Run { seed: Seed(seed), ..with(strategy) });
        try_run(&star(&[1.0], 0.0), &table(&[1.0, 2.0, 3.0], 0.0), &options, &run).unwrap()
    };
    check(&noisy(Distribution::Constant(2.0), "mct", 0), 12.0, &[3]);
    // One slave takes the sum of the true sizes in any order, if every strategy gets the same ones.
    let noise = Distribution::Exponential { mean: 1.0 };
    let first = noisy(noise, "dynamic", 1);
    all_strategies().for_each(|strategy| assert_close(noisy(noise, strategy, 1).makespan(), first.makespan(), 1e-9));
    assert!(first.random && first.makespan() != noisy(noise, "dynamic", 2).makespan());
}

#[test]
fn the_metrics_of_a_small_run() {
    // As in the test of round-robin: s0 computes for 8 s of the 10, and s1 for 4 s. Alone, s1 would need 8 s.
    let outcome = run(&star(&[1.0, 2.0], 0.0), &table(&[4.0; 4], 1.0), "round-robin");
    let bound = 1.0 + 16.0 / 3.0;
    let expected = [
        ("lower_bound", bound),
        ("ratio_to_bound", 10.0 / bound),
        ("speedup", 0.8),
        ("utilisation", 0.6),
        ("bytes_moved", 4.0),
    ];
    expected.into_iter().for_each(|(name, value)| assert_close(outcome.metric(name).unwrap(), value, 1e-9));
    assert_eq!(outcome.table("hosts").unwrap().column("busy").unwrap().numbers(), [0.8, 0.4]);
}

#[test]
fn the_explanation_accounts_for_all_time_and_names_the_bottleneck() {
    let explain = |platform: &str, tasks: &str, strategy| {
        try_run(platform, tasks, &Options::default(), &Run { explain: true, ..with(strategy) })
            .unwrap()
            .explanation
            .join("\n")
    };
    // Of 10 s, s0 computes 8 and receives 2. s1, which counts twice, computes 4, receives 2, waits 3 and is done at 9.
    let text = explain(&star(&[1.0, 2.0], 0.0), &table(&[4.0; 4], 1.0), "round-robin");
    assert!(text.contains("53% computing, 20% transferring, 20% waiting for the master, 7% idle at the end"), "{text}");
    assert!(text.contains("the host `s0`"), "{text}");
    // Each task costs the master 2 s of latency, and a slave 1 s.
    let text = explain(&star(&[1.0; 4], 1.0), &table(&[1.0; 50], 0.0), "dynamic");
    assert!(text.contains("The bottleneck is the master"), "{text}");
    let text = explain(&star(&[100.0], 0.0), &table(&[1.0; 50], 1.0), "pipelined");
    assert!(text.contains("the link `l0`") && text.contains("more bandwidth"), "{text}");
}

#[test]
fn an_empty_bag_takes_no_time() {
    for strategy in all_strategies() {
        check(&run(&star(&[1.0], 1.0), &deployment(&["m master 0 1 1", "s0 slave"]), strategy), 0.0, &[0]);
    }
}

#[test]
fn the_example_bags_run_on_the_example_platforms() {
    for platform in ["two-hosts", "mixed-cluster", "two-sites", "fat-tree", "unreliable"] {
        for workload in ["bag.xml", "uneven-bag.xml", "tasks.csv"] {
            let ranking = gridloom(&format!(
                "compare platforms/{platform}.xml deployments/{workload} --replications 1 --format json"
            ))
            .json();
            assert_eq!(ranking["skipped"], serde_json::json!([]), "{platform}, {workload}");
        }
    }
}
