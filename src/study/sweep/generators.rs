//! Platforms and workloads that an experiment gives as calls.

use crate::diagnostic::{Diagnostic, Error};
use crate::platform::Platform;
use crate::platform::generate::{self, parameter};
use crate::random::{Distribution, Seed};
use crate::spec::{Call, Parameter};
use crate::units::Dimension;
use crate::workload::bag::GENERATOR as TASKS;
use crate::workload::workflow::{Recipe, Shape, Workflow};
use crate::workload::{Work, Workload};

const GRAPH: &[Parameter] = &[
    parameter("tasks", None, "The number of tasks"),
    parameter("flops", Some("1Gf"), "The computing of a task, or a distribution"),
    parameter("ccr", Some("1"), "The time of the mean edge over that of the mean task"),
    parameter("degree", Some("2"), "The parents or children of a task"),
    parameter("width", None, "The tasks of a layer"),
    parameter("heterogeneity", Some("0"), "The spread of sizes"),
];

/// The call, and apart from it the `seed` that every generator may be given.
fn parse(text: &str) -> Result<(Call, Option<Seed>), Diagnostic> {
    let mut call: Call = text.parse()?;
    let at =
        call.arguments.iter().position(|(key, _)| key.as_ref().is_some_and(|key| key.eq_ignore_ascii_case("seed")));
    let Some((_, seed)) = at.map(|at| call.arguments.remove(at)) else { return Ok((call, None)) };
    let seed =
        seed.parse().map_err(|_| Diagnostic::error(format!("`{seed}` is not a seed")).help("write a whole number"))?;
    Ok((call, Some(Seed(seed))))
}

pub fn platform(text: &str, seed: Seed) -> Result<Platform, Error> {
    let (call, own_seed) = parse(text)?;
    generate::platform(&call, own_seed.unwrap_or(seed))
}

/// Also tells whether `seed` may have had any bearing.
pub fn workload(text: &str, seed: Seed) -> Result<(Workload, bool), Error> {
    let (call, own_seed) = parse(text)?;
    let seed = own_seed.unwrap_or(seed);
    let has_distribution = call.arguments.iter().any(|(_, value)| value.contains('('));
    let (work, is_random) = match Shape::NAMES.iter().find(|(name, _)| *name == call.name) {
        Some((_, shape)) => (Work::Workflow(graph(*shape, &call, seed)?.into()), true),
        None if call.name == TASKS.name => (Work::Tasks(TASKS.generate(&call, seed)?.into()), has_distribution),
        None => {
            let names = [TASKS.name].into_iter().chain(Shape::NAMES.map(|(name, _)| name));
            let error = Diagnostic::error(format!("there is no generator `{}` of workloads", call.name));
            return Err(error.choices(&call.name, names).into());
        }
    };
    Ok((work.into(), is_random && own_seed.is_none()))
}

fn graph(shape: Shape, call: &Call, seed: Seed) -> Result<Workflow, Diagnostic> {
    let arguments = call.bind(GRAPH)?;
    let count = |key| arguments.count(key, 1..=u32::MAX.into()).map(|count| count as usize);
    let recipe = Recipe {
        degree: count("degree")?,
        width: arguments.get("width").map(|_| count("width")).transpose()?,
        flops: arguments.read("flops", |text| Distribution::parse(text, Dimension::Work))?,
        ccr: arguments.quantity("ccr", Dimension::Number)?,
        heterogeneity: arguments.quantity("heterogeneity", Dimension::Number)?,
        seed,
        ..Recipe::new(shape, count("tasks")?)
    };
    recipe.generate()
}
