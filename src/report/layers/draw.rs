//! Layers as SVG, as DOT and on a page. Node `i` is the element with the class `n{i}`.

use std::io::{self, Write};

use super::{Arrow, Layers, Node};
use crate::report::chart::{SAMPLE_WIDTH, draw_legend};
use crate::report::dot::quoted;
use crate::report::svg::{Px, Svg, shortened, text_width};
use crate::report::{Figure, Page};
use crate::units::{Bytes, Flops, counted};
use crate::workload::workflow::REFERENCE_SPEED;

const MARGIN: f64 = 24.0;
/// Tasks lose their labels, and then shrink, to keep a picture within these.
const MOST_WIDTH: f64 = 1400.0;
const MOST_HEIGHT: f64 = 1400.0;
const LEAST_WIDTH: f64 = 420.0;
const LONGEST_LABEL: usize = 22;
const BOX_HEIGHT: f64 = 22.0;

/// From rows and columns to pixels.
struct Scale {
    origin: [f64; 2],
    pitch: [f64; 2],
    size: [f64; 2],
    /// Of a labelled box. None where tasks are dots.
    box_width: Option<f64>,
    /// Of the dots of each row.
    radii: Vec<f64>,
}

impl Scale {
    fn new(layers: &Layers) -> Self {
        let rows: Vec<&[Node]> = layers.nodes.chunk_by(|a, b| a.row == b.row).collect();
        let (columns, row_count) =
            (layers.nodes.iter().map(|node| node.column).fold(0.0, f64::max) + 1.0, rows.len() as f64);
        let widest = layers.nodes.iter().map(|node| text_width(&layers.label(node)) + 12.0).fold(30.0, f64::max);
        let fits =
            !layers.is_folded() && columns * (widest + 8.0) <= MOST_WIDTH && row_count * 44.0 <= 2.0 * MOST_HEIGHT;
        let across = if fits { widest + (400.0 / columns).clamp(8.0, 30.0) } else { (MOST_WIDTH / columns).min(32.0) };
        let down = (0.55 * columns * across / row_count).clamp(if fits { 52.0 } else { 26.0 }, 120.0);
        let down = if fits { down } else { down.min(MOST_HEIGHT / row_count) };
        let size =
            [(columns * across + 2.0 * MARGIN).max(LEAST_WIDTH), (row_count - 1.0) * down + BOX_HEIGHT + 2.0 * MARGIN];
        let radius = |row: &&[Node]| {
            let nearest = row.windows(2).map(|pair| pair[1].column - pair[0].column).fold(f64::INFINITY, f64::min);
            (0.4 * (nearest * across).min(down)).clamp(1.2, 6.0)
        };
        Self {
            origin: [(size[0] - (columns - 1.0) * across) / 2.0, MARGIN + BOX_HEIGHT / 2.0],
            pitch: [across, down],
            size,
            box_width: fits.then_some(widest),
            radii: rows.iter().map(radius).collect(),
        }
    }

    fn centre(&self, node: &Node) -> [f64; 2] {
        [self.origin[0] + node.column * self.pitch[0], self.origin[1] + node.row as f64 * self.pitch[1]]
    }
}

