//! Writes a workflow as our JSON, DOT or WfFormat.

use std::io::{self, Write};
use std::path::Path;

use serde_json::{Value, json};

use super::JSON_VERSION;
use crate::diagnostic::Diagnostic;
use crate::workload::workflow::{TaskId, Workflow};

/// A format that workflows are written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// Our own, which loses nothing.
    Json,
    /// Graphviz's, with sizes as SimGrid reads them.
    Dot,
    /// WfFormat 1.5.
    WfFormat,
}

impl Target {
    /// The names that users write.
    pub const NAMES: [(&str, Self); 3] = [("json", Self::Json), ("dot", Self::Dot), ("wfformat", Self::WfFormat)];

    /// DOT if the file's name says so, and otherwise our JSON.
    pub fn for_file(path: Option<&Path>) -> Self {
        let is_dot = path.and_then(Path::extension).is_some_and(|ending| ending == "dot" || ending == "gv");
        if is_dot { Self::Dot } else { Self::Json }
    }
}

/// A warning if `target` cannot hold all of the workflow.
pub fn losses(workflow: &Workflow, target: Target) -> Option<Diagnostic> {
    (target != Target::Json && workflow.timed_hosts().len() > 0).then(|| {
        Diagnostic::warning("this format has no times by host, so each task keeps its flops or gets its mean time")
            .help("JSON keeps them all")
    })
}

/// Writes the workflow. Flops and seconds are converted at `speed`, in flop/s, where the format calls for it.
pub fn write(workflow: &Workflow, target: Target, speed: f64, out: &mut dyn Write) -> io::Result<()> {
    let mut out = io::BufWriter::new(out);
    match target {
        Target::Json => write_json(workflow, &mut out),
        Target::Dot => write_dot(workflow, speed, &mut out),
        Target::WfFormat => write_wfformat(workflow, speed, &mut out),
    }?;
    out.flush()
}

/// A number that reads back exactly, without a fraction where it has none.
fn number(value: f64) -> Value {
    if value.fract() == 0.0 && value < 1e15 { json!(value as u64) } else { json!(value) }
}

/// The figures of a task, other than its work, that are not the default.
fn fields(workflow: &Workflow, task: TaskId) -> impl Iterator<Item = (&'static str, Value)> {
    let task = workflow.task(task);
    let cores = if task.cores == 1 { 0.0 } else { f64::from(task.cores) };
    [("cores", cores), ("memory", task.memory), ("input_bytes", task.input_bytes), ("output_bytes", task.output_bytes)]
        .into_iter()
        .filter(|&(_, value)| value > 0.0)
        .map(|(key, value)| (key, number(value)))
}

fn stated_work(workflow: &Workflow, task: TaskId, speed: f64) -> Option<f64> {
    (workflow.task(task).flops.is_some() || !workflow.seconds(task).is_empty()).then(|| workflow.work(task, speed))
}

/// A JSON list with an item on each line.
fn list<T, W: Write>(
    out: &mut W,
    key: &str,
    items: impl IntoIterator<Item = T>,
    mut write_item: impl FnMut(&mut W, T) -> io::Result<()>,
) -> io::Result<()> {
    write!(out, "  \"{key}\": [")?;
    for (index, item) in items.into_iter().enumerate() {
        out.write_all(if index == 0 { b"\n    " } else { b",\n    " })?;
        write_item(out, item)?;
    }
    write!(out, "\n  ]")
}

fn write_json(workflow: &Workflow, out: &mut impl Write) -> io::Result<()> {
    let name = |task| json!(workflow.name(task));
    let has_runtimes = workflow.has_runtimes();
    let hosts: Vec<Value> = workflow.timed_hosts().map(Value::from).collect();
    writeln!(out, "{{\n  \"version\": {JSON_VERSION},")?;
    list(out, "tasks", workflow.ids(), |out, task| {
        write!(out, "{{\"id\": {}", name(task))?;
        // Only a workflow without any runtime leaves the flops out, so that it is still known as one.
        let has_zero = has_runtimes && workflow.seconds(task).is_empty();
        if let Some(flops) = workflow.task(task).flops.or(has_zero.then_some(0.0)) {
            write!(out, ", \"flops\": {}", number(flops))?;
        }
        if let timings @ [_, ..] = workflow.seconds(task) {
            let times = timings.iter().map(|time| format!("{}: {}", hosts[time.host as usize], number(time.seconds)));
            write!(out, ", \"seconds\": {{{}}}", times.collect::<Vec<_>>().join(", "))?;
        }
        fields(workflow, task).try_for_each(|(key, value)| write!(out, ", \"{key}\": {value}"))?;
        write!(out, "}}")
    })?;
    writeln!(out, ",")?;
    list(out, "edges", workflow.edges(), |out, edge| {
        write!(out, "{{\"from\": {}, \"to\": {}, \"bytes\": {}}}", name(edge.from), name(edge.to), number(edge.bytes))
    })?;
    writeln!(out, "\n}}")
}

