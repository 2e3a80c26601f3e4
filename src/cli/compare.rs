//! `gridloom compare`.

use super::inputs::{self, Files, WorkloadArgs};
use super::pages::PageArgs;
use super::terminal::{self, Format};
use crate::diagnostic::Error;
use crate::platform::ModelKind;
use crate::report::comparison as report;
use crate::report::html;
use crate::runner::record::Timeline;
use crate::runner::{self, Runner};
use crate::study::{Comparison, Contest, compare, replay};

/// Rank scheduling strategies for a workload on a platform
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  gridloom compare platforms/two-sites.xml deployments/bag.xml --strategy dynamic --strategy pipelined"
)]
pub struct Args {
    #[command(flatten)]
    files: Files,
    /// A strategy to rank; repeat it for each [default: all that suit the workload]
    #[arg(long = "strategy", value_name = "STRATEGY")]
    strategies: Vec<String>,
    /// Runs of each strategy [default: one, or several where anything is random]
    #[arg(long, value_name = "N")]
    replications: Option<u32>,
    /// Rank under each of these network models, side by side, such as lv08,cm02
    #[arg(long, value_delimiter = ',', conflicts_with = "model")]
    models: Vec<String>,
    /// How to print the ranking
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    page: PageArgs,
    #[command(flatten)]
    workload_args: WorkloadArgs,
}

#[derive(serde::Serialize)]
struct UnderModel<'a> {
    model: String,
    #[serde(flatten)]
    comparison: &'a Comparison,
}

/// The first model's ranking stands at the top too, where readers of a single ranking look for it.
#[derive(serde::Serialize)]
struct AcrossModels<'a> {
    #[serde(flatten)]
    first: &'a Comparison,
    models: Vec<UnderModel<'a>>,
}

pub fn execute(args: Args) -> anyhow::Result<()> {
    let strategies = args.strategies.iter().map(|text| text.parse()).collect::<Result<Vec<_>, _>>()?;
    let models = args.models.iter().map(|text| text.parse()).collect::<Result<Vec<ModelKind>, _>>()?;
    let mut options = args.workload_args.options()?;
    let (platform, workload) = args.files.load(&args.workload_args.load_options()?)?;
    let (mut page, detail) = (args.page.start(&args.files)?, Timeline::DETAIL / models.len().max(1));
    let mut rank = |runner: Box<dyn Runner>, model: Option<ModelKind>| {
        let (strategies, replications, seed) = (strategies.clone(), args.replications, args.workload_args.seed());
        let ranking = terminal::with_progress("runs", |progress| {
            let contest = Contest { strategies, replications, seed, progress };
            let ranking = compare(&*runner, &contest)?;
            if let Some(page) = &mut page {
                model.iter().for_each(|model| page.heading(&format!("Under {model}")));
                html::add_comparison(page, &ranking, &replay(&platform, &*runner, (&contest, &ranking), detail)?);
            }
            Ok::<_, Error>(ranking)
        });
        ranking.inspect(|ranking| terminal::report(&ranking.warnings))
    };
    if models.is_empty() {
        let ranking = rank(inputs::prepare(&platform, &workload, &options)?, None)?;
        page.iter().try_for_each(|page| args.page.write(page))?;
        return match args.format {
            Format::Text => terminal::print(|out| write!(out, "{ranking}")),
            Format::Json => terminal::print_json(&ranking),
            Format::Csv => terminal::print(|out| report::csv(&[(None, &ranking)], out)),
        };
    }
    let mut rankings = Vec::new();
    for model in models {
        options.model.kind = Some(model);
        // The warnings are the same under every model, so only the first shows them.
        let prepare = if rankings.is_empty() { inputs::prepare } else { runner::prepare };
        rankings.push((model, rank(prepare(&platform, &workload, &options)?, Some(model))?));
    }
    page.iter().try_for_each(|page| args.page.write(page))?;
    match args.format {
        Format::Text => terminal::print(|out| write!(out, "{}", report::across_models(&rankings))),
        Format::Json => {
            let models = rankings.iter().map(|(model, comparison)| UnderModel { model: model.to_string(), comparison });
            terminal::print_json(&AcrossModels { first: &rankings[0].1, models: models.collect() })
        }
        Format::Csv => {
            let rankings: Vec<_> = rankings.iter().map(|(model, ranking)| (Some(*model), ranking)).collect();
            terminal::print(|out| report::csv(&rankings, out))
        }
    }
}
