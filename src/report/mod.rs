//! Results as people and programs read them.

pub mod chart;
pub mod comparison;
pub mod gantt;
mod grid;
pub mod html;
pub mod outcome;
mod page;
mod svg;
pub mod sweep;

pub use self::grid::{Grid, write_csv};
pub use self::page::Page;
pub use self::svg::Figure;
