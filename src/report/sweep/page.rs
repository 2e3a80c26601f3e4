//! A sweep's report.

use indexmap::IndexMap;

use super::plots::Plots;
use super::tables::Overview;
use crate::report::Page;
use crate::runner::{Cell, Measure};
use crate::study::sweep::{Factor, Place, Results};
use crate::units::{counted, grouped};

pub fn page(results: &Results, plots: &Plots) -> Page {
    let presentation = &results.experiment.presentation;
    let mut page = Page::new(&presentation.title);
    presentation.description.iter().for_each(|description| page.paragraph(description.trim()));
    let counts = [("runs", results.runs()), ("replications", results.replications()), ("failed", results.failed())];
    page.headlines(counts.into_iter().filter(|(_, count)| *count > 0).map(|(name, count)| (name, grouped(count))));
    plots.drawn.iter().for_each(|plot| page.figure(plot.figure.clone(), &plot.caption));
    if plots.left_out > 0 {
        page.paragraph(&format!(
            "This page leaves out {}. summary.csv has all values.",
            counted(plots.left_out, "more plot")
        ));
    }
    add_failures(&mut page, results);
    page.heading("Summary");
    let overview = Overview::new(results, plots.metrics.iter().copied().collect());
    page.table(overview.titles(), overview.rows());
    add_setup(&mut page, results);
    page
}

fn add_failures(page: &mut Page, results: &Results) {
    let mut reasons = IndexMap::<&str, u64>::new();
    (0..results.runs())
        .filter_map(|run| results.reason(run))
        .for_each(|reason| *reasons.entry(reason).or_default() += 1);
    if !reasons.is_empty() {
        page.heading("Failed runs");
        let row =
            |(reason, count): (&str, u64)| [Cell::Number(count as f64, Measure::Count), Cell::Text(reason.into())];
        page.table(["runs", "reason"], reasons.into_iter().map(row));
    }
}

fn add_setup(page: &mut Page, results: &Results) {
    page.heading("Setup");
    let (design, varying) = (&results.experiment.design, results.varying_factors());
    let constant = results.factors.iter().filter(|factor| !varying.contains(factor));
    let constant = constant
        .map(|&factor: &Factor| [results.name(factor), results.label(Place::default(), factor)].map(String::from));
    let options = design.options.iter().map(|option| {
        let item = option.item.as_ref().map(|item| format!(" {item}")).unwrap_or_default();
        [format!("{}{item}", option.key.text), option.value.text.clone()]
    });
    let origin = [
        ["seed".into(), design.seed.0.to_string()],
        ["run by".into(), format!("gridloom {}", results.manifest.gridloom)],
    ];
    let rows = constant.filter(|[_, value]| !value.is_empty()).chain(options).chain(origin);
    page.table(["setting", "value"], rows.map(|row| row.map(Cell::Text)));
    if !results.manifest.inputs.is_empty() {
        let files = results.manifest.inputs.iter().map(|(name, file)| {
            [Cell::Text(name.clone()), Cell::Number(file.bytes as f64, Measure::Size), Cell::Text(file.sha256.clone())]
        });
        page.table(["input", "size", "SHA-256"], files);
    }
}
