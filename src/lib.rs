//! A simulator of distributed platforms that reads SimGrid's files and gives SimGrid's answers.

pub mod diagnostic;
pub mod format;
pub mod platform;
pub mod random;
pub mod source;
pub mod spec;
pub mod strategy;
pub mod units;
pub mod workload;

pub use diagnostic::{Diagnostic, Error};
pub use random::Seed;
pub use units::{Bytes, Flops, Seconds};
