//! Replications, intervals and ranking, on a runner whose results are known.

use std::sync::Arc;

use gridloom::progress::Progress;
use gridloom::runner::{Lineup, Measure, Outcome, Run, Runner};
use gridloom::strategy::Choice;
use gridloom::study::{Comparison, Contest, Estimate, compare};
use gridloom::{Diagnostic, Error, Seed};

use crate::support::{assert_close, gridloom};

/// `fixed` takes 10 s. In replication i, `noisy` takes 100 i, `twin` 1 s more, and `rival` 3 s more or 2 s less by turns.
struct Known;

impl Runner for Known {
    fn warnings(&self) -> &[Diagnostic] {
        &[]
    }

    fn lineup(&self) -> Lineup {
        Lineup { replications: 4, ..Lineup::default() }
    }

    fn recognise(&self, _: &Choice) -> Result<(), Diagnostic> {
        Ok(())
    }

    fn check(&self, _: Option<&Choice>) -> Result<(), Error> {
        Ok(())
    }

    fn run(&self, run: &Run) -> Result<Outcome, Error> {
        let replication = f64::from((0..).find(|&index| Seed(0).replication(index) == run.seed).unwrap());
        let name = run.strategy.as_ref().unwrap().to_string();
        let makespan = match name.as_str() {
            "fixed" | "same" => 10.0,
            "noisy" => 100.0 * replication,
            "twin" => 100.0 * replication + 1.0,
            "rival" => 100.0 * replication + if replication % 2.0 == 0.0 { 3.0 } else { -2.0 },
            _ => return Err(Diagnostic::error("no route").into()),
        };
        let mut outcome = Outcome { random: makespan != 10.0, ..Outcome::default() };
        outcome.headline("makespan", makespan, Measure::Time);
        Ok(outcome)
    }
}

fn contest(names: &[&str]) -> Contest {
    Contest { strategies: names.iter().map(|name| name.parse().unwrap()).collect(), ..Contest::default() }
}

fn standings(ranking: &Comparison) -> Vec<(String, usize, Option<bool>)> {
    let results = ranking.results.iter();
    results
        .map(|ranked| (ranked.strategy.to_string(), ranked.rank, ranked.lead.and_then(|lead| lead.significant)))
        .collect()
}

#[test]
fn intervals_follow_students_t() {
    // The deviation of 1 to 5 is sqrt(2.5), and the tables give t(4) = 2.776445 at 97.5%.
    let estimate = Estimate::of([1.0, 2.0, 3.0, 4.0, 5.0].map(Some));
    assert_eq!(estimate.mean, Some(3.0));
    assert_close(estimate.half_width().unwrap(), 2.776445 * 0.5f64.sqrt(), 1e-6);
    assert_eq!(Estimate::of([Some(1.0)]).low, None);
    assert_eq!(Estimate::of([Some(1.0), None]).mean, None);
}

#[test]
fn nothing_random_means_one_run_and_ties_share_a_rank() {
    let ranking = compare(&Known, &contest(&["same", "fixed"])).unwrap();
    assert_eq!(ranking.replications, 1);
    assert_eq!(standings(&ranking), [("same".into(), 1, Some(false)), ("fixed".into(), 1, None)]);
}

#[test]
fn pairing_finds_a_small_lead_in_large_noise_and_no_other() {
    let ranking = compare(&Known, &contest(&["twin", "noisy"])).unwrap();
    assert_eq!((ranking.replications, ranking.results[0].mean("makespan")), (4, Some(150.0)));
    assert_eq!(standings(&ranking), [("noisy".into(), 1, Some(true)), ("twin".into(), 2, None)]);
    // The differences 3, -2, 3, -2 have the mean 0.5 and a standard error of 1.44.
    assert_eq!(
        standings(&compare(&Known, &contest(&["rival", "noisy"])).unwrap())[0],
        ("noisy".into(), 1, Some(false))
    );
}

#[test]
fn one_random_run_proves_no_lead() {
    let ranking = compare(&Known, &Contest { replications: Some(1), ..contest(&["twin", "noisy"]) }).unwrap();
    assert_eq!(standings(&ranking)[0], ("noisy".into(), 1, None));
    assert!(ranking.to_string().contains("may be chance"));
}

#[test]
fn a_strategy_that_cannot_run_is_skipped_unless_it_is_the_only_one() {
    let ranking = compare(&Known, &contest(&["broken", "fixed"])).unwrap();
    assert!(ranking.to_string().ends_with("Skipped broken: no route\n"), "{ranking}");
    assert!(matches!(compare(&Known, &contest(&["broken"])), Err(Error::Input(_))));
}

#[test]
fn a_comparison_can_be_stopped() {
    let progress = Arc::new(Progress::default());
    progress.stop();
    assert!(matches!(compare(&Known, &Contest { progress, ..contest(&["fixed"]) }), Err(Error::Interrupted)));
}

#[test]
fn the_command_gives_the_same_bytes_on_any_number_of_threads() {
    let arguments =
        "compare platforms/two-sites.xml deployments/tasks.csv --noise exp(mean=1) --replications 3 --format csv";
    let [one, three] = ["1", "3"].map(|threads| {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_gridloom"));
        command
            .current_dir(crate::support::root(""))
            .env("RAYON_NUM_THREADS", threads)
            .args(arguments.split(' '))
            .output()
            .unwrap()
    });
    assert!(one.stdout.starts_with(b"rank,strategy,leads_next,makespan,makespan_low,makespan_high,"));
    assert_eq!(one.stdout, three.stdout);
}

#[test]
fn json_has_null_intervals_for_one_run_and_a_misspelt_strategy_is_an_error() {
    let files = "compare platforms/two-sites.xml deployments/bag.xml";
    let makespan =
        &gridloom(&format!("{files} --strategy heap --format json")).json()["results"][0]["metrics"]["makespan"];
    assert!(makespan["mean"].is_f64() && makespan["low"].is_null() && makespan["high"].is_null());
    gridloom(&format!("{files} --strategy heap --strategy dinamic")).complains(2, &["did you mean `dynamic`"]);
}
