//! `gridloom strategies`.

use std::io::{self, Write};

use super::terminal::{self, Format};
use crate::report::write_csv;
use crate::runner::Cell;
use crate::spec::Parameter;
use crate::strategy::{Listing, listings};

/// List each strategy with its parameters, its kind of workload and its source
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gridloom strategies --format json")]
pub struct Args {
    /// How to print the list
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(serde::Serialize)]
struct Row {
    workload: &'static str,
    #[serde(flatten)]
    listing: Listing,
}

pub fn execute(args: Args) -> anyhow::Result<()> {
    let rows: Vec<Row> = listings().into_iter().map(|(workload, listing)| Row { workload, listing }).collect();
    match args.format {
        Format::Text => terminal::print(|out| text(&rows, out)),
        Format::Json => terminal::print_json(&serde_json::json!({ "strategies": rows })),
        Format::Csv => {
            let cells = rows.iter().map(|Row { workload, listing }| {
                let parameters = listing.parameters.iter().map(assignment).collect::<Vec<_>>().join(", ");
                [listing.name, workload, &parameters, listing.summary, listing.source]
                    .map(|text| Cell::Text(text.into()))
            });
            terminal::print(|out| write_csv(out, ["name", "workload", "parameters", "summary", "source"], cells))
        }
    }
}

fn assignment(parameter: &Parameter) -> String {
    format!("{}={}", parameter.name, parameter.default.unwrap_or("..."))
}

fn text(rows: &[Row], out: &mut dyn Write) -> io::Result<()> {
    for (at, group) in rows.chunk_by(|a, b| a.workload == b.workload).enumerate() {
        writeln!(out, "{}For a {}:", if at > 0 { "\n" } else { "" }, group[0].workload)?;
        for Row { listing, .. } in group {
            let aliases = if listing.aliases.is_empty() {
                String::new()
            } else {
                format!(" (also {})", listing.aliases.join(", "))
            };
            writeln!(out, "\n  {}{aliases}\n      {}", listing.name, listing.summary)?;
            for parameter in listing.parameters {
                writeln!(out, "      {}: {}", assignment(parameter), parameter.meaning)?;
            }
            writeln!(out, "      Source: {}", listing.source)?;
        }
    }
    Ok(())
}
