//! The library's errors and warnings as those of `gridloom.errors`.

use gridloom::diagnostic::render;
use gridloom::{Diagnostic, Error};
use pyo3::exceptions::{PyIndexError, PyKeyboardInterrupt};
use pyo3::prelude::*;

use crate::results::json;

const MODULE: &str = "gridloom.errors";

pub fn exception(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    let (maker, details) = match &error {
        Error::Input(diagnostics) => ("_input_error", json(diagnostics)),
        Error::Stuck(stuck) => ("_stuck_error", json(stuck)),
        Error::Interrupted => return PyKeyboardInterrupt::new_err(()),
    };
    Python::attach(|py| py.import(MODULE)?.call_method1(maker, (error.to_string(), details)).map(PyErr::from_value))
        .unwrap_or_else(|failure| failure)
}

pub fn warn(py: Python<'_>, warnings: &[Diagnostic]) -> PyResult<()> {
    warnings.chunks(1).try_for_each(|one| py.import(MODULE)?.call_method1("_warn", (render(one, false),)).map(drop))
}

/// Checks the number of one of `count` things, such as a "host".
pub fn within(number: usize, count: usize, thing: &str) -> PyResult<usize> {
    if number < count {
        return Ok(number);
    }
    Err(PyIndexError::new_err(format!("there is no {thing} {number}: there are {count}, numbered from 0")))
}
