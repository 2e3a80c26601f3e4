//! What a sweep adds to 100,000 tiny runs: its time on one thread, all files included, beside a bare loop over them.

use std::hint::black_box;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use gridloom::format::experiment::Experiment;
use gridloom::runner::{self, Options, Run};
use gridloom::study::sweep::{Folder, Plan, Shard};
use gridloom::{Platform, Seed, Workload};

const RUNS: u32 = 100_000;
const PLATFORM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/platforms/mixed-cluster.xml");

const MESSAGE: &str = r#"<platform version="4.1">
  <actor host="master" function="script"><argument value="send box $size"/></actor>
  <actor host="node-1" function="script"><argument value="recv box"/><argument value="compute 1Gf"/></actor>
</platform>"#;
const BAG: &str = r#"<platform version="4.1">
  <actor host="master" function="master">
    <argument value="4"/><argument value="exp(mean=1Gf)"/><argument value="$size"/>
  </actor>
  <actor host="node-[1-2]" function="slave"/>
</platform>"#;

/// Reads and prepares the workload once for each size, and keeps no result.
fn bare(template: &str, sizes: u32) -> Result<()> {
    let platform = Arc::new(Platform::load(PLATFORM)?);
    for size in 1..=sizes {
        let workload = Workload::parse(&template.replace("$size", &size.to_string()))?;
        let runner = runner::prepare(&platform, &workload, &Options::default())?;
        for replication in 0..RUNS / sizes {
            black_box(runner.run(&Run {
                seed: Seed(0).replication(replication),
                metrics_only: true,
                ..Run::default()
            })?);
        }
    }
    Ok(())
}

fn sweep(template: &str, sizes: u32) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let (file, out, replications) = (scratch.path().join("tiny.toml"), scratch.path().join("out"), RUNS / sizes);
    let experiment = format!(
        "platforms = '{PLATFORM}'\nreplications = {replications}\nparameters.size = {{ from = 1, to = {sizes} }}\n\
         [[workloads]]\nname = 'tiny'\ntext = '''{template}'''\n{}",
        if template == BAG { "strategies = 'round-robin'" } else { "" }
    );
    std::fs::write(&file, experiment)?;
    let plan = Plan::new(Experiment::load(file)?, &[])?;
    let mut folder = Folder::open(&out, &plan)?;
    folder.run(Shard::default(), &Default::default())?;
    let results = folder.into_results()?;
    anyhow::ensure!((results.runs(), results.failed()) == (RUNS.into(), 0), "the sweep did other work than the loop");
    gridloom::report::sweep::write_all(&results, &out)?;
    Ok(())
}

fn seconds(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    work().map(|()| start.elapsed().as_secs_f64())
}

fn main() -> Result<()> {
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    println!("| 100,000 runs of | values | bare loop, s | sweep, s | ratio |\n|---|---|---|---|---|");
    for (name, template) in [("one message", MESSAGE), ("four tasks", BAG)] {
        for sizes in [10, RUNS] {
            let alone = one_thread.install(|| seconds(|| bare(template, sizes)))?;
            let swept = one_thread.install(|| seconds(|| sweep(template, sizes)))?;
            println!("| {name} | {sizes} | {alone:.2} | {swept:.2} | {:.2} |", swept / alone);
        }
    }
    Ok(())
}
