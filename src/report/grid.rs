//! Rows of cells, aligned for a terminal or separated for a spreadsheet.

use std::fmt;
use std::io::{self, Write};

use crate::runner::Cell;

/// A wider table breaks its titles over two lines.
const SCREEN_WIDTH: usize = 120;
/// A title up to this length stays whole even then.
const SHORT_TITLE: usize = 6;

/// A table for a terminal: text to the left, numbers to the right, two spaces between columns.
#[derive(Clone, Debug, Default)]
pub struct Grid {
    header: Vec<String>,
    /// Each cell's text, and whether it is a number.
    rows: Vec<Vec<(String, bool)>>,
}

impl Grid {
    /// A table with these titles, in which `_` becomes a space. Without any it has no header.
    pub fn new<S: AsRef<str>>(titles: impl IntoIterator<Item = S>) -> Self {
        Self { header: titles.into_iter().map(|title| title.as_ref().replace('_', " ")).collect(), rows: Vec::new() }
    }

    /// Adds a row.
    pub fn push(&mut self, cells: impl IntoIterator<Item = Cell>) {
        self.rows.push(cells.into_iter().map(shown).collect());
    }
}

fn shown(cell: Cell) -> (String, bool) {
    match cell {
        Cell::Number(value, measure) => (measure.show(value), true),
        // A name from a file must not steer the terminal.
        Cell::Text(text) => (text.replace(char::is_control, "\u{fffd}"), false),
        Cell::Empty => ("-".into(), false),
    }
}

impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plain = self.aligned(&[self.header.iter().map(String::as_str).collect()]);
        if plain.lines().next().is_none_or(|header| self.header.is_empty() || header.chars().count() <= SCREEN_WIDTH) {
            return f.write_str(&plain);
        }
        let (upper, lower) = self
            .header
            .iter()
            .map(|title| title.rsplit_once(' ').filter(|_| title.len() > SHORT_TITLE).unwrap_or(("", title)))
            .unzip();
        f.write_str(&self.aligned(&[upper, lower]))
    }
}

impl Grid {
    fn aligned(&self, header: &[Vec<&str>]) -> String {
        let cells = |titles: &Vec<&str>| titles.iter().map(|&title| (title.to_owned(), false)).collect::<Vec<_>>();
        let header: Vec<_> = header.iter().filter(|titles| !titles.is_empty()).map(cells).collect();
        let lines: Vec<_> = header.iter().chain(&self.rows).collect();
        let mut columns = vec![(0, false); lines.iter().map(|line| line.len()).max().unwrap_or(0)];
        for ((text, is_number), index) in lines.iter().flat_map(|line| line.iter().zip(0..)) {
            let (width, to_right) = &mut columns[index];
            (*width, *to_right) = (text.chars().count().max(*width), *to_right || *is_number);
        }
        let lines = lines.into_iter().map(|line| {
            let padded = line.iter().zip(&columns).map(|((text, _), &(width, to_right))| {
                let padding = " ".repeat(width - text.chars().count());
                if to_right { padding + text } else { format!("{text}{padding}") }
            });
            padded.collect::<Vec<_>>().join("  ").trim_end().to_owned() + "\n"
        });
        lines.collect()
    }
}

/// Writes CSV with unrounded numbers. Text that a spreadsheet would take for a formula gets a `'` in front.
pub fn write_csv<R: IntoIterator<Item = Cell>>(
    out: &mut dyn Write,
    header: impl IntoIterator<Item = impl Into<String>>,
    rows: impl IntoIterator<Item = R>,
) -> io::Result<()> {
    let (mut writer, mut field) = (csv::Writer::from_writer(out), Vec::new());
    let mut write = |cells: &mut dyn Iterator<Item = Cell>| {
        for cell in cells {
            field.clear();
            spell(cell, &mut field)?;
            writer.write_field(&field).map_err(cause_of)?;
        }
        writer.write_record(None::<&[u8]>).map_err(cause_of)
    };
    write(&mut header.into_iter().map(|title| Cell::Text(title.into())))?;
    rows.into_iter().try_for_each(|row| write(&mut row.into_iter()))?;
    writer.flush()
}

fn spell(cell: Cell, field: &mut Vec<u8>) -> io::Result<()> {
    match cell {
        // Where JSON has no exponent, its writer gives the same digits as `Display` several times faster.
        Cell::Number(value, _) if (1e-4..1e15).contains(&value) => match value as u64 {
            whole if whole as f64 == value => Ok(serde_json::to_writer(field, &whole)?),
            _ => Ok(serde_json::to_writer(field, &value)?),
        },
        Cell::Number(value, _) => write!(field, "{value}"),
        Cell::Text(text) if text.starts_with(['=', '+', '-', '@', '\t', '\r', '\'']) => write!(field, "'{text}"),
        Cell::Text(text) => field.write_all(text.as_bytes()),
        Cell::Empty => Ok(()),
    }
}

/// The library's own conversion would hide the kind of the error, such as a closed pipe.
fn cause_of(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(cause) => cause,
        other => io::Error::other(format!("{other:?}")),
    }
}
