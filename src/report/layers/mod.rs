//! Pictures of workflows, in layers from top to bottom. A [`Layers`] says what stands where; the drawings only read it.

mod draw;
mod order;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::workload::workflow::{TaskId, Workflow};

/// A larger workflow is folded into a grid of groups.
const MOST_TASKS: usize = 2500;
const MOST_EDGES: usize = 12_000;
const FOLDED_ROWS: usize = 32;
const FOLDED_COLUMNS: usize = 32;

/// A workflow's tasks in rows, each below its parents.
#[derive(Clone, Debug)]
pub struct Layers<'a> {
    workflow: &'a Workflow,
    /// Row by row, from left to right. Every task is in exactly one.
    pub nodes: Vec<Node>,
    /// At most one for each pair of nodes.
    pub arrows: Vec<Arrow>,
    /// The edges that are left out because a folded picture has too many.
    pub omitted_edges: usize,
}

/// A task or, in a large workflow, tasks that lie side by side.
#[derive(Clone, Debug)]
pub struct Node {
    /// At least one.
    pub tasks: Vec<TaskId>,
    /// Counted from the top.
    pub row: usize,
    /// Where it stands in its row. Neighbours are at least 1 apart, and the leftmost of all stands at 0.
    pub column: f64,
    /// Whether it holds a task of the critical path.
    pub critical: bool,
}

/// The edges from one node to another.
#[derive(Clone, Copy, Debug, Default)]
pub struct Arrow {
    /// Indices of nodes: the parent, then the child.
    pub ends: [usize; 2],
    /// How many edges it stands for.
    pub edges: usize,
    /// Their data.
    pub bytes: f64,
    /// Whether one of them is on the critical path.
    pub critical: bool,
}

impl<'a> Layers<'a> {
    /// Lays a workflow out, and marks a path through it.
    pub fn new(workflow: &'a Workflow, critical_path: &[TaskId]) -> Self {
        let is_small = workflow.task_count() <= MOST_TASKS && workflow.edges().len() <= MOST_EDGES;
        let rows = order::rows(workflow, if is_small { 8 } else { 1 });
        let nodes = if is_small { single_nodes(workflow, &rows) } else { folded_nodes(&rows) };
        let mut layers = Self { workflow, nodes, arrows: Vec::new(), omitted_edges: 0 };
        layers.join(critical_path);
        layers
    }

    fn join(&mut self, critical_path: &[TaskId]) {
        let mut node_of = vec![0; self.workflow.task_count()];
        for (index, node) in self.nodes.iter().enumerate() {
            node.tasks.iter().for_each(|task| node_of[task.index()] = index);
        }
        let mut arrows: IndexMap<[usize; 2], Arrow, FxBuildHasher> = IndexMap::default();
        for edge in self.workflow.edges() {
            let ends = [edge.from, edge.to].map(|task| node_of[task.index()]);
            let arrow = arrows.entry(ends).or_insert(Arrow { ends, ..Arrow::default() });
            (arrow.edges, arrow.bytes) = (arrow.edges + 1, arrow.bytes + edge.bytes);
        }
        critical_path.iter().for_each(|task| self.nodes[node_of[task.index()]].critical = true);
        for pair in critical_path.windows(2) {
            arrows
                .entry([node_of[pair[0].index()], node_of[pair[1].index()]])
                .and_modify(|arrow| arrow.critical = true);
        }
        self.arrows = arrows
            .into_values()
            .filter(|arrow| self.nodes[arrow.ends[0]].row < self.nodes[arrow.ends[1]].row)
            .collect();
        self.arrows.sort_by_key(|arrow| (arrow.critical, arrow.edges));
        let most = if self.is_folded() { MOST_EDGES / 4 } else { MOST_EDGES };
        self.omitted_edges = self.arrows.drain(..self.arrows.len().saturating_sub(most)).map(|arrow| arrow.edges).sum();
    }

    /// Whether any node stands for several tasks.
    pub fn is_folded(&self) -> bool {
        self.nodes.len() < self.workflow.task_count()
    }
}

fn single_nodes(workflow: &Workflow, rows: &[Vec<TaskId>]) -> Vec<Node> {
    let columns = order::columns(workflow, rows);
    let node = |row, task: &TaskId| Node { tasks: vec![*task], row, column: columns[task.index()], critical: false };
    rows.iter().enumerate().flat_map(|(row, tasks)| tasks.iter().map(move |task| node(row, task))).collect()
}

/// Cuts bands of layers into slices of equal width.
fn folded_nodes(rows: &[Vec<TaskId>]) -> Vec<Node> {
    let width_of = |band: &[Vec<TaskId>]| band.iter().map(Vec::len).max().unwrap_or(0);
    let (widest, mut nodes) = (width_of(rows), Vec::new());
    let slices_of = |width: usize| width.min(3).max(width.div_ceil(widest.div_ceil(FOLDED_COLUMNS)));
    for (row, band) in rows.chunks(rows.len().div_ceil(FOLDED_ROWS)).enumerate() {
        let mut slices = vec![Vec::new(); slices_of(width_of(band))];
        let count = slices.len();
        for layer in band {
            layer
                .iter()
                .zip(0..)
                .for_each(|(task, rank)| slices[(2 * rank + 1) * count / (2 * layer.len())].push(*task));
        }
        let indent = (slices_of(widest) - count) as f64 / 2.0;
        let node = |(rank, tasks)| Node { tasks, row, column: indent + rank as f64, critical: false };
        nodes.extend(slices.into_iter().enumerate().map(node));
    }
    nodes
}
