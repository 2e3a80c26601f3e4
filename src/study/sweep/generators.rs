//! Platforms and workloads that an experiment gives as calls.

use crate::diagnostic::Diagnostic;
use crate::format::LoadOptions;
use crate::platform::generate::parameter;
pub use crate::platform::generate::platform;
use crate::random::{Distribution, Seed};
use crate::spec::{Arguments, Call, Parameter};
use crate::units::Dimension;
use crate::workload::bag::Bag;
use crate::workload::workflow::{Recipe, Shape};
use crate::workload::{Work, Workload};

const SEED: Parameter = parameter("seed", None, "decides the draws; by default that of the replication");
const BAG: &[Parameter] = &[
    parameter("tasks", None, "how many there are"),
    parameter("flops", None, "the computing of each"),
    parameter("bytes", Some("0"), "its input"),
    parameter("result_bytes", Some("0"), "its output"),
    SEED,
];
const GRAPH: &[Parameter] = &[
    parameter("tasks", None, "how many there are"),
    parameter("flops", Some("1Gf"), "the computing of each"),
    parameter("ccr", Some("1"), "the time of the mean edge over that of the mean task"),
    parameter("degree", Some("2"), "the parents or children of a task"),
    parameter("width", None, "the tasks of a layer"),
    parameter("heterogeneity", Some("0"), "the spread of sizes"),
    SEED,
];

/// Also tells whether the seed in `load` had any bearing.
pub fn workload(call: &Call, load: &LoadOptions) -> Result<(Workload, bool), Diagnostic> {
    let shape = Shape::NAMES.iter().find(|(name, _)| *name == call.name).map(|(_, shape)| *shape);
    if shape.is_none() && call.name != "bag" {
        let error = Diagnostic::error(format!("there is no generator `{}` of workloads", call.name));
        return Err(error.choices(&call.name, ["bag"].into_iter().chain(Shape::NAMES.map(|(name, _)| name))));
    }
    let arguments = call.bind(if shape.is_some() { GRAPH } else { BAG })?;
    let own_seed = arguments.get("seed").map(|_| arguments.count("seed", 0..=u64::MAX)).transpose()?;
    let seed = own_seed.map_or(load.workflow.seed, Seed);
    let (work, is_random) = match shape {
        Some(shape) => graph(shape, &arguments, seed)?,
        None => bag(&arguments, seed)?,
    };
    Ok((work.into(), is_random && own_seed.is_none()))
}

fn size(arguments: &Arguments, key: &str, dimension: Dimension) -> Result<Distribution, Diagnostic> {
    arguments.read(key, |text| Distribution::parse(text, dimension))
}

fn bag(arguments: &Arguments, seed: Seed) -> Result<(Work, bool), Diagnostic> {
    let bag = Bag::drawn(
        arguments.count("tasks", 1..=u64::MAX)?,
        size(arguments, "flops", Dimension::Work)?,
        size(arguments, "bytes", Dimension::Size)?,
        size(arguments, "result_bytes", Dimension::Size)?,
    )?;
    Ok((Work::Tasks(bag.tasks(seed, 0).into()), bag.is_random()))
}

fn graph(shape: Shape, arguments: &Arguments, seed: Seed) -> Result<(Work, bool), Diagnostic> {
    let count = |key| arguments.count(key, 1..=u32::MAX.into()).map(|count| count as usize);
    let recipe = Recipe {
        degree: count("degree")?,
        width: arguments.get("width").map(|_| count("width")).transpose()?,
        flops: size(arguments, "flops", Dimension::Work)?,
        ccr: arguments.quantity("ccr", Dimension::Number)?,
        heterogeneity: arguments.quantity("heterogeneity", Dimension::Number)?,
        seed,
        ..Recipe::new(shape, count("tasks")?)
    };
    let is_random = shape == Shape::Random || recipe.heterogeneity > 0.0 || recipe.flops.is_random();
    Ok((Work::Workflow(recipe.generate()?.into()), is_random))
}
