//! Scheduling policies: a trait per kind of workload, a file per policy, and one registry.

mod registry;

pub use self::registry::{Entry, Listing, build};
