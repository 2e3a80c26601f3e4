//! Diagnostics as text, with an excerpt of the file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};

use super::{Diagnostic, Severity};
use crate::source::{Source, Span};
use crate::units::grouped;

/// The diagnostics as a compiler would print them, each followed by an empty line.
pub fn render(diagnostics: &[Diagnostic], colour: bool) -> String {
    let mut wanted: BTreeMap<&Path, (&Source, BTreeSet<u32>)> = BTreeMap::new();
    for place in diagnostics.iter().filter_map(|diagnostic| diagnostic.location.as_ref()) {
        wanted.entry(place.source.path()).or_insert((&place.source, BTreeSet::new())).1.insert(place.span.line);
    }
    // A file that can no longer be read only costs its excerpts.
    let lines: BTreeMap<_, _> =
        wanted.iter().map(|(path, (source, numbers))| (*path, source.lines(numbers).unwrap_or_default())).collect();
    let renderer = if colour { Renderer::styled() } else { Renderer::plain() }.term_width(120);
    let rendered = diagnostics.iter().map(|diagnostic| {
        let line = diagnostic.location.as_ref().and_then(|place| lines[place.source.path()].get(&place.span.line));
        render_one(diagnostic, line.map(String::as_str), &renderer) + "\n\n"
    });
    rendered.collect()
}

fn render_one(diagnostic: &Diagnostic, line: Option<&str>, renderer: &Renderer) -> String {
    let level = if diagnostic.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let mut group = annotate_snippets::Group::with_title(level.primary_title(&diagnostic.message));
    if let Some(place) = &diagnostic.location {
        let (path, number) = (place.source.path().to_string_lossy(), place.span.line as usize);
        group = match line {
            Some(line) => {
                let mark =
                    AnnotationKind::Primary.span(marked_bytes(line, place.span)).label(diagnostic.label.as_deref());
                group.element(Snippet::source(line).path(path).line_start(number).annotation(mark))
            }
            None => group.element(Origin::path(path).line(number).char_column(place.span.column as usize)),
        };
    }
    if let Some(help) = &diagnostic.help {
        group = group.element(Level::HELP.message(help));
    }
    if diagnostic.repeats > 0 {
        group = group.element(Level::NOTE.message(format!("and {} more like this", grouped(diagnostic.repeats))));
    }
    renderer.render(&[group])
}

fn marked_bytes(line: &str, span: Span) -> std::ops::Range<usize> {
    let byte_of = |column: usize| line.char_indices().nth(column).map_or(line.len(), |(at, _)| at);
    let first = span.column.saturating_sub(1) as usize;
    match span.width {
        0 => byte_of(first).max(line.len() - line.trim_start().len())..line.len(),
        width => byte_of(first)..byte_of(first + width as usize),
    }
}
