//! What is to be run: deployments, bags of tasks, workflows and job streams.

pub mod bag;
pub mod workflow;
