//! Every strategy on random workflows and platforms.

use gridloom::random::Distribution;
use gridloom::strategy::workflow::ENTRIES;
use gridloom::workload::workflow::{Builder, Task, TaskId, Workflow};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::{Case, bus, profile};
use crate::support::{assert_close, seeded};

const PLANNERS: [&str; 9] = ["heft", "cpop", "peft", "dls", "lookahead", "etf", "min-min", "max-min", "sufferage"];

fn strategies() -> impl Iterator<Item = &'static str> {
    ENTRIES.iter().map(|entry| entry.listing.name).filter(|&name| name != "search").chain([
        "search(budget=40)",
        "list(priority=sufferage, choice=optimistic)",
        "list(priority=file-order, choice=lookahead, insertion=false)",
        "list(priority=optimistic, choice=earliest-start)",
        "hybrid(plan=dynamic, policy=min-min, block=3, threshold=0)",
        "hybrid(policy=keep)",
        "hierarchical(global=critical-path, local=min-min, relay=true, bytes=1)",
        "hierarchical(local=keep, block=2)",
    ])
}

/// Tasks of up to 3 cores and 6 bytes of memory, some of no length, in an order that need not put parents first.
fn workflows() -> impl Strategy<Value = Workflow> {
    let size = || prop_oneof![1 => Just(0.0), 2 => (1..6).prop_map(f64::from), 3 => 0.1..9.0];
    let task = (size(), select(&[1, 1, 1, 2, 3][..]), 0..7_u8, size(), size());
    (vec(task, 1..30), vec((0..30_u32, 0..30_u32, size()), 0..50), any::<bool>()).prop_map(
        |(tasks, edges, backwards)| {
            let (mut builder, count) = (Builder::default(), tasks.len() as u32);
            for (index, (flops, cores, memory, input_bytes, output_bytes)) in tasks.into_iter().enumerate() {
                let task = Task { flops: Some(flops), cores, memory: memory.into(), input_bytes, output_bytes };
                builder.add_task(&format!("t{index}"), task).unwrap();
            }
            for (a, b, bytes) in
                edges.into_iter().map(|(a, b, bytes)| (a % count, b % count, bytes)).filter(|it| it.0 != it.1)
            {
                let (from, to) = if (a < b) == backwards { (b, a) } else { (a, b) };
                builder.add_edge(TaskId(from), TaskId(to), bytes).unwrap();
            }
            builder.build().unwrap()
        },
    )
}

