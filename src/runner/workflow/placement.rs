//! A schedule made elsewhere, as a plan.

use crate::diagnostic::{Diagnostic, Error};
use crate::platform::Platform;
use crate::source::Span;
use crate::strategy::workflow::{Plan, Problem, Worker};
use crate::workload::workflow::{Placement, TaskId};

/// Tables that we write guard a name like `=a` from spreadsheets with an apostrophe.
fn look_up<T>(name: &str, find: impl Fn(&str) -> Option<T>) -> Option<T> {
    find(name).or_else(|| find(name.strip_prefix('\'')?))
}

fn task(problem: &Problem, name: &str) -> Result<TaskId, Diagnostic> {
    let workflow = problem.workflow();
    look_up(name, |name| workflow.find(name)).ok_or_else(|| {
        let error = Diagnostic::error(format!("the workflow has no task `{name}`")).help("remove this row");
        error.suggest(name, workflow.ids().map(|task| workflow.name(task)))
    })
}

fn worker(platform: &Platform, problem: &Problem, name: &str) -> Result<Worker, Diagnostic> {
    let host = look_up(name, |name| platform.find_host(name)).ok_or_else(|| platform.unknown_host(name))?;
    problem.worker_of(host).filter(|&worker| problem.machine(worker).works).ok_or_else(|| {
        Diagnostic::error(format!("`{name}` is not among the hosts that do the work"))
            .help("check `--hosts`, and its speed")
    })
}

pub(super) fn plan(platform: &Platform, problem: &Problem, placement: &Placement) -> Result<Plan, Error> {
    // Each hint is a pass over all names.
    const MOST_ERRORS: usize = 10;
    let locate = |error: Diagnostic, line| error.at(&placement.source, Span::line(line));
    let (mut rows, mut errors) = (Vec::new(), Vec::new());
    for (name, host, line) in &placement.rows {
        match task(problem, name).and_then(|task| Ok((task, worker(platform, problem, host)?))) {
            Ok(row) => rows.push(row),
            Err(_) if errors.len() == MOST_ERRORS => break,
            Err(error) => errors.push(locate(error, *line)),
        }
    }
    if !errors.is_empty() {
        return Err(Error::Input(errors));
    }
    Ok(Plan::checked(problem, &rows)
        .map_err(|(row, error)| locate(error, row.map_or(1, |row| placement.rows[row].2)))?)
}
