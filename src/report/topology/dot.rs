//! A map for Graphviz, which finds places of its own.

use std::io::{self, Write};

use super::Map;
use crate::report::dot::quoted;
use crate::units::Dimension;

impl Map {
    /// Writes an undirected graph, with a subgraph for each region.
    pub fn write_dot(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "graph platform {{\n  overlap=false;\n  node [fontname=Helvetica, fontsize=11];")?;
        writeln!(out, "  edge [fontname=Helvetica, fontsize=9];")?;
        for (index, node) in self.nodes.iter().enumerate() {
            let shape = match node.hosts.is_empty() {
                true if node.name.is_empty() => "point",
                true => "ellipse",
                false if node.is_folded() => "box3d",
                false => "box",
            };
            let lines: Vec<&str> = [&node.name].into_iter().chain(node.label.get(1)).map(String::as_str).collect();
            let (label, tip) = (quoted(&lines.join("\n")), quoted(&self.node_details(node)));
            writeln!(out, "  n{index} [shape={shape}, label={label}, tooltip={tip}];")?;
        }
        for (index, region) in self.regions.iter().enumerate() {
            let members: String = region.nodes.iter().map(|node| format!(" n{node};")).collect();
            let name = quoted(self.platform.zone_name(region.zone));
            writeln!(out, "  subgraph cluster_{index} {{ label={name};{members} }}")?;
        }
        for edge in &self.edges {
            let look = match self.bandwidth(edge) {
                Some(bandwidth) => format!("label={}", quoted(&Dimension::Bandwidth.show(bandwidth))),
                None => "style=dashed".to_owned(),
            };
            writeln!(
                out,
                "  n{} -- n{} [{look}, tooltip={}];",
                edge.ends[0],
                edge.ends[1],
                quoted(&self.edge_details(edge))
            )?;
        }
        writeln!(out, "}}")
    }
}
