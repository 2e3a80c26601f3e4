//! The key to a map's shapes, colours and widths.

use super::draw::{SHEET_SHIFT, Widths};
use super::{Map, Node, Tints};
use crate::report::chart::{SAMPLE_WIDTH, draw_legend};
use crate::report::svg::{Px, Svg};
use crate::units::Dimension;

enum Sample<'a> {
    Crowd,
    Numbered,
    Router,
    Switch,
    Tint(&'a str),
    Wire(f64),
    Free,
}

impl Map {
    /// Gives the height below the legend.
    pub(super) fn draw_legend(&self, svg: &mut Svg, width: f64, widths: &Widths, tints: &Tints) -> f64 {
        let has = |holds: fn(&Node) -> bool| self.nodes.iter().any(holds);
        let shapes = [
            (has(Node::is_folded), Sample::Crowd, "several hosts"),
            (has(|node| node.hosts.is_empty() && !node.label.is_empty()), Sample::Router, "router or backbone"),
            (has(|node| node.label.is_empty()), Sample::Switch, "switch"),
        ];
        let mut entries =
            Vec::from_iter(self.numbering.iter().map(|pattern| (Sample::Numbered, format!("host {pattern}"))));
        entries.extend(shapes.into_iter().filter(|shape| shape.0).map(|(_, sample, name)| (sample, name.to_owned())));
        entries.extend(tints.legend.iter().map(|(colour, meaning)| (Sample::Tint(colour), meaning.clone())));
        entries.extend(
            widths.samples().into_iter().map(|rate| (Sample::Wire(widths.of(rate)), Dimension::Bandwidth.show(rate))),
        );
        entries.extend(
            self.edges.iter().any(|edge| edge.links.is_empty()).then(|| (Sample::Free, "joined directly".into())),
        );
        let names = entries.iter().map(|(_, name)| name.as_str());
        draw_legend(svg, names, (16.0, width - 16.0), |svg, index, at| entries[index].0.draw(svg, at))
    }
}

impl Sample<'_> {
    fn draw(&self, svg: &mut Svg, (left, y): (f64, f64)) {
        let (centre @ [x, _], size, right) = ([left + SAMPLE_WIDTH / 2.0, y], [18.0, 11.0], left + SAMPLE_WIDTH);
        match self {
            Self::Crowd => {
                svg.rounded([x + SHEET_SHIFT, y - SHEET_SHIFT], size, 2.0, &[("class", &"shape")]);
                svg.rounded(centre, size, 2.0, &[("class", &"shape")]);
            }
            Self::Numbered => svg.dot(centre, 7.0, &[("class", &"shape")]),
            Self::Router => svg.rounded(centre, size, 5.5, &[("class", &"paper hollow muted")]),
            Self::Switch => svg.dot(centre, 5.0, &[("class", &"filled muted")]),
            Self::Tint(colour) => {
                svg.rounded(centre, size, 2.0, &[("class", &"shape"), ("style", &format_args!("fill:{colour}"))]);
            }
            Self::Wire(width) => {
                let line = format!("M{} {y}H{}", Px(left), Px(right));
                svg.shape("path", &[("d", &line), ("class", &"wire"), ("stroke-width", &Px(*width))]);
            }
            Self::Free => svg.line((left, y), (right, y), "wire dotted"),
        }
    }
}
