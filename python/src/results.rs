//! Results on their way to Python.

use gridloom::report::Page;
use gridloom::runner::{self, Measure, Table, Values};
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

pub fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("results are plain data")
}

/// A page's HTML, and the title and SVG of each of its figures.
pub type Report = (String, Vec<(String, String)>);

pub fn report(page: &Page) -> Report {
    (page.to_string(), page.figures().map(|figure| (figure.title.clone(), figure.svg.clone())).collect())
}

/// The result of a run. Its tables become Python objects only when they are asked for.
#[pyclass(frozen, module = "gridloom._native")]
pub struct Outcome(pub runner::Outcome);

#[pymethods]
impl Outcome {
    /// All but the tables, as JSON.
    fn fields(&self) -> String {
        let runner::Outcome { strategy, notes, metrics, flags, explanation, .. } = &self.0;
        json(&runner::Outcome {
            strategy: strategy.clone(),
            notes: notes.clone(),
            metrics: metrics.clone(),
            flags: flags.clone(),
            explanation: explanation.clone(),
            ..Default::default()
        })
    }

    fn text(&self) -> String {
        self.0.to_string()
    }

    fn table_names(&self) -> Vec<&'static str> {
        self.0.tables.iter().map(|table| table.name).collect()
    }

    /// The one that CSV gives, unless that is the metrics.
    fn main_table(&self) -> Option<&'static str> {
        self.0.tables.iter().find(|table| !table.aside).map(|table| table.name)
    }

    /// A list for each column.
    fn table<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyDict>> {
        let Table { rows, columns, .. } = self.0.table(name).ok_or_else(|| PyKeyError::new_err(name.to_owned()))?;
        let lists = PyDict::new(py);
        for column in columns {
            match &column.values {
                Values::Text(of_row) => lists.set_item(column.name, (0..*rows).map(&**of_row).collect::<Vec<_>>()),
                Values::Numbers(values, Measure::Count) if values.iter().all(|value| value.fract() == 0.0) => {
                    lists.set_item(column.name, values.iter().map(|&value| value as i64).collect::<Vec<_>>())
                }
                Values::Numbers(values, _) => {
                    let values = values.iter().map(|&value| value.is_finite().then_some(value));
                    lists.set_item(column.name, values.collect::<Vec<_>>())
                }
            }?;
        }
        Ok(lists)
    }
}
