//! The results of some runs, and the lines of JSON in which they are stored and sent.

use serde::{Deserialize, Deserializer, Serialize};

use crate::diagnostic::Diagnostic;
use crate::runner::{Measure, Outcome};

const MOST_WARNINGS: usize = 10;

/// A figure that runs have.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    pub measure: Measure,
    /// Whether it is 1 where a fact such as `overloaded` holds, and else 0.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub flag: bool,
}

/// One line of a journal. The first names the sweep.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Line {
    Sweep(String),
    /// What the values of later runs are. Layouts are numbered from 0 in order of appearance.
    Layout(Vec<Field>),
    /// A run's number, its layout and its values. NaN, or `null`, stands for none.
    Done(u64, usize, #[serde(deserialize_with = "numbers")] Box<[f64]>),
    /// A run's number, and why it has no result.
    Failed(u64, String),
}

fn numbers<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Box<[f64]>, D::Error> {
    Ok(Vec::<Option<f64>>::deserialize(deserializer)?.into_iter().map(|value| value.unwrap_or(f64::NAN)).collect())
}

impl Line {
    /// The number of the run that it tells of.
    pub fn run(&self) -> Option<u64> {
        match self {
            Self::Done(run, ..) | Self::Failed(run, _) => Some(*run),
            Self::Sweep(_) | Self::Layout(_) => None,
        }
    }
}

/// The results of some runs of one plan, for a [`Folder`](super::Folder) to store.
#[derive(Clone, Debug, Default)]
pub struct Rows {
    pub(super) lines: Vec<Line>,
    /// Where the layouts are among the lines.
    layouts: Vec<usize>,
    /// What the runs warned of. It is not stored.
    pub(super) warnings: Vec<Diagnostic>,
}

impl Rows {
    pub(super) fn new(sweep: &str) -> Self {
        Self { lines: vec![Line::Sweep(sweep.to_owned())], ..Self::default() }
    }

    /// The id of their sweep.
    pub(super) fn sweep(&self) -> Option<&str> {
        if let Some(Line::Sweep(id)) = self.lines.first() { Some(id) } else { None }
    }

    pub(super) fn layout(&self, number: usize) -> &[Field] {
        if let Line::Layout(fields) = &self.lines[self.layouts[number]] { fields } else { &[] }
    }

    pub(super) fn add(&mut self, run: u64, result: Result<Outcome, String>) {
        let outcome = match result {
            Ok(outcome) => outcome,
            Err(reason) => return self.lines.push(Line::Failed(run, reason)),
        };
        let metrics = outcome.metrics.iter().map(|metric| (metric.name, metric.measure, false));
        let fields = metrics.chain(outcome.flags.iter().map(|(name, _)| (*name, Measure::Number, true)));
        let fits = |known: &[Field]| {
            let is_same = |(field, new): (&Field, (&str, _, _))| (&*field.name, field.measure, field.flag) == new;
            known.len() == outcome.metrics.len() + outcome.flags.len() && known.iter().zip(fields.clone()).all(is_same)
        };
        let layout = (0..self.layouts.len()).find(|&number| fits(self.layout(number))).unwrap_or_else(|| {
            self.push(Line::Layout(
                fields.map(|(name, measure, flag)| Field { name: name.into(), measure, flag }).collect(),
            ));
            self.layouts.len() - 1
        });
        let values = outcome.metrics.iter().map(|metric| metric.value.unwrap_or(f64::NAN));
        self.push(Line::Done(
            run,
            layout,
            values.chain(outcome.flags.iter().map(|(_, holds)| f64::from(*holds))).collect(),
        ));
        add_warnings(&mut self.warnings, outcome.warnings);
    }

    fn push(&mut self, line: Line) {
        self.layouts.extend(matches!(line, Line::Layout(_)).then_some(self.lines.len()));
        self.lines.push(line);
    }

    /// Appends the lines from number `first` on.
    pub(super) fn write(&self, first: usize, bytes: &mut Vec<u8>) {
        for line in &self.lines[first..] {
            serde_json::to_writer(&mut *bytes, line).expect("a line is plain data");
            bytes.push(b'\n');
        }
    }

    /// For sending them to another process.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.write(0, &mut bytes);
        bytes
    }

    /// Reads up to the first line that was cut off or damaged. The runs from there on count as not done.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let mut rows = Self::default();
        for line in bytes.split(|byte| *byte == b'\n') {
            match serde_json::from_slice(line) {
                Ok(Line::Done(_, layout, values))
                    if layout >= rows.layouts.len() || rows.layout(layout).len() != values.len() =>
                {
                    break;
                }
                Ok(Line::Sweep(_)) if !rows.lines.is_empty() => break,
                Ok(line) => rows.push(line),
                Err(_) => break,
            }
        }
        rows
    }
}

/// Keeps the first few that differ.
pub fn add_warnings(kept: &mut Vec<Diagnostic>, new: Vec<Diagnostic>) {
    for warning in new {
        if kept.len() < MOST_WARNINGS && !kept.iter().any(|known| known.message == warning.message) {
            kept.push(warning);
        }
    }
}
