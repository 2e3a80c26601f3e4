//! The combinations of an experiment's parameters and replications, which fill its placeholders.

use std::borrow::Cow;
use std::ops::BitOr;

use crate::format::experiment::{Design, Parameter, placeholder};
use crate::random::Seed;
use crate::units::Dimension;

/// A value for each parameter, in one replication.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Point {
    /// The number of the combination. The last parameter changes fastest.
    pub values: u32,
    /// From 0.
    pub replication: u32,
}

/// What something depends on: a bit for each parameter, and one for the replication.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Uses(u32);

impl Uses {
    pub const REPLICATION: Self = Self(1 << 31);

    pub fn parameter(index: usize) -> Self {
        Self(1 << index)
    }

    pub fn includes(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub fn of_all(parts: impl IntoIterator<Item = Self>) -> Self {
        parts.into_iter().fold(Self::default(), Self::bitor)
    }
}

impl BitOr for Uses {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

#[derive(Clone, Debug)]
pub struct Space {
    parameters: Vec<Parameter>,
    quantities: Vec<Option<(Dimension, Vec<f64>)>>,
    /// For each parameter, the combinations that pass before its value changes.
    strides: Vec<u32>,
    pub combinations: u32,
    pub replications: u32,
    /// By replication. Deriving one takes a good part of a tiny run's time.
    seeds: Vec<Seed>,
}

impl Space {
    /// The design must be within the limit on runs.
    pub fn new(design: &Design) -> Self {
        let (mut strides, mut combinations) = (vec![0; design.parameters.len()], 1);
        for (stride, parameter) in strides.iter_mut().zip(&design.parameters).rev() {
            *stride = combinations;
            combinations *= parameter.values.len() as u32;
        }
        Self {
            parameters: design.parameters.clone(),
            quantities: design.parameters.iter().map(Parameter::quantities).collect(),
            strides,
            combinations,
            replications: design.replications,
            seeds: (0..design.replications).map(|index| design.seed.replication(index)).collect(),
        }
    }

    /// Which of its values a parameter has.
    pub fn index(&self, parameter: usize, point: Point) -> usize {
        (point.values / self.strides[parameter]) as usize % self.parameters[parameter].values.len()
    }

    /// The point with one parameter as it is at `other`.
    pub fn borrowing(&self, point: Point, parameter: usize, other: Point) -> Point {
        let part = |point| self.index(parameter, point) as u32 * self.strides[parameter];
        Point { values: point.values - part(point) + part(other), ..point }
    }

    /// Every parameter at its first value, and at its last.
    pub fn corners(&self) -> [Point; 2] {
        [0, self.combinations - 1].map(|values| Point { values, replication: 0 })
    }

    pub fn value(&self, parameter: usize, point: Point) -> &str {
        &self.parameters[parameter].values[self.index(parameter, point)]
    }

    /// A parameter's value in its base unit, unless its values are words.
    pub fn quantity(&self, parameter: usize, point: Point) -> Option<(Dimension, f64)> {
        let (dimension, numbers) = self.quantities[parameter].as_ref()?;
        Some((*dimension, numbers[self.index(parameter, point)]))
    }

    pub fn seed(&self, point: Point) -> Seed {
        self.seeds[point.replication as usize]
    }

    /// What a placeholder of this name depends on, if there is one.
    pub fn lookup(&self, name: &str) -> Option<Uses> {
        let built_in = placeholder::BUILT_IN.contains(&name).then_some(Uses::REPLICATION);
        built_in.or_else(|| self.position(name).map(Uses::parameter))
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.parameters.iter().position(|parameter| parameter.name.text == name)
    }

    pub fn uses(&self, text: impl AsRef<[u8]>) -> Uses {
        Uses::of_all(placeholder::find(text.as_ref()).filter_map(|(_, name)| self.lookup(name)))
    }

    pub fn fill_bytes(&self, text: &[u8], point: Point) -> Vec<u8> {
        placeholder::fill(text, |name| match name {
            "replication" => Some(Cow::from((point.replication + 1).to_string())),
            "seed" => Some(self.seed(point).0.to_string().into()),
            _ => Some(self.value(self.position(name)?, point).into()),
        })
    }

    pub fn fill(&self, text: &str, point: Point) -> String {
        String::from_utf8(self.fill_bytes(text.as_bytes(), point)).expect("text was put in place of ASCII")
    }

    /// The point with all that is not used at its first value, which is equal wherever the used values are.
    pub fn reduced(&self, point: Point, uses: Uses) -> Point {
        Point {
            values: self.used(uses).map(|at| self.index(at, point) as u32 * self.strides[at]).sum(),
            replication: if uses.includes(Uses::REPLICATION) { point.replication } else { 0 },
        }
    }

    fn used(&self, uses: Uses) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.parameters.len()).filter(move |&at| uses.includes(Uses::parameter(at)))
    }

    /// The points that differ in what is used. If there are more than `most`, that many from the first to the last.
    pub fn variants(&self, uses: Uses, most: usize) -> Vec<Point> {
        let size = |at: usize| self.parameters[at].values.len() as u64;
        let replications = if uses.includes(Uses::REPLICATION) { self.replications.into() } else { 1 };
        let count = self.used(uses).map(size).product::<u64>() * replications;
        let taken = count.min(most as u64);
        let variant = |number: u64| {
            let (mut rest, mut values) = (number / replications, 0);
            for at in self.used(uses).rev() {
                values += (rest % size(at)) as u32 * self.strides[at];
                rest /= size(at);
            }
            Point { values, replication: (number % replications) as u32 }
        };
        (0..taken).map(|step| variant(step * (count - 1) / (taken - 1).max(1))).collect()
    }

    /// The used values, as in `hosts = 4, bytes = 1MB`.
    pub fn describe(&self, point: Point, uses: Uses) -> String {
        let values = self.used(uses).map(|at| format!("{} = {}", self.parameters[at].name.text, self.value(at, point)));
        let replication = uses.includes(Uses::REPLICATION).then(|| format!("replication = {}", point.replication + 1));
        values.chain(replication).collect::<Vec<_>>().join(", ")
    }
}
