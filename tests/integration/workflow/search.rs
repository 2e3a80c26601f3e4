//! `search`.

use gridloom::Seed;
use gridloom::random::Purpose;
use gridloom::strategy::workflow::{Evaluate, Plan};
use gridloom::workload::workflow::{Recipe, Shape};
use rand::RngExt;

use super::{Case, bus, parse, profile};
use crate::support::zone;

fn crowded(shape: Shape, tasks: usize) -> Case {
    let cluster = |id, speed| {
        format!(
            r#"<cluster id="{id}" prefix="{id}" suffix="" radical="1-4" speed="{speed}" bw="125MBps" lat="0s" router_id="to-{id}"/>"#
        )
    };
    let wan = r#"<link id="wan" bandwidth="125MBps"/>
        <zoneRoute src="slow" dst="fast" gw_src="to-slow" gw_dst="to-fast"><link_ctn id="wan"/></zoneRoute>"#;
    let workflow = Recipe { ccr: 0.4, heterogeneity: 1.5, ..Recipe::new(shape, tasks) }.generate().unwrap();
    Case::new(&zone(&(cluster("slow", "1Gf") + &cluster("fast", "2Gf") + wan)), workflow)
}

/// Moves one task at a time to any host, starting from HEFT's plan.
fn plain_annealing(case: &Case, steps: u32) -> f64 {
    let (runner, mut plan) = (case.runner().unwrap(), Plan::of(&case.schedule("heft")));
    let (mut evaluator, mut random) = (runner.evaluator(), Seed(0).stream(Purpose::Policy, 0));
    let (workers, mut current) = (runner.problem().workers(), plan.makespan.unwrap());
    let mut best = current;
    for step in 0..steps {
        let place = random.random_range(0..plan.steps.len() as u32) as usize;
        let home = std::mem::replace(&mut plan.steps[place].1, workers[random.random_range(0..8_u32) as usize]);
        let makespan = evaluator.evaluate(&mut plan).unwrap().unwrap().makespan;
        let temperature = 0.01 * best * 0.01_f64.powf(f64::from(step) / f64::from(steps));
        if makespan <= current - temperature * random.random::<f64>().ln() {
            (current, best) = (makespan, best.min(makespan));
        } else {
            plan.steps[place].1 = home;
        }
    }
    best
}

#[test]
fn search_matches_plain_annealing_with_a_quarter_of_its_evaluations() {
    let ratio = |shape| {
        let case = crowded(shape, 60);
        case.makespan("search(budget=1000)") / plain_annealing(&case, 4000)
    };
    let ratios = [Shape::Random, Shape::Fft, Shape::Gauss, Shape::OutTree].map(ratio);
    assert!(ratios.iter().product::<f64>() <= 1.0, "{ratios:?}");
}

#[test]
fn search_finds_the_best_split_over_a_shared_link() {
    // With k of the four children away, the makespan is 1 + max(10 (4 - k), 7 k + 10): 41, 31, 25 and 32.
    // HEFT sees no sharing, and sends three away.
    let workflow = parse("digraph { root [size=1]; node [size=10]; root -> {w x y z} [size=7] }");
    let case = Case::new(&bus(&[r#"speed="1f""#; 4], r#"bandwidth="1Bps""#, ""), workflow);
    assert_eq!((case.makespan("heft"), case.makespan("search(budget=200)")), (32.0, 25.0));
}

#[test]
fn search_repeats_exactly() {
    let case = crowded(Shape::Random, 40);
    assert_eq!(case.schedule("search(budget=300)"), case.schedule("search(budget=300)"));
    assert_ne!(case.schedule("search(budget=300)"), case.schedule("search(budget=300, seed=1)"));
}

#[test]
fn search_does_not_see_the_future() {
    // It plans 1 s on `a`, which then does half of the task in 0.5 s and the rest in 50 s. `b` would have taken 2 s.
    let platform =
        bus(&[r#"speed="2f""#, r#"speed="1f""#], r#"bandwidth="1Bps""#, &profile("SPEED", "a", "0.5 0.01", -1.0));
    let outcome = Case::new(&platform, parse("digraph { x [size=2] }")).run("search(budget=50)");
    assert_eq!((outcome.metric("planned_makespan"), outcome.makespan()), (Some(1.0), 50.5));
}
