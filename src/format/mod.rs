//! Readers and writers of files.

mod platform;
pub(crate) mod table;
pub mod task_table;
pub mod workflow;
pub mod xml;
