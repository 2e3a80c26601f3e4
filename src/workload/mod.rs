//! What is to be run: deployments, bags of tasks, workflows and job streams.

pub mod bag;
pub mod deployment;
pub mod mpi;
pub mod stream;
pub mod workflow;

use std::sync::Arc;

use crate::diagnostic::Diagnostic;

/// A workload as it was loaded. It names hosts, but belongs to no platform.
#[derive(Clone, Debug)]
pub struct Workload {
    /// What is to be done.
    pub work: Work,
    /// What its reader assumed or doubts.
    pub warnings: Vec<Diagnostic>,
}

/// The kinds of workload.
#[derive(Clone, Debug)]
pub enum Work {
    /// Functions on hosts.
    Deployment(Arc<deployment::Deployment>),
    /// The calls of an MPI program.
    Mpi(Arc<mpi::Trace>),
    /// Independent tasks.
    Tasks(Arc<bag::Tasks>),
    /// Tasks that depend on each other.
    Workflow(Arc<workflow::Workflow>),
    /// Jobs that keep arriving.
    Stream(Arc<stream::Stream>),
}

impl From<Work> for Workload {
    fn from(work: Work) -> Self {
        Self { work, warnings: Vec::new() }
    }
}
