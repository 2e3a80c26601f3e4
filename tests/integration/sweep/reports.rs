//! The summary, the plots and the page.

use super::{Study, column, numbers, scripts};
use crate::support::assert_close;

fn plots(study: &Study) -> Vec<String> {
    let names = std::fs::read_dir(study.path().join("out")).unwrap().map(|entry| entry.unwrap().file_name());
    let mut names: Vec<_> =
        names.map(|name| name.into_string().unwrap()).filter(|name| name.ends_with(".svg")).collect();
    names.sort();
    names
}

#[test]
fn the_summary_has_students_interval_for_each_combination() {
    let study = Study::raw("workloads = 'sleep.xml'\nreplications = 3\nparameters.more = [0, 10]");
    study.write("sleep.xml", scripts(&[("a", &["sleep $replication", "sleep $more"])]));
    let json = study.sweep("--out out --format json").json();
    let summary = study.table("out/summary.csv");
    // 1, 2 and 3 have a deviation of 1, and Student's 97.5% point is 4.302653 at two degrees of freedom.
    let half_width = 4.302653 / 3f64.sqrt();
    assert_eq!(numbers(&summary, "makespan"), [2.0, 12.0]);
    assert_close(numbers(&summary, "makespan_high")[1], 12.0 + half_width, 1e-6);
    assert_close(json["results"][1]["metrics"]["makespan"]["low"].as_f64().unwrap(), 12.0 - half_width, 1e-6);
}

#[test]
fn a_combination_with_a_failed_run_has_no_mean() {
    let study = Study::raw("workloads = 'box.xml'\nreplications = 2");
    study.write("box.xml", scripts(&[("a", &["send box1 1"]), ("b", &["recv box$replication"])]));
    assert!(study.sweep("--out out").stdout.contains("failed"));
    let summary = study.table("out/summary.csv");
    assert_eq!([column(&summary, "failed"), column(&summary, "makespan")], [["1"], [""]]);
}

#[test]
fn each_parameter_gets_a_plot_for_each_value_of_the_others() {
    let study = Study::raw(
        "workloads = 'tasks($n, $flops, bytes=0)'\nstrategies = ['rr', 'heap']\n\
         [parameters]\nn = [1, 2, 3]\nflops = ['1Gf', '2Gf']\n[labels]\nflops = 'weight'",
    );
    study.rows();
    let names = ["flops-2", "flops-3", "flops", "n-2", "n"].map(|end| format!("makespan-by-{end}.svg"));
    assert_eq!(plots(&study), names);
    let plot = study.read("out/makespan-by-flops.svg");
    assert!(["weight (Gflop)", "makespan (s)", ">rr<", ">heap<"].iter().all(|words| plot.contains(words)), "{plot}");
}

#[test]
fn without_a_numeric_parameter_there_are_bars() {
    let study = Study::raw(
        "workloads = 'tasks(2, 1Gf, bytes=0)'\nstrategies = ['rr', 'heap']\nplots = ['makespan', 'makespam']",
    );
    study.sweep("--out out").complains(0, &["e.toml:5:", "did you mean `makespan`?"]);
    assert_eq!(plots(&study), ["makespan-by-strategy.svg"]);
}

#[test]
fn a_metric_gives_way_to_a_parameter_of_its_name() {
    let rows =
        Study::raw("workloads = 'tasks(2, $makespan, bytes=0)'\nstrategies = 'rr'\nparameters.makespan = 2e9").rows();
    assert_eq!([numbers(&rows, "makespan"), numbers(&rows, "measured_makespan")], [[2e9], [2.0]]);
}

#[test]
fn names_stay_text() {
    let study = Study::raw(
        "title = '</script><b>'\n\
         workloads = [{ name = '=1+1', file = 'fixed.xml' }, { name = '</script><b>', file = 'fixed.xml' }]",
    );
    assert_eq!(column(&study.rows(), "workload"), ["'=1+1", "</script><b>"]);
    for name in ["out/report.html", "out/makespan-by-workload.svg"] {
        let text = study.read(name);
        assert!(text.contains("&lt;/script&gt;&lt;b&gt;") && !text.contains("<b>"), "{name}");
    }
}
