//! Python strategies for workflows. To Python, a host is its position among those that do the work.

use gridloom::random::Random;
use gridloom::strategy::Choice;
use gridloom::strategy::workflow::{Online, Place, Room, Strategy, View, Worker};
use gridloom::workload::workflow::TaskId;
use pyo3::prelude::*;

use super::{Placer, Template, check_lent};
use crate::errors::within;

scoped_tls_hkt::scoped_thread_local!(static VIEW: for<'a> &'a (dyn View + 'a));

pub(super) fn choice(name: &str, template: Template) -> Choice {
    Choice::custom(name, move || Box::new(Online::new(Adapter(Placer::new(&template)))) as Box<dyn Strategy>)
}

struct Adapter(Placer<WorkflowView>);

impl Place for Adapter {
    fn place(&mut self, task: TaskId, view: &dyn View, random: &mut Random) -> Option<Worker> {
        VIEW.set(view, || self.0.place(task.0, random, |host| known_host(view, host)))
    }

    fn is_random(&self) -> bool {
        self.0.template.is_random
    }
}

/// The time of the slowest input from a parent that has a host, if it were alone on the network.
pub fn input_seconds(view: &dyn View, task: TaskId, worker: Worker) -> f64 {
    let (problem, inputs) = (view.problem(), view.problem().workflow().inputs(task));
    let times =
        inputs.iter().filter_map(|edge| Some(problem.transfer_seconds(view.worker(edge.from)?, worker, edge.bytes)));
    times.fold(0.0, f64::max)
}

fn read<T>(read: impl FnOnce(&dyn View) -> PyResult<T>) -> PyResult<T> {
    check_lent(VIEW.is_set()).and_then(|()| VIEW.with(|view| read(view)))
}

fn known_host(view: &dyn View, host: usize) -> PyResult<Worker> {
    let workers = view.problem().workers();
    Ok(workers[within(host, workers.len(), "host")?])
}

fn known_task(view: &dyn View, task: u32) -> PyResult<TaskId> {
    within(task as usize, view.problem().workflow().task_count(), "task").map(|_| TaskId(task))
}

fn hosts_where(view: &dyn View, holds: impl Fn(Worker) -> bool) -> Vec<usize> {
    view.problem().workers().iter().enumerate().filter(|&(_, &worker)| holds(worker)).map(|(host, _)| host).collect()
}

/// A workflow's run as it stands.
#[pyclass(frozen, module = "gridloom._native")]
#[derive(Default)]
pub struct WorkflowView;

#[pymethods]
impl WorkflowView {
    #[getter]
    fn now(&self) -> PyResult<f64> {
        read(|view| Ok(view.now()))
    }

    fn hosts_for(&self, task: u32) -> PyResult<Vec<usize>> {
        read(|view| known_task(view, task).map(|task| hosts_where(view, |worker| view.can_take(task, worker))))
    }

    fn free_hosts_for(&self, task: u32) -> PyResult<Vec<usize>> {
        read(|view| {
            let task = known_task(view, task)?;
            let demand = Room::of(view.problem().workflow().task(task));
            Ok(hosts_where(view, |worker| view.unclaimed(worker).holds(demand) && view.can_take(task, worker)))
        })
    }

    fn seconds(&self, task: u32, host: usize) -> PyResult<f64> {
        read(|view| Ok(view.problem().seconds(known_task(view, task)?, known_host(view, host)?)))
    }

    fn input_seconds(&self, task: u32, host: usize) -> PyResult<f64> {
        read(|view| Ok(input_seconds(view, known_task(view, task)?, known_host(view, host)?)))
    }

    fn pace(&self, host: usize) -> PyResult<f64> {
        read(|view| Ok(view.pace(known_host(view, host)?)))
    }

    fn host_of(&self, task: u32) -> PyResult<Option<usize>> {
        read(|view| {
            let chosen = view.worker(known_task(view, task)?);
            Ok(view.problem().workers().iter().position(|&worker| Some(worker) == chosen))
        })
    }

    fn parents(&self, task: u32) -> PyResult<Vec<(u32, f64)>> {
        read(|view| {
            let inputs = view.problem().workflow().inputs(known_task(view, task)?);
            Ok(inputs.iter().map(|edge| (edge.from.0, edge.bytes)).collect())
        })
    }

    fn children(&self, task: u32) -> PyResult<Vec<(u32, f64)>> {
        read(|view| {
            let outputs = view.problem().workflow().outputs(known_task(view, task)?);
            Ok(outputs.map(|edge| (edge.to.0, edge.bytes)).collect())
        })
    }

    fn task_name(&self, task: u32) -> PyResult<String> {
        read(|view| Ok(view.problem().workflow().name(known_task(view, task)?).to_owned()))
    }

    fn host_name(&self, host: usize) -> PyResult<String> {
        read(|view| Ok(view.problem().name(known_host(view, host)?).to_owned()))
    }
}
