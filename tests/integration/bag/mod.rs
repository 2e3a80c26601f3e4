//! Bags of tasks.

mod tables;
