//! Resuming, sharding and merging give the same results, and never those of other inputs.

use std::fs;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use gridloom::format::experiment::Experiment;
use gridloom::report::sweep::results_csv;
use gridloom::study::sweep::{Folder, Plan, Rows};
use serde_json::Value;

use super::{Study, platform, scripts};
use crate::support::gridloom_in;

/// 36 runs, whose metrics differ between the workloads.
fn varied() -> Study {
    Study::raw(
        "workloads = ['tasks($n, flops=exp(mean=1Gf), bytes=1MB)', 'random(tasks=$n)']\n\
         strategies = ['dynamic', 'random']\nreplications = 3\nparameters.n = [2, 5, 9]",
    )
}

fn start(study: &Study, options: &[&str]) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gridloom"));
    command.current_dir(study.path()).args(["sweep", "e.toml"]).args(options);
    command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

/// The whole lines of runs in a folder's journals.
fn stored_runs(study: &Study, out: &str) -> usize {
    let journals = fs::read_dir(study.path().join(out).join("runs")).into_iter().flatten();
    let texts = journals.map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap());
    texts.map(|text| text.lines().filter(|line| line.starts_with(r#"{"done""#) && line.ends_with('}')).count()).sum()
}

#[track_caller]
fn assert_same_results(study: &Study, one: &str, other: &str) {
    for name in ["results.csv", "summary.csv", "report.html", "sweep.json"] {
        assert_eq!(study.read(&format!("{one}/{name}")), study.read(&format!("{other}/{name}")), "{name}");
    }
}

#[test]
fn threads_and_the_working_directory_change_nothing() {
    let study = varied();
    study.sweep("--out one --threads 1").complains(0, &[]);
    fs::create_dir(study.path().join("below")).unwrap();
    gridloom_in(study.path().join("below"), "sweep ../e.toml --out ../many --threads 5").complains(0, &[]);
    assert_same_results(&study, "one", "many");
}

#[test]
fn a_killed_sweep_resumes_and_repeats_no_finished_run() {
    const RUNS: usize = 100;
    let study = Study::raw(&format!("workloads = 'long.xml'\nparameters.n = {{ from = 1, to = {RUNS} }}"));
    study.write("long.xml", scripts(&[("a", &["repeat 3000", "compute $n", "end"])]));
    study.sweep("--out whole").complains(0, &[]);
    // On a busy machine the sweep may end before it can be killed.
    let killed_midway = (0..20).map(|attempt| format!("out-{attempt}")).find(|out| {
        let mut child = start(&study, &["--out", out]);
        while stored_runs(&study, out) < 3 && child.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_millis(1));
        }
        child.kill().unwrap();
        child.wait().unwrap();
        stored_runs(&study, out) < RUNS
    });
    let out = killed_midway.unwrap();
    let done = stored_runs(&study, &out);
    study.sweep(&format!("--out {out}")).complains(0, &[&format!("{done} of {RUNS} runs are done already")]);
    assert_eq!(stored_runs(&study, &out), RUNS);
    assert_same_results(&study, "whole", &out);
}

#[test]
fn a_journal_may_be_cut_off_anywhere() {
    let study = varied();
    study.sweep("--out whole --threads 1").complains(0, &[]);
    let journal = study.read("whole/runs/0-0.jsonl");
    for length in [0, 20, 200, journal.len() / 2, journal.len() - 3] {
        let out = format!("cut-{length}");
        fs::create_dir_all(study.path().join(&out).join("runs")).unwrap();
        study.write(&format!("{out}/sweep.json"), study.read("whole/sweep.json"));
        // After a power cut, a file may end in zeros.
        study.write(&format!("{out}/runs/0-0.jsonl"), format!("{}\0\0\0", &journal[..length]));
        study.sweep(&format!("--out {out}")).complains(0, &[]);
        assert_same_results(&study, "whole", &out);
    }
}

