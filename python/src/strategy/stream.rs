//! Python strategies for job streams.

use gridloom::Diagnostic;
use gridloom::strategy::Choice;
use gridloom::strategy::stream::{self, DOWN, Decision, Decisions, Event, Strategy, View};
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::types::PyRange;

use super::{Placer, Template, check_lent};

scoped_tls_hkt::scoped_thread_local!(static VIEW: for<'a> &'a View<'a>);

pub(super) fn choice(name: &str, template: Template) -> Choice {
    stream::custom(name, move || Adapter(Placer::new(&template)))
}

struct Adapter(Placer<StreamView>);

impl Strategy for Adapter {
    fn on(&mut self, event: Event, view: &View, decisions: &mut Decisions) {
        let Event::Ready(task) = event else { return };
        let flops = view.task(task).flops;
        match VIEW.set(view, || self.0.place(flops, decisions.random(), |server| known(view, server))) {
            Some(server) => decisions.assign(task, server),
            None => decisions.push(Decision::Fail(
                Diagnostic::error("`place` chose no server").help("return one of `view.servers` for every task"),
            )),
        }
    }
}

fn read<T>(read: impl FnOnce(&View) -> PyResult<T>) -> PyResult<T> {
    check_lent(VIEW.is_set()).and_then(|()| VIEW.with(|view| read(view)))
}

fn known(view: &View, server: usize) -> PyResult<usize> {
    let unknown = || PyIndexError::new_err(format!("{server} is not in `view.servers`, {:?}", view.servers()));
    view.servers().contains(&server).then_some(server).ok_or_else(unknown)
}

/// What a dispatcher knows.
#[pyclass(frozen, module = "gridloom._native")]
#[derive(Default)]
pub struct StreamView;

#[pymethods]
impl StreamView {
    #[getter]
    fn now(&self) -> PyResult<f64> {
        read(|view| Ok(view.now()))
    }

    #[getter]
    fn servers<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyRange>> {
        read(|view| PyRange::new(py, view.servers().start as isize, view.servers().end as isize))
    }

    fn is_up(&self, server: usize) -> PyResult<bool> {
        Ok(self.length(server)? != DOWN)
    }

    fn length(&self, server: usize) -> PyResult<u32> {
        read(|view| Ok(view.length(known(view, server)?)))
    }

    fn speed(&self, server: usize) -> PyResult<f64> {
        read(|view| Ok(view.speed(known(view, server)?)))
    }

    fn free_at(&self, server: usize) -> PyResult<f64> {
        read(|view| Ok(view.free_at(known(view, server)?)))
    }
}
