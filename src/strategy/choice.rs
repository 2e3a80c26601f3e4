//! The strategy that a run is to use.

use std::any::Any;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use crate::diagnostic::Diagnostic;
use crate::spec::{Call, Spec};

type Maker<T> = Box<dyn Fn() -> T + Send + Sync>;

/// A strategy for any kind of workload: a built-in one by its name and arguments, or one of the caller's own.
#[derive(Clone)]
pub struct Choice(Origin);

#[derive(Clone)]
enum Origin {
    Named(Spec),
    /// A name, and a `Maker`.
    Custom(String, Arc<dyn Any + Send + Sync>),
}

impl Choice {
    /// A built-in one with its defaults.
    pub fn named(name: &str) -> Self {
        Spec::from(Call::new(name, [])).into()
    }

    /// One of the caller's own. `make` gives a fresh one for each run, as the type that its kind of workload takes.
    pub fn custom<T: 'static>(name: impl Into<String>, make: impl Fn() -> T + Send + Sync + 'static) -> Self {
        Self(Origin::Custom(name.into(), Arc::new(Box::new(make) as Maker<T>)))
    }

    /// Makes it for one run. `build` makes the built-in ones of the kind of workload at hand.
    pub fn make<T: 'static>(&self, build: impl FnOnce(&Spec) -> Result<T, Diagnostic>) -> Result<T, Diagnostic> {
        match &self.0 {
            Origin::Named(spec) => build(spec),
            Origin::Custom(name, maker) => maker
                .downcast_ref::<Maker<T>>()
                .map(|make| make())
                .ok_or_else(|| Diagnostic::error(format!("the strategy `{name}` is for another kind of workload"))),
        }
    }
}

impl From<Spec> for Choice {
    fn from(spec: Spec) -> Self {
        Self(Origin::Named(spec))
    }
}

impl FromStr for Choice {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        text.parse::<Spec>().map(Self::from)
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Origin::Named(spec) => spec.fmt(f),
            Origin::Custom(name, _) => f.write_str(name),
        }
    }
}

impl fmt::Debug for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Choice({self})")
    }
}
