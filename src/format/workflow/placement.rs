//! Placements: a row per task, with its host.

use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Diagnostics, Error};
use crate::format::table::{Column, Table};
use crate::source::Source;
use crate::workload::workflow::{MAX_TASKS, Placement};

/// A run's own table has dates too. They play no part: the order of the rows counts.
const COLUMNS: [Column; 4] = [
    Column { names: &["task", "id", "task_id", "job"], required: true },
    Column { names: &["host", "machine", "processor"], required: true },
    Column { names: &["start"], required: false },
    Column { names: &["end"], required: false },
];
const TASK: usize = 0;
const HOST: usize = 1;

/// Reads a table with the columns `task` and `host`, and returns it with any warnings.
pub fn read_placement(source: &Arc<Source>) -> Result<(Placement, Vec<Diagnostic>), Error> {
    let (mut diagnostics, mut rows) = (Diagnostics::default(), Vec::new());
    Table::open(source, &COLUMNS, &mut diagnostics)?.read_rows(MAX_TASKS as u64, &mut diagnostics, |row| {
        rows.push((row.required(TASK)?.to_owned(), row.required(HOST)?.to_owned(), row.line()));
        Ok(())
    });
    Ok((Placement { source: Arc::clone(source), rows }, diagnostics.finish()?))
}