/// Two to six hosts in two sites. The first suits every task.
fn hosts() -> impl Strategy<Value = Vec<String>> {
    vec((1..4, 1..5, 3..12, 0..2), 2..7).prop_map(|mut hosts| {
        hosts[0] = (hosts[0].0, 3, 8, 0);
        let host = |(speed, cores, memory, site)| {
            format!(r#"speed="{speed}f" core="{cores}"><prop id="memory" value="{memory}B"/><prop id="site" value="s{site}"/>"#)
        };
        hosts.into_iter().map(host).collect()
    })
}

fn case(hosts: &[String], link: &str, more: &str, workflow: Workflow, staged: bool) -> Case {
    let mut case = Case::new(&bus(&hosts.iter().map(String::as_str).collect::<Vec<_>>(), link, more), workflow);
    case.options.data_host = staged.then(|| "b".into());
    case
}

const SHARED: &str = r#"bandwidth="2Bps" latency="0.05s""#;
const UNSHARED: &str = r#"bandwidth="2Bps" latency="0.05s" sharing_policy="FATPIPE""#;

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn every_schedule_is_valid(hosts in hosts(), workflow in workflows(), staged: bool, noisy: bool) {
        let mut case = case(&hosts, SHARED, "", workflow, staged);
        case.options.noise = noisy.then_some(Distribution::Uniform { low: 0.2, high: 3.0 });
        strategies().for_each(|strategy| drop(case.schedule(strategy)));
    }

    #[test]
    fn every_schedule_is_valid_under_random_failures(
        hosts in hosts(),
        workflow in workflows(),
        staged: bool,
        outages in vec(vec((0.1..15.0, 0.1..6.0), 0..5), 7),
    ) {
        let lines = |outages: &[(f64, f64)]| {
            let mut date = 0.0;
            let mut line = |gap: f64, value| { date += gap; format!("{date} {value};") };
            outages.iter().map(|&(up, down)| line(up, 0) + &line(down, 1)).collect::<String>()
        };
        let elements = [("LINK_AVAIL", "net")].into_iter().chain(["a", "b", "c", "d", "e", "f"].map(|host| ("HOST_AVAIL", host)));
        let failing = elements.zip(&outages).take(hosts.len() + 1).filter(|(_, outages)| !outages.is_empty());
        let profiles: String = failing.map(|((kind, name), outages)| profile(kind, name, &lines(outages), -1.0)).collect();
        let case = case(&hosts, SHARED, &profiles, workflow, staged);
        strategies().for_each(|strategy| drop(case.schedule(strategy)));
    }

    #[test]
    fn adaptive_strategies_outlive_hosts_that_never_return(hosts in hosts(), workflow in workflows(), dates in vec(0.1..20.0, 5)) {
        let dying = ["b", "c", "d", "e", "f"].into_iter().zip(dates).take(hosts.len() - 1);
        let profiles: String = dying.map(|(host, date)| profile("HOST_AVAIL", host, &format!("{date} 0"), -1.0)).collect();
        let case = case(&hosts, SHARED, &profiles, workflow, false);
        let adapts = |name: &&str| ["hybrid", "hier", "dynamic", "r"].iter().any(|start| name.starts_with(start));
        strategies().filter(adapts).for_each(|strategy| drop(case.schedule(strategy)));
    }

    #[test]
    fn plans_come_true_where_no_link_is_shared(hosts in hosts(), workflow in workflows(), staged: bool) {
        let case = case(&hosts, UNSHARED, "", workflow, staged);
        for outcome in PLANNERS.map(|planner| case.run(planner)) {
            assert_close(outcome.makespan(), outcome.metric("planned_makespan").unwrap(), 1e-9);
        }
    }

    #[test]
    fn search_is_never_worse_than_another_planner(hosts in hosts(), workflow in workflows(), budget in 0..60) {
        let case = case(&hosts, SHARED, "", workflow, false);
        let search = case.run(&format!("search(budget={budget})"));
        prop_assert_eq!(search.metric("planned_makespan"), Some(search.makespan()));
        for planner in PLANNERS {
            prop_assert!(search.makespan() <= case.makespan(planner), "{planner}");
        }
    }

    #[test]
    fn undisturbed_adaptive_strategies_are_never_worse_than_their_plan(
        hosts in hosts(),
        workflow in workflows(),
        plan in select(&PLANNERS[..]),
        policy in select(&["earliest-finish", "min-min", "critical-path", "keep"][..]),
        link in select(&[SHARED, UNSHARED][..]),
    ) {
        let case = case(&hosts, link, "", workflow, false);
        let limit = case.makespan(plan) * (1.0 + 1e-9);
        for strategy in [format!("hybrid({plan}, {policy})"), format!("hierarchical({plan}, {policy}, {policy})")] {
            prop_assert!(case.makespan(&strategy) <= limit, "{strategy}");
        }
    }

    #[test]
    fn no_strategy_needs_a_missing_route(workflow in workflows(), slaves in 1..5) {
        prop_assume!(!workflow.edges().is_empty());
        let slave = |n| format!(r#"<host id="s{n}" speed="3f" core="4"/><link id="l{n}" bandwidth="9Bps"/>"#);
        let route = |n| format!(r#"<route src="master" dst="s{n}"><link_ctn id="l{n}"/></route>"#);
        let star: String = (0..slaves).map(slave).chain((0..slaves).map(route)).collect();
        let platform = crate::support::zone(&format!(r#"<host id="apart" speed="9f" core="4"/><host id="master" speed="1f" core="4"/>{star}"#));
        let mut case = Case::new(&platform, workflow);
        case.options.noise = Some(Distribution::Uniform { low: 0.2, high: 3.0 });
        strategies().for_each(|strategy| drop(case.schedule(strategy)));
    }
}
