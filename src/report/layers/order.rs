//! Where tasks stand in their layers, by the barycentre method of Sugiyama, Tagawa and Toda (1981).

use crate::workload::workflow::{TaskId, Workflow};

const PLACING_SWEEPS: usize = 6;

/// The layers, each in an order with few crossings. A sweep goes down and then up.
pub(super) fn rows(workflow: &Workflow, sweeps: usize) -> Vec<Vec<TaskId>> {
    let layers = workflow.layers();
    let mut rows = vec![Vec::new(); layers.iter().max().map_or(0, |last| *last as usize + 1)];
    workflow.ids().for_each(|task| rows[layers[task.index()] as usize].push(task));
    let mut places = vec![0.0; layers.len()];
    let spread = |row: &[TaskId], places: &mut [f64]| {
        row.iter().zip(0..).for_each(|(task, rank)| places[task.index()] = (f64::from(rank) + 0.5) / row.len() as f64);
    };
    rows.iter().for_each(|row| spread(row, &mut places));
    for (row, downwards) in sweep(rows.len(), sweeps) {
        let mut keyed: Vec<_> =
            rows[row].iter().map(|task| (barycentre(workflow, *task, downwards, &places), *task)).collect();
        keyed.sort_by(|a, b| a.0.total_cmp(&b.0));
        rows[row] = keyed.into_iter().map(|(_, task)| task).collect();
        spread(&rows[row], &mut places);
    }
    rows
}

/// By task: a place near its neighbours, in a picture as wide as the widest row.
pub(super) fn columns(workflow: &Workflow, rows: &[Vec<TaskId>]) -> Vec<f64> {
    let widest = rows.iter().map(Vec::len).max().unwrap_or(1) as f64;
    // Narrow rows get more room, which their tasks' many edges need.
    let pitch = |row: &[TaskId]| (widest / row.len() as f64).min((widest / 24.0).max(1.0));
    let mut places = vec![0.0; workflow.task_count()];
    for row in rows {
        let first = (widest - 1.0 - pitch(row) * (row.len() - 1) as f64) / 2.0;
        row.iter().zip(0..).for_each(|(task, rank)| places[task.index()] = first + pitch(row) * f64::from(rank));
    }
    for (row, downwards) in sweep(rows.len(), PLACING_SWEEPS) {
        let (row, pitch) = (&rows[row], pitch(&rows[row]));
        let offset = |rank: usize| rank as f64 * pitch;
        let wishes =
            row.iter().zip(0..).map(|(task, rank)| barycentre(workflow, *task, downwards, &places) - offset(rank));
        let last_start = (widest - 1.0 - offset(row.len() - 1)).max(0.0);
        for (rank, start) in rising(wishes).into_iter().enumerate() {
            places[row[rank].index()] = start.clamp(0.0, last_start) + offset(rank);
        }
    }
    places
}

/// The rows in the order in which they are visited, each with whether that is on the way down. It ends at the bottom.
fn sweep(rows: usize, times: usize) -> impl Iterator<Item = (usize, bool)> {
    let down = (0..rows).map(|row| (row, true));
    let round = down.clone().chain((0..rows).rev().map(|row| (row, false)));
    std::iter::repeat_n(round, times).flatten().chain(down)
}

/// The mean place of a task's parents or children. Without any, its own.
fn barycentre(workflow: &Workflow, task: TaskId, of_parents: bool, places: &[f64]) -> f64 {
    let (sum, count): (f64, _) = match of_parents {
        true => (workflow.inputs(task).iter().map(|edge| places[edge.from.index()]).sum(), workflow.inputs(task).len()),
        false => (workflow.outputs(task).map(|edge| places[edge.to.index()]).sum(), workflow.outputs(task).len()),
    };
    if count == 0 { places[task.index()] } else { sum / count as f64 }
}

/// The nearest sequence that never falls, found by pooling adjacent values that do.
fn rising(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut pools: Vec<(f64, usize)> = Vec::new();
    for value in values {
        let (mut sum, mut count) = (value, 1);
        while let Some((earlier, size)) = pools.pop_if(|(earlier, size)| *earlier / *size as f64 > sum / count as f64) {
            (sum, count) = (sum + earlier, count + size);
        }
        pools.push((sum, count));
    }
    pools.into_iter().flat_map(|(sum, count)| std::iter::repeat_n(sum / count as f64, count)).collect()
}
