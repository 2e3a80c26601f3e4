//! `gridloom generate workflow`.

use std::path::Path;

use crate::cli::terminal;
use crate::diagnostic::Diagnostic;
use crate::format::workflow::{self, Target};
use crate::random::{Distribution, Seed};
use crate::spec::choose;
use crate::units::{Dimension, grouped, parse_count};
use crate::workload::workflow::{REFERENCE_SPEED, Recipe, Shape};

/// A graph of tasks from one of the classic families
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  gridloom generate workflow fft --tasks 100 --ccr 0.5 --heterogeneity 1 -o fft.json"
)]
pub struct Args {
    /// out-tree, in-tree, diamond, fork-join, random, fft, gauss or chain [default: random]
    shape: Option<String>,
    /// The same as SHAPE
    #[arg(long = "shape", value_name = "SHAPE", conflicts_with = "shape", hide = true)]
    named_shape: Option<String>,
    /// The number of tasks; diamond, fft and gauss take their largest size that is not above it
    #[arg(long, alias = "size", value_name = "N", default_value = "100")]
    tasks: String,
    /// The time of the mean edge at --bandwidth over that of the mean task at --speed
    #[arg(long, value_name = "RATIO", default_value = "1")]
    ccr: String,
    /// From 0 to 2: sizes, and times by host, are multiplied by a uniform draw from a range this wide around 1
    #[arg(long, value_name = "RANGE", default_value = "0")]
    heterogeneity: String,
    /// The computing of a task, or a distribution
    #[arg(long, default_value = "1Gf")]
    flops: String,
    /// The speed that --ccr and --hosts refer to
    #[arg(long, default_value = "1Gf")]
    speed: String,
    /// The bandwidth that --ccr refers to
    #[arg(long, default_value = "125MBps")]
    bandwidth: String,
    /// The children or parents of a task in a tree, or its mean number of parents in a random graph
    #[arg(long, value_name = "N", default_value_t = 2)]
    degree: usize,
    /// The tasks in a stage of a fork-join, or their mean in a layer of a random graph [default: the root of --tasks]
    #[arg(long, value_name = "N")]
    width: Option<usize>,
    /// Give each task a time of its own on each of these hosts, in place of flops
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    hosts: Vec<String>,
    /// json, dot or wfformat [default: dot if the output's name says so, or json]
    #[arg(long, value_name = "FORMAT")]
    to: Option<String>,
}

impl Args {
    pub fn execute(self, seed: Seed, output: Option<&Path>) -> anyhow::Result<()> {
        let target =
            self.to.as_ref().map_or(Ok(Target::for_file(output)), |name| choose("format", name, &Target::NAMES))?;
        let recipe = self.recipe(seed)?;
        let graph = recipe.generate()?;
        let smaller = (graph.task_count() < recipe.tasks).then(|| {
            let (asked, made) = (grouped(recipe.tasks as u64), grouped(graph.task_count() as u64));
            Diagnostic::warning(format!("this shape has no graph of {asked} tasks, so it has {made}"))
        });
        terminal::report(&smaller.into_iter().chain(workflow::losses(&graph, target)).collect::<Vec<_>>());
        // WfFormat's seconds are read back at the reference speed.
        let speed = if target == Target::WfFormat { REFERENCE_SPEED } else { recipe.speed };
        terminal::print_to(output, |out| workflow::write(&graph, target, speed, out))
    }

    fn recipe(self, seed: Seed) -> Result<Recipe, Diagnostic> {
        let about = |option: &'static str| move |error: Diagnostic| error.within(format_args!("`--{option}`"));
        let quantity =
            |option, text: &str, dimension: Dimension| dimension.parse(text).map_err(|it| about(option)(it.into()));
        let shape = self.shape.or(self.named_shape);
        let tasks = parse_count(&self.tasks).map_err(|error| about("tasks")(error.into()))?;
        Ok(Recipe {
            shape: shape.map_or(Ok(Shape::Random), |name| choose("shape", &name, &Shape::NAMES))?,
            tasks: tasks.try_into().unwrap_or(usize::MAX),
            degree: self.degree,
            width: self.width,
            flops: Distribution::parse(&self.flops, Dimension::Work).map_err(about("flops"))?,
            ccr: quantity("ccr", &self.ccr, Dimension::Number)?,
            heterogeneity: quantity("heterogeneity", &self.heterogeneity, Dimension::Number)?,
            speed: quantity("speed", &self.speed, Dimension::Speed)?,
            bandwidth: quantity("bandwidth", &self.bandwidth, Dimension::Bandwidth)?,
            hosts: self.hosts,
            seed,
        })
    }
}