impl Layers<'_> {
    /// Draws the layers under a legend.
    pub fn figure(&self, title: &str) -> Figure {
        let (scale, mut svg) = (Scale::new(self), Svg::default());
        let top = self.draw_legend(&mut svg, scale.size[0]) - MARGIN / 2.0;
        svg.nest("g", &[("transform", &format_args!("translate(0 {top})"))], |svg| {
            self.arrows.iter().for_each(|arrow| self.draw_arrow(svg, arrow, &scale));
            // Critical dots come last, since in a crowded row the others would cover them.
            for last in [false, true] {
                for (index, node) in self.nodes.iter().enumerate().filter(|(_, node)| node.critical == last) {
                    self.draw_node(svg, node, index, &scale);
                }
            }
        });
        svg.finish(title, (scale.size[0], top + scale.size[1]))
    }

    /// Adds the picture to a page.
    pub fn add_to(&self, page: &mut Page, title: &str) {
        let caption = "Click a task to see its ancestors and descendants. Scroll to zoom, and drag to move.";
        let arrows: Vec<_> = self.arrows.iter().map(|arrow| arrow.ends).collect();
        page.explorable(self.figure(title), caption, include_str!("layers.js"), &arrows);
    }

    /// Writes a directed graph for Graphviz.
    pub fn write_dot(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(
            out,
            "digraph workflow {{\n  node [shape=box, style=\"rounded,filled\", fillcolor=\"#d5e5f7\", fontname=Helvetica];"
        )?;
        for (index, node) in self.nodes.iter().enumerate() {
            let mark = if node.critical { ", fillcolor=\"#f9c99b\"" } else { "" };
            writeln!(
                out,
                "  n{index} [label={}, tooltip={}{mark}];",
                quoted(&self.name(node)),
                quoted(&self.details(node))
            )?;
        }
        for arrow @ Arrow { ends: [from, to], .. } in &self.arrows {
            let mark = if arrow.critical { ", color=\"#d4570f\", penwidth=2.5" } else { "" };
            writeln!(out, "  n{from} -> n{to} [tooltip={}{mark}];", quoted(&Bytes(arrow.bytes).to_string()))?;
        }
        writeln!(out, "}}")
    }

    fn name(&self, node: &Node) -> String {
        match node.tasks[..] {
            [task] => self.workflow.name(task).to_owned(),
            _ => format!("{}, such as {}", counted(node.tasks.len(), "task"), self.workflow.name(node.tasks[0])),
        }
    }

    fn label(&self, node: &Node) -> String {
        shortened(&self.name(node), LONGEST_LABEL)
    }

    fn details(&self, node: &Node) -> String {
        let workflow = self.workflow;
        let flops = node.tasks.iter().map(|task| workflow.work(*task, REFERENCE_SPEED)).sum();
        let mut lines = vec![self.name(node)];
        lines.extend(workflow.has_runtimes().then(|| Flops(flops).to_string()));
        if let [task] = node.tasks[..] {
            let cores = workflow.task(task).cores as usize;
            lines.extend((cores > 1).then(|| format!("on each of {}", counted(cores, "core"))));
            let inputs =
                (workflow.inputs(task).len(), workflow.inputs(task).iter().fold(0.0, |sum, edge| sum + edge.bytes));
            let outputs =
                (workflow.outputs(task).len(), workflow.outputs(task).fold(0.0, |sum, edge| sum + edge.bytes));
            for (way, (count, bytes)) in
                [("from", inputs), ("to", outputs)].into_iter().filter(|(_, (count, _))| *count > 0)
            {
                lines.push(format!("{} {way} {}", Bytes(bytes), counted(count, "task")));
            }
        }
        lines.extend(node.critical.then(|| "on the critical path".to_owned()));
        lines.join("\n")
    }

    fn draw_node(&self, svg: &mut Svg, node: &Node, index: usize, scale: &Scale) {
        let ([x, y], class) = (scale.centre(node), if node.critical { "shape critical" } else { "shape" });
        svg.nest("g", &[("class", &format_args!("node n{index}")), ("data-name", &self.name(node))], |svg| {
            svg.tip(&self.details(node));
            if let Some(width) = scale.box_width {
                svg.rounded([x, y], [width, BOX_HEIGHT], 5.0, &[("class", &class)]);
                svg.text((x, y), "middle inside", &self.label(node));
            } else {
                let radius =
                    scale.radii[node.row].max(if node.critical { 0.4 * scale.pitch[1].min(10.0) } else { 0.0 });
                svg.dot([x, y], radius, &[("class", &class), ("stroke-width", &Px((radius / 5.0).min(1.0)))]);
            }
        });
    }

    fn draw_arrow(&self, svg: &mut Svg, arrow: &Arrow, scale: &Scale) {
        let [parent, child] = arrow.ends.map(|end| &self.nodes[end]);
        let ([x1, y1], [x2, y2]) = (scale.centre(parent), scale.centre(child));
        let inset = if scale.box_width.is_some() { BOX_HEIGHT / 2.0 } else { 0.0 };
        let (y1, y2, middle) = (y1 + inset, y2 - inset, (y1 + y2) / 2.0);
        // An edge that skips rows swerves, or it would seem to end at each task that it passes.
        let is_hidden = child.row > parent.row + 1 && (x1 - x2).abs() < scale.pitch[0] / 2.0;
        let swerve = if is_hidden { 0.75 * scale.pitch[0] } else { 0.0 };
        let [x1, y1, x2, y2, middle, left, right] = [x1, y1, x2, y2, middle, x1 + swerve, x2 + swerve].map(Px);
        let curve = format!("M{x1:.1} {y1:.1}C{left:.1} {middle:.1} {right:.1} {middle:.1} {x2:.1} {y2:.1}");
        let (class, width) = match arrow.critical {
            true => ("edge wire critical", 2.2),
            false => ("edge wire", (14.0 / (self.arrows.len() as f64).sqrt()).clamp(0.45, 1.1)),
        };
        let tip = format!("{} → {}: {}", self.label(parent), self.label(child), Bytes(arrow.bytes));
        svg.shape_with_tip("path", &[("d", &curve), ("class", &class), ("stroke-width", &Px(width))], &tip);
    }

    fn draw_legend(&self, svg: &mut Svg, width: f64) -> f64 {
        let tasks = match self.nodes.iter().map(|node| node.tasks.len()).max() {
            Some(most @ 2..) => format!("up to {}", counted(most, "task")),
            _ => "task".to_owned(),
        };
        let edges = match self.omitted_edges {
            0 => "data, flowing down".to_owned(),
            count => format!("data, flowing down ({} in thin bundles left out)", counted(count, "edge")),
        };
        draw_legend(svg, [tasks.as_str(), "critical path", &edges], (16.0, width - 16.0), |svg, index, (x, y)| match [
            "shape",
            "shape critical",
        ]
        .get(index)
        {
            Some(class) => svg.dot([x + SAMPLE_WIDTH - 7.0, y], 6.0, &[("class", class)]),
            None => svg.line((x, y), (x + SAMPLE_WIDTH, y), "wire"),
        })
    }
}
