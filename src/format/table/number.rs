//! Numbers as spreadsheets of any country write them.

use crate::diagnostic::Diagnostic;
use crate::units::{Dimension, Spelling};

/// What stands between groups of three digits and never before decimals.
const SPACERS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\'', '’', '_'];

/// Which marks a file is known to put before decimals.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Marks {
    point: bool,
    comma: bool,
}

impl Marks {
    /// Adds what a cell shows, if it is a number that can be read in one way only.
    pub fn learn(self, cell: &str) -> Self {
        let digits = split_digits(cell.trim()).0;
        match (plain(digits, '.'), plain(digits, ',')) {
            (Some(_), None) => Self { point: true, ..self },
            (None, Some(_)) => Self { comma: true, ..self },
            _ => self,
        }
    }
}

/// Reads a cell. A bare number is in `unit`, if the heading gives one. `marks` is asked only about the likes of `1,234`.
pub(super) fn parse(
    cell: &str,
    unit: Option<&str>,
    dimension: Dimension,
    separator: u8,
    marks: impl FnOnce() -> Marks,
) -> Result<f64, Diagnostic> {
    let may_group = || separator != b',' && cell.contains('.');
    match cell.parse::<f64>() {
        Ok(value) if unit.is_none() && value.is_finite() && value.is_sign_positive() && !may_group() => {
            return Ok(value);
        }
        _ => {}
    }
    let (digits, rest) = split_digits(cell);
    let number = match (plain(digits, '.'), plain(digits, ',')) {
        (Some(point), Some(comma)) if point != comma => match marks() {
            Marks { point: true, comma: false } => point,
            Marks { point: false, comma: true } => comma,
            Marks { point: false, comma: false } if separator == b',' || digits.contains('.') => point,
            _ => {
                let mark = if digits.contains(',') { "comma" } else { "point" };
                return Err(Diagnostic::error(format!("the {mark} in `{cell}` could mark decimals or thousands"))
                    .help("write all decimals with a point, and thousands with no separator"));
            }
        },
        (point, comma) => point.or(comma).unwrap_or_else(|| digits.to_owned()),
    };
    match (dimension.parse_spelled(&format!("{number}{rest}"))?, unit) {
        ((_, Spelling::Bare), Some(unit)) => Ok(dimension.parse(&format!("{number}{rest}{unit}"))?),
        ((value, _), _) => Ok(value),
    }
}

/// The digits with their marks, and the exponent and unit after them.
fn split_digits(cell: &str) -> (&str, &str) {
    let belongs = |letter: char| letter.is_ascii_digit() || matches!(letter, '.' | ',') || SPACERS.contains(&letter);
    let end = cell.find(|letter| !belongs(letter)).unwrap_or(cell.len());
    cell.split_at(cell[..end].trim_end_matches(SPACERS).len())
}

/// `digits` without marks between thousands and with a point before decimals, if `decimal` can be its decimal mark.
fn plain(digits: &str, decimal: char) -> Option<String> {
    let (whole, fraction) = digits.split_once(decimal).unwrap_or((digits, ""));
    let groups: Vec<&str> = whole.split(|letter: char| !letter.is_ascii_digit()).collect();
    let are_thousands = match groups.as_slice() {
        [first, later @ ..] if !later.is_empty() => {
            (1..=3).contains(&first.len()) && !first.starts_with('0') && later.iter().all(|group| group.len() == 3)
        }
        _ => true,
    };
    let is_number = !digits.is_empty() && are_thousands && fraction.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| format!("{}{}{fraction}", groups.concat(), if fraction.is_empty() { "" } else { "." }))
}
