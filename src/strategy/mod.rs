//! Scheduling policies: a trait per kind of workload, a file per policy, and one registry.

mod choice;
mod registry;
pub mod workflow;

pub use self::choice::Choice;
pub use self::registry::{Entry, Listing, build};
