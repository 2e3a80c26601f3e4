//! Records of a result, stored by column, from which text, JSON and CSV are all made.

use std::fmt;
use std::sync::Arc;

use serde::ser::{Serialize, Serializer};

use super::Measure;
use crate::platform::{HostId, Platform};

/// Named columns of equal length.
#[derive(Clone, Debug)]
pub struct Table {
    /// Its key in JSON, a plural.
    pub name: &'static str,
    /// The number of records.
    pub rows: usize,
    /// The columns.
    pub columns: Vec<Column>,
    /// Whether it is meant for people, who are shown as many rows as fit a screen.
    pub summary: bool,
    /// Whether it only adds detail to the metrics, which CSV then gives in its place.
    pub aside: bool,
}

/// One field of every record.
#[derive(Clone, Debug)]
pub struct Column {
    /// Its key in JSON and CSV.
    pub name: &'static str,
    /// Its content.
    pub values: Values,
}

/// The content of a column.
#[derive(Clone)]
pub enum Values {
    /// Numbers; NaN stands for none.
    Numbers(Vec<f64>, Measure),
    /// Text by row, made on demand, since a million names are rarely all wanted.
    Text(Arc<dyn Fn(usize) -> String + Send + Sync>),
}

/// One field of one record.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    /// A finite number.
    Number(f64, Measure),
    /// Text, which may come from a user's file.
    Text(String),
    /// Nothing.
    Empty,
}

impl Table {
    /// One without columns yet.
    pub fn new(name: &'static str, rows: usize) -> Self {
        Self { name, rows, columns: Vec::new(), summary: false, aside: false }
    }

    /// Marks it as meant for people.
    #[must_use]
    pub fn summary(self) -> Self {
        Self { summary: true, ..self }
    }

    /// Marks it as detail to the metrics.
    #[must_use]
    pub fn aside(self) -> Self {
        Self { aside: true, ..self }
    }

    /// Adds a column of numbers.
    #[must_use]
    pub fn numbers(mut self, name: &'static str, measure: Measure, values: impl IntoIterator<Item = f64>) -> Self {
        let values: Vec<f64> = values.into_iter().collect();
        assert_eq!(values.len(), self.rows, "the column `{name}` needs a value for each row");
        self.columns.push(Column { name, values: Values::Numbers(values, measure) });
        self
    }

    /// Adds a column of text.
    #[must_use]
    pub fn text(mut self, name: &'static str, of_row: impl Fn(usize) -> String + Send + Sync + 'static) -> Self {
        self.columns.push(Column { name, values: Values::Text(Arc::new(of_row)) });
        self
    }

    /// Adds a column with the names of hosts.
    #[must_use]
    pub fn hosts(self, name: &'static str, platform: &Arc<Platform>, hosts: impl IntoIterator<Item = HostId>) -> Self {
        let (platform, hosts) = (Arc::clone(platform), hosts.into_iter().collect::<Vec<_>>());
        self.text(name, move |row| platform.host_name(hosts[row]).into_owned())
    }

    /// The column of this name.
    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }
}

impl Column {
    /// The field of one record.
    pub fn cell(&self, row: usize) -> Cell {
        match &self.values {
            Values::Numbers(values, measure) => Cell::number(Some(values[row]), *measure),
            Values::Text(of_row) => Cell::Text(of_row(row)),
        }
    }

    /// Its numbers; none if it holds text.
    pub fn numbers(&self) -> &[f64] {
        match &self.values {
            Values::Numbers(values, _) => values,
            Values::Text(_) => &[],
        }
    }
}

impl Cell {
    /// A number, or nothing where there is no finite one.
    pub fn number(value: Option<f64>, measure: Measure) -> Self {
        value.filter(|value| value.is_finite()).map_or(Self::Empty, |value| Self::Number(value, measure))
    }
}

impl fmt::Debug for Values {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Numbers(values, _) => values.fmt(f),
            Self::Text(_) => f.write_str("text"),
        }
    }
}

impl Serialize for Cell {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Number(value, Measure::Count) if *value == (*value as u64) as f64 => {
                serializer.serialize_u64(*value as u64)
            }
            Self::Number(value, _) => serializer.serialize_f64(*value),
            Self::Text(text) => serializer.serialize_str(text),
            Self::Empty => serializer.serialize_none(),
        }
    }
}

/// A list with an object for each record.
impl Serialize for Table {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        struct Record<'a>(&'a Table, usize);
        impl Serialize for Record<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_map(self.0.columns.iter().map(|column| (column.name, column.cell(self.1))))
            }
        }
        serializer.collect_seq((0..self.rows).map(|row| Record(self, row)))
    }
}