#[test]
fn shards_that_start_together_do_each_run_once_and_then_only_need_merging() {
    let study = varied();
    study.sweep("--out whole").complains(0, &[]);
    let shards: Vec<_> =
        (1..=5).map(|index| start(&study, &["--out", "out", "--shard", &format!("{index}/5")])).collect();
    shards.into_iter().for_each(|mut shard| assert!(shard.wait().unwrap().success()));
    assert!(!study.path().join("out/results.csv").exists());
    study.sweep("--out out").complains(0, &["36 of 36 runs are done already"]);
    assert_eq!(stored_runs(&study, "out"), 36);
    assert_same_results(&study, "whole", "out");
    for shard in ["0/4", "5/4", "3", "1/0"] {
        study.sweep(&format!("--out out --shard {shard}")).complains(2, &["from 1 to N"]);
    }
}

#[test]
fn a_changed_input_is_named_and_its_old_results_are_kept_until_a_restart() {
    let profiled = platform().replace(r#"speed="2Gf""#, r#"speed="2Gf" speed_file="b.txt""#);
    let experiment = "platforms = 'q.xml'\nworkloads = 'fixed.xml'\nmodels = 'raw'";
    let study = Study::new(experiment, &[("q.xml", &profiled), ("b.txt", "0 0.5\n")]);
    // 1 s of transfer, then 1 s of computing at the profile's share of the speed.
    study.assert_makespans(&[3.0]);
    let before = study.read("out/results.csv");
    study.sweep("--out out --seed 1").complains(2, &["`seed`", "--restart"]);
    study.write("b.txt", "0 0.25\n");
    study.sweep("--out out").complains(2, &["b.txt", "--restart"]);
    assert_eq!(study.read("out/results.csv"), before);

    let old_journal = study.read("out/runs/0-0.jsonl");
    study.write("out/notes.txt", "mine");
    study.sweep("--out out --restart").complains(0, &[]);
    assert_eq!(study.read("out/notes.txt"), "mine");
    // As if a job of the old sweep had still been running.
    study.write("out/runs/0-0.jsonl", old_journal);
    study.assert_makespans(&[5.0]);
}

#[test]
fn titles_plots_and_comments_can_change_without_a_run() {
    let study = varied();
    study.rows();
    study.write("e.toml", format!("# Better\ntitle = 'Anew'\nplots = ['speedup']\n{}", study.read("e.toml")));
    study.sweep("--out out").complains(0, &["36 of 36 runs are done already"]);
    assert!(study.read("out/report.html").contains("Anew") && study.path().join("out/speedup-by-n.svg").exists());
}

#[test]
fn a_folder_that_holds_something_else_is_left_alone() {
    let study = Study::raw("workloads = 'fixed.xml'");
    for name in ["results.csv", "sweep.json"] {
        let out = format!("with-{name}");
        fs::create_dir(study.path().join(&out)).unwrap();
        study.write(&format!("{out}/{name}"), "{}");
        for options in ["", "--restart"] {
            study.sweep(&format!("--out {out} {options}")).complains(2, &["something other than a sweep"]);
        }
        assert_eq!(fs::read_dir(study.path().join(&out)).unwrap().count(), 1);
        assert_eq!(study.read(&format!("{out}/{name}")), "{}");
    }
    study.sweep("--out p.xml").complains(2, &["something other than a sweep"]);
}

/// A folder of the first format, which every release must open. Its results are made up, so none can be a new run's.
fn first_format(journal: &str) -> Study {
    let experiment = "platforms = [{ name = 'p', text = '<platform version=\"4.1\"><zone id=\"z\" routing=\"Full\">\
                      <host id=\"a\" speed=\"1Gf\"/></zone></platform>' }]\nworkloads = 'w.json'\n\
                      strategies = ['heft', 'cpop']\nreplications = 2\nparameters.n = [1, 2]";
    let study = Study::new(experiment, &[("w.json", r#"{"tasks": [{"id": "t", "flops": $n}], "edges": []}"#)]);
    fs::create_dir_all(study.path().join("out/runs")).unwrap();
    study.write("out/sweep.json", include_str!("first-format.json"));
    let head = r#"{"sweep":"x"}
{"layout":[{"name":"makespan","measure":"time"},{"name":"overloaded","measure":"number","flag":true}]}"#;
    study.write("out/runs/0-0.jsonl", format!("{head}\n{journal}"));
    study
}

#[test]
fn a_finished_folder_of_an_earlier_release_opens_but_an_unfinished_one_is_not_added_to() {
    let lines: String = (0..7).rev().map(|run| format!("{{\"done\":[{run},0,[{run}.5,0.0]]}}\n")).collect();
    first_format(&lines).sweep("--out out").complains(2, &["gridloom 0.0.1", "cannot be mixed"]);
    let rows = first_format(&format!("{lines}{{\"failed\":[7,\"why\"]}}\n")).rows();
    let shown =
        |at: usize| ["n", "replication", "strategy", "makespan", "reason"].map(|name| &*rows[at][name]).join(" ");
    assert_eq!([1, 2, 4, 7].map(shown), ["1 1 cpop 1.5 ", "1 2 heft 2.5 ", "2 1 heft 4.5 ", "2 2 cpop  why"]);
}

#[test]
fn a_folder_of_a_newer_format_is_refused() {
    let study = Study::raw("workloads = 'fixed.xml'");
    study.rows();
    let manifest: Value = serde_json::from_str(&study.read("out/sweep.json")).unwrap();
    assert_eq!(manifest["gridloom"], env!("CARGO_PKG_VERSION"));
    study.write("out/sweep.json", r#"{"format": "gridloom sweep", "version": 2}"#);
    study.sweep("--out out --restart").complains(2, &["format 2", "newer gridloom"]);
}

#[test]
fn a_plan_takes_its_inputs_along_and_its_rows_merge_in_any_order() {
    let master = r#"<platform version="4.1"><actor host="a" function="master"><argument value="tasks-$n.csv"/></actor>
        <actor host="b" function="slave"/></platform>"#;
    let experiment = "platforms = 'p.xml'\nworkloads = 'master.xml'\nstrategies = ['rr', 'heap']\nreplications = 2\n\
                      options.noise = 'uniform(0.5, 2)'\nparameters.n = [1, 2]";
    let tables = [("tasks-1.csv", "flops,bytes\n1e9,1e6\n"), ("tasks-2.csv", "flops,bytes\n1e9,1\n3e9,2\n")];
    let study = Study::new(experiment, &[("master.xml", master), tables[0], tables[1]]);
    assert!(study.rows().iter().all(|row| row["status"] == "done"));
    let plan = Plan::new(Experiment::load(study.path().join("e.toml")).unwrap(), &[]).unwrap();
    for name in ["e.toml", "p.xml", "master.xml", "tasks-1.csv", "tasks-2.csv"] {
        fs::remove_file(study.path().join(name)).unwrap();
    }

    let remote = Plan::from_bytes(&plan.to_bytes(), &[]).unwrap();
    let answer = |runs| Rows::from_bytes(&remote.run(runs, &Default::default()).unwrap().to_bytes());
    let mut folder = Folder::open(study.path().join("remote"), &plan).unwrap();
    folder.store(answer(2..4)).unwrap();
    assert_eq!(folder.missing_batches(3), [0..2, 4..7, 7..8]);
    [7..8, 3..7, 0..2].into_iter().for_each(|runs| folder.store(answer(runs)).unwrap());
    assert!(folder.store(Rows::from_bytes(b"{\"sweep\":\"other\"}\n")).is_err());
    let mut csv = Vec::new();
    results_csv(&folder.into_results().unwrap(), &mut csv).unwrap();
    assert_eq!(String::from_utf8(csv).unwrap(), study.read("out/results.csv"));
}
