//! A strategy of one's own, ranked among the built-in ones. Run it with `cargo run --example strategy`.

use gridloom::runner::{Options, prepare};
use gridloom::strategy::bag::{self, Place, SlaveId, TaskId, View};
use gridloom::study::{Contest, compare};
use gridloom::{Platform, Workload};

/// Gives each task to the idle slave that would end it first.
struct FastestIdle;

impl Place for FastestIdle {
    fn place(&mut self, task: TaskId, view: &View) -> Option<SlaveId> {
        view.idle().min_by(|&a, &b| view.finish_estimate(task, a).total_cmp(&view.finish_estimate(task, b)))
    }
}

fn main() -> anyhow::Result<()> {
    let platform = Platform::load("platforms/two-sites.xml")?.into();
    let runner = prepare(&platform, &Workload::load("deployments/bag.xml")?, &Options::default())?;
    let strategies = vec![bag::custom("fastest-idle", || FastestIdle), "dynamic".parse()?, "pipelined".parse()?];
    print!("{}", compare(&*runner, &Contest { strategies, ..Contest::default() })?);
    Ok(())
}