fn write_dot(workflow: &Workflow, speed: f64, out: &mut impl Write) -> io::Result<()> {
    let name = |task| format!("\"{}\"", workflow.name(task).replace('\\', "\\\\").replace('"', "\\\""));
    writeln!(out, "digraph workflow {{")?;
    for task in workflow.ids() {
        let size = stated_work(workflow, task, speed).map(|flops| ("size", number(flops)));
        let attributes =
            size.into_iter().chain(fields(workflow, task)).map(|(key, value)| format!("{key}=\"{value}\""));
        writeln!(out, "  {} [{}];", name(task), attributes.collect::<Vec<_>>().join(", "))?;
    }
    for edge in workflow.edges() {
        writeln!(out, "  {} -> {} [size=\"{}\"];", name(edge.from), name(edge.to), number(edge.bytes))?;
    }
    writeln!(out, "}}")
}

/// Each edge that carries bytes becomes a file, and so do each task's own inputs and outputs.
fn write_wfformat(workflow: &Workflow, speed: f64, out: &mut impl Write) -> io::Result<()> {
    let edges = workflow.edges();
    let files =
        |task: TaskId, kind: &str, bytes: f64, indices: &mut dyn Iterator<Item = usize>| -> Vec<(String, f64)> {
            let files = indices.map(|index| (format!("edge-{index}"), edges[index].bytes));
            files.chain([(format!("{kind}-{}", task.0), bytes)]).filter(|file| file.1 > 0.0).collect()
        };
    let inputs = |task| files(task, "input", workflow.task(task).input_bytes, &mut workflow.input_indices(task));
    let outputs = |task| files(task, "output", workflow.task(task).output_bytes, &mut workflow.output_indices(task));
    let ids = |files: Vec<(String, f64)>| files.into_iter().map(|(id, _)| id).collect::<Vec<_>>();
    writeln!(out, r#"{{"name": "workflow", "schemaVersion": "1.5", "workflow": {{"specification": {{"#)?;
    list(out, "tasks", workflow.ids(), |out, task| {
        let entry = json!({
            "name": workflow.name(task),
            "id": workflow.name(task),
            "parents": workflow.inputs(task).iter().map(|edge| workflow.name(edge.from)).collect::<Vec<_>>(),
            "children": workflow.outputs(task).map(|edge| workflow.name(edge.to)).collect::<Vec<_>>(),
            "inputFiles": ids(inputs(task)),
            "outputFiles": ids(outputs(task)),
        });
        write!(out, "{entry}")
    })?;
    writeln!(out, ",")?;
    let unread = |task| files(task, "output", workflow.task(task).output_bytes, &mut std::iter::empty());
    let all = workflow.ids().flat_map(|task| inputs(task).into_iter().chain(unread(task)));
    list(out, "files", all, |out, (id, bytes)| write!(out, "{}", json!({"id": id, "sizeInBytes": number(bytes)})))?;
    // The schema demands a makespan and a date, which a workflow that has not run does not have.
    writeln!(out, "\n}}, \"execution\": {{\"makespanInSeconds\": 0, \"executedAt\": \"1970-01-01T00:00:00Z\",")?;
    let timed = workflow.ids().filter_map(|task| Some((task, stated_work(workflow, task, speed)?)));
    list(out, "tasks", timed, |out, (id, flops)| {
        let task = workflow.task(id);
        let mut record = json!({"id": workflow.name(id), "runtimeInSeconds": flops / speed, "coreCount": task.cores});
        if task.memory > 0.0 {
            record["memoryInBytes"] = number(task.memory);
        }
        write!(out, "{record}")
    })?;
    writeln!(out, "\n}}}}}}")
}
