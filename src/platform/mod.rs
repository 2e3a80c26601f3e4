//! Hosts, links, routes and the options of the timing model.

mod model;
mod profile;

pub use self::model::{Factors, Model, ModelKind, ModelOptions, Overhead};
pub use self::profile::{Law, Profile};
