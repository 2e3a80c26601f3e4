//! Charts as SVG: each is plain data with a `figure` method.
//!
//! ```
//! use gridloom::report::chart::{Axis, LineChart, Point, Series};
//! use gridloom::runner::Measure;
//!
//! let points = vec![Point::exact(1.0, 0.08), Point::exact(8.0, 0.01)];
//! let chart = LineChart {
//!     title: "Makespan against hosts".into(),
//!     x: Axis::new("hosts", Measure::Count),
//!     y: Axis::new("makespan", Measure::Time),
//!     series: vec![Series { name: "dynamic".into(), points }],
//! };
//! assert!(chart.figure().svg.contains("makespan (ms)"));
//! ```

mod axis;
mod bars;
mod frame;
mod legend;
mod lines;

pub(super) use self::axis::Ruler;
pub use self::axis::{Axis, Scale, Unit};
pub use self::bars::{Bar, BarChart};
pub(super) use self::frame::{AXIS_HEIGHT, Frame};
pub(super) use self::legend::{SAMPLE_WIDTH, draw_legend};
pub use self::lines::{LineChart, Point, Series};
