//! Workflows: files, generators, strategies, failures.

mod adaptive;
mod commands;
mod failures;
mod formats;
mod generators;
mod planners;
mod properties;
mod search;
mod validator;

use std::sync::Arc;

use gridloom::format::workflow::{ReadOptions, read};
use gridloom::platform::{ModelKind, ModelOptions, Platform};
use gridloom::runner::workflow::WorkflowRunner;
use gridloom::runner::{Options, Outcome, Run, Runner};
use gridloom::source::Source;
use gridloom::strategy::workflow::{Schedule, build};
use gridloom::workload::workflow::Workflow;
use gridloom::{Error, Seed};

use crate::support::zone;

/// A workflow on a platform, under the model without corrections.
struct Case {
    platform: Arc<Platform>,
    workflow: Arc<Workflow>,
    options: Options,
}

fn parse(text: &str) -> Workflow {
    read(&Source::from_memory("workflow", text), &ReadOptions::default()).unwrap().0
}

/// Hosts with these attributes and contents, named `a`, `b` and so on, each pair joined by the one link `net`.
fn bus(hosts: &[&str], link: &str, more: &str) -> String {
    let name = |index: usize| char::from(b'a' + index as u8);
    let host = |(index, host): (usize, &&str)| {
        let (attributes, content) = host.split_once('>').unwrap_or((host, ""));
        format!(r#"<host id="{}" {attributes}>{content}</host>"#, name(index))
    };
    let pairs = (0..hosts.len()).flat_map(|to| (0..to).map(move |from| (name(from), name(to))));
    let routes = pairs.map(|(from, to)| format!(r#"<route src="{from}" dst="{to}"><link_ctn id="net"/></route>"#));
    let hosts: String = hosts.iter().enumerate().map(host).collect();
    zone(&format!(r#"{hosts}<link id="net" {link}/>{more}{}"#, routes.collect::<String>()))
}

/// A profile of the kind `SPEED`, `HOST_AVAIL` or `LINK_AVAIL`. Semicolons end its lines.
fn profile(kind: &str, element: &str, values: &str, period: f64) -> String {
    let (id, values) = (format!("{kind}-{element}"), values.replace(';', "\n"));
    format!(
        r#"<trace id="{id}" periodicity="{period}">{values}
        </trace><trace_connect kind="{kind}" trace="{id}" element="{element}"/>"#
    )
}

impl Case {
    fn new(platform: &str, workflow: Workflow) -> Self {
        let platform = Platform::read(&Source::from_memory("platform.xml", platform)).unwrap();
        Self::on(Arc::new(platform), workflow)
    }

    fn on(platform: Arc<Platform>, workflow: Workflow) -> Self {
        let mut model = ModelOptions::default();
        model.kind = Some(ModelKind::Raw);
        Self { platform, workflow: Arc::new(workflow), options: Options { model, ..Options::default() } }
    }

    fn runner(&self) -> Result<WorkflowRunner, Error> {
        WorkflowRunner::new(&self.platform, &self.workflow, &self.options)
    }

    fn try_run(&self, strategy: &str) -> Result<Outcome, Error> {
        self.runner()?.run(&Run { strategy: Some(strategy.parse()?), explain: true, ..Run::default() })
    }

    #[track_caller]
    fn run(&self, strategy: &str) -> Outcome {
        self.try_run(strategy).unwrap()
    }

    /// The schedule, once the validator has passed it.
    #[track_caller]
    fn schedule(&self, strategy: &str) -> Schedule {
        let runner = self.runner().unwrap();
        let schedule = runner.schedule(build(&strategy.parse().unwrap()).unwrap().as_mut(), Seed(0));
        let schedule = schedule.unwrap_or_else(|error| panic!("{strategy}: {error}"));
        validator::validate(self, runner.problem(), &schedule).unwrap_or_else(|fault| panic!("{strategy}: {fault}"));
        schedule
    }

    #[track_caller]
    fn makespan(&self, strategy: &str) -> f64 {
        self.schedule(strategy).makespan
    }
}
