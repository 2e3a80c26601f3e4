//! Strategies written in Python.
//!
//! The library lends a view for one call only, while Python may keep any object. So a view in Python holds nothing: it
//! reads the view that is lent on its thread, and raises an error when there is none.

mod bag;
mod stream;
mod workflow;

use std::sync::Arc;

use gridloom::random::Random;
use gridloom::strategy::Choice;
use pyo3::PyClass;
use pyo3::call::PyCallArgs;
use pyo3::exceptions::{PyRuntimeError, PyTypeError};
use pyo3::prelude::*;
use rand::RngExt;

pub use self::bag::BagView;
pub use self::stream::StreamView;
pub use self::workflow::{WorkflowView, input_seconds};
use crate::errors::exception;
use crate::watch::{ALL_CORES, ONE_THREAD, Watch};

/// A built-in strategy as text, or an instance of a class in `gridloom.strategy`.
pub enum Given {
    Named(String),
    Python(Arc<Py<PyAny>>),
}

impl FromPyObject<'_, '_> for Given {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        Ok(object.extract().map_or_else(|_| Self::Python(Arc::new(object.to_owned().unbind())), Self::Named))
    }
}

impl Given {
    pub fn is_python(&self) -> bool {
        matches!(self, Self::Python(_))
    }

    pub fn choice(&self, watch: &Watch) -> PyResult<Choice> {
        let object = match self {
            Self::Named(text) => return text.parse().map_err(exception),
            Self::Python(object) => object,
        };
        Python::attach(|py| {
            let text = |attribute| object.getattr(py, attribute)?.extract::<String>(py);
            let is_random = object.getattr(py, "randomized")?.is_truthy(py)?;
            let template = Template { object: Arc::clone(object), is_random, watch: watch.clone() };
            match text("_workload")?.as_str() {
                "bag" => bag::choice(&text("name")?, &text("protocol")?, template),
                "stream" => Ok(stream::choice(&text("name")?, template)),
                _ => Ok(workflow::choice(&text("name")?, template)),
            }
        })
    }
}

pub fn choices(given: &[Given], watch: &Watch) -> PyResult<Vec<Choice>> {
    given.iter().map(|given| given.choice(watch)).collect()
}

/// Threads that fight for the GIL at every task are much slower than one.
pub fn threads(given: &[Given]) -> usize {
    if given.iter().any(Given::is_python) { ONE_THREAD } else { ALL_CORES }
}

/// The user's object, of which each run gets a copy.
#[derive(Clone)]
struct Template {
    object: Arc<Py<PyAny>>,
    is_random: bool,
    watch: Watch,
}

/// The strategy of one run, whose view in Python is a `V`.
struct Placer<V> {
    template: Template,
    /// The copy's method `place`, and the view.
    started: Option<(Py<PyAny>, Py<V>)>,
}

impl<V: PyClass + Default + Into<PyClassInitializer<V>>> Placer<V> {
    fn new(template: &Template) -> Self {
        Self { template: template.clone(), started: None }
    }

    /// Calls `place`, and hands a number that it returns to `accept`. `None` also stands for an exception.
    fn place<T, A>(&mut self, task: A, random: &mut Random, accept: impl FnOnce(usize) -> PyResult<T>) -> Option<T>
    where
        for<'py, 'a> (A, &'a Py<V>): PyCallArgs<'py>,
    {
        let Self { template: Template { object, watch, .. }, started } = self;
        watch.attempt(|py| {
            let (place, view) = match started {
                Some(started) => started,
                none => {
                    let place = object.call_method1(py, "_start", (random.random::<u64>(),))?;
                    none.insert((place, Py::new(py, V::default())?))
                }
            };
            let answer = place.bind(py).call1((task, &*view))?;
            let wrong = |_| PyTypeError::new_err(format!("`place` must return a number from the view, not {answer:?}"));
            answer.extract::<Option<usize>>().map_err(wrong)?.map(accept).transpose()
        })?
    }
}

/// Fails unless a view `is_lent`.
fn check_lent(is_lent: bool) -> PyResult<()> {
    if is_lent { Ok(()) } else { Err(PyRuntimeError::new_err("a view can only be read while `place` runs")) }
}
