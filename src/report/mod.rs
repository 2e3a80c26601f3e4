//! Results as people and programs read them.

pub mod comparison;
mod grid;
pub mod outcome;

pub use self::grid::{Grid, write_csv};
