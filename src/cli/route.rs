//! `gridloom route`.

use std::path::PathBuf;

use super::inputs::{self, ModelArgs};
use super::terminal::{self, Format};
use crate::diagnostic::Diagnostic;
use crate::engine::Network;
use crate::platform::ModelKind;
use crate::units::Dimension;
use crate::{report, study};

/// List the links between two hosts, with the time of one transfer and what limits it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gridloom route platforms/two-sites.xml master node-5 --bytes 10MB")]
pub struct Args {
    /// SimGrid's platform XML, of any version
    platform: PathBuf,
    /// The host that sends
    from: String,
    /// The host that receives
    to: String,
    /// Time a transfer of this size, such as 1e6 or 125MB
    #[arg(long, value_name = "SIZE", allow_hyphen_values = true)]
    bytes: Option<String>,
    /// How to print the route
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    model: ModelArgs,
}

pub fn execute(args: Args) -> anyhow::Result<()> {
    let bytes = args.bytes.as_deref().map(|text| Dimension::Size.parse(text)).transpose();
    let bytes = bytes.map_err(|error| Diagnostic::from(error).within("`--bytes`"))?;
    let (options, platform) = (args.model.options()?, inputs::load_platform(&args.platform)?);
    let host = |name: &str| platform.find_host(name).ok_or_else(|| platform.unknown_host(name));
    let (from, to) = (host(&args.from)?, host(&args.to)?);
    let model = platform.options().overridden_by(&options).resolve(ModelKind::default());
    let passage = study::route::passage(&mut Network::new(platform, model), from, to, bytes)?;
    match args.format {
        Format::Text => terminal::print(|out| write!(out, "{passage}")),
        Format::Json => terminal::print_json(&passage),
        Format::Csv => terminal::print(|out| report::route::csv(&passage, out)),
    }
}
