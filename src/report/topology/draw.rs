//! A map as SVG. Node `i` is the element with the class `n{i}`, and edge `i` the one with `e{i}`.

use super::regions::PADDING;
use super::{Edge, Map, Node, Region, Tints};
use crate::report::Figure;
use crate::report::svg::{Px, Svg, colour};

const LEAST_WIDTH: f64 = 560.0;
/// How far the second sheet of a folded node looks out from behind the first.
pub(super) const SHEET_SHIFT: f64 = 3.0;

/// The width of an edge grows with the logarithm of its bandwidth.
pub(super) struct Widths {
    /// Those of the map, rising.
    bandwidths: Vec<f64>,
    widest: f64,
}

impl Widths {
    fn new(map: &Map) -> Self {
        let mut bandwidths: Vec<f64> = map.edges.iter().filter_map(|edge| map.bandwidth(edge)).collect();
        bandwidths.sort_by(f64::total_cmp);
        bandwidths.dedup();
        Self { bandwidths, widest: (40.0 / (map.edges.len() as f64).sqrt()).clamp(0.8, 4.0) }
    }

    pub fn of(&self, bandwidth: f64) -> f64 {
        let [least, .., most] = self.bandwidths[..] else { return self.widest.min(3.2) / 2.0 };
        let decades = |value: f64| libm::log10(value.max(1.0) / least.max(1.0));
        self.widest * (0.25 + 0.75 * decades(bandwidth) / decades(most).max(1.0))
    }

    /// The bandwidths that a legend shows.
    pub fn samples(&self) -> Vec<f64> {
        match self.bandwidths[..] {
            [least, _, _, _, .., most] => vec![least, self.bandwidths[self.bandwidths.len() / 2], most],
            _ => self.bandwidths.clone(),
        }
    }
}

/// The `style` that gives an element its tint, if it has one.
fn style(property: &str, tints: &[Option<String>], index: usize) -> String {
    tints.get(index).and_then(Option::as_ref).map_or(String::new(), |colour| format!("{property}:{colour}"))
}

fn pair([x, y]: [f64; 2]) -> String {
    format!("{:.1} {:.1}", Px(x), Px(y))
}

impl Map {
    /// Draws the map under a legend.
    pub fn figure(&self, title: &str, tints: &Tints) -> Figure {
        let (mut svg, widths, width) = (Svg::default(), Widths::new(self), self.size[0].max(LEAST_WIDTH));
        let top = self.draw_legend(&mut svg, width, &widths, tints) - 8.0;
        let shift = format!("translate({})", pair([(width - self.size[0]) / 2.0, top]));
        svg.nest("g", &[("transform", &shift)], |svg| {
            self.regions.iter().enumerate().for_each(|(index, region)| draw_outline(svg, region, index));
            for (index, edge) in self.edges.iter().enumerate() {
                self.draw_edge(svg, edge, index, &widths, &style("stroke", &tints.edges, index));
            }
            for region in &self.regions {
                svg.text(region.label_at.into(), "middle strong", &self.region_name(region));
            }
            for (index, node) in self.nodes.iter().enumerate() {
                svg.nest("g", &[("class", &format_args!("node n{index}")), ("data-name", &node.name)], |svg| {
                    svg.tip(&self.node_details(node));
                    draw_node(svg, node, &style("fill", &tints.nodes, index));
                });
            }
        });
        svg.finish(title, (width, top + self.size[1]))
    }

    fn draw_edge(&self, svg: &mut Svg, edge: &Edge, index: usize, widths: &Widths, style: &str) {
        let [from, to] = edge.ends.map(|end| pair(self.nodes[end].at));
        let line = edge.bend.map_or_else(|| format!("M{from}L{to}"), |bend| format!("M{from}Q{} {to}", pair(bend)));
        let (class, width) = self.bandwidth(edge).map_or(("wire dotted", 1.3), |rate| ("wire", widths.of(rate)));
        svg.nest("g", &[("class", &format_args!("edge e{index}"))], |svg| {
            svg.tip(&self.edge_details(edge));
            svg.shape("path", &[("d", &line), ("class", &class), ("stroke-width", &Px(width)), ("style", &style)]);
            // A thin line is hard to point at.
            svg.shape("path", &[("d", &line), ("class", &"reach")]);
        });
    }
}

fn draw_outline(svg: &mut Svg, region: &Region, index: usize) {
    let shape = format!("M{}Z", region.outline.iter().copied().map(pair).collect::<Vec<_>>().join("L"));
    let class = format!("region {}", colour(index));
    svg.shape("path", &[("d", &shape), ("class", &class), ("stroke-width", &(2.0 * PADDING))]);
}

fn draw_node(svg: &mut Svg, node: &Node, style: &str) {
    let ([x, y], round) = (node.at, node.size[1] / 2.0);
    match node.label.as_slice() {
        [] => svg.dot(node.at, 5.0, &[("class", &"filled muted"), ("style", &style)]),
        [text] => {
            let [shape, ink] =
                if node.hosts.is_empty() { ["paper hollow muted", "muted"] } else { ["shape", "inside"] };
            svg.rounded(node.at, node.size, round, &[("class", &shape), ("style", &style)]);
            let ink = if style.is_empty() { ink } else { "inside" };
            svg.text((x, y - 0.5), &format!("middle small {ink}"), text);
        }
        [name, figures, ..] => {
            for shift in node.is_folded().then_some(SHEET_SHIFT).into_iter().chain([0.0]) {
                svg.rounded([x + shift, y - shift], node.size, 4.0, &[("class", &"shape"), ("style", &style)]);
            }
            svg.text((x, y - 6.0), "middle strong inside", name);
            svg.text((x, y + 7.0), "middle small inside", figures);
        }
    }
}
