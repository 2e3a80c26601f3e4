//! Lines with interval bands.

use super::axis::{Axis, Ruler};
use super::frame::{AXIS_HEIGHT, Frame, polyline, y_axis_width};
use super::legend::{SAMPLE_WIDTH, draw_legend};
use crate::report::svg::{Figure, Px, Svg, colour};
use crate::study::Estimate;

const WIDTH: f64 = 680.0;
const FRAME_HEIGHT: f64 = 310.0;
/// On a longer line, markers would hide it.
const MARKED_POINTS: usize = 30;
/// More tooltips than this would lie on each other.
const TIPS: usize = 200;

/// Shapes and dashes tell the lines apart in print without colour. Each path is about the origin.
const MARKERS: [&str; 6] = [
    "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
    "m-3.2-3.2h6.4v6.4h-6.4z",
    "m0-4.5l4.2 7.5h-8.4z",
    "m0-4.5l4.5 4.5l-4.5 4.5l-4.5-4.5z",
    "m0 4.5l4.2-7.5h-8.4z",
    "m-1.3-4.3h2.6v3h3v2.6h-3v3h-2.6v-3h-3v-2.6h3z",
];
const DASHES: [&str; 3] = ["", " dashed", " dotted"];

/// One quantity against another, with a line for each series.
#[derive(Clone, Debug)]
pub struct LineChart {
    /// What it shows. It is not drawn, as a page or a paper has its own caption.
    pub title: String,
    /// The horizontal axis.
    pub x: Axis,
    /// The vertical axis.
    pub y: Axis,
    /// They get their colours in this order.
    pub series: Vec<Series>,
}

/// One line.
#[derive(Clone, Debug)]
pub struct Series {
    /// Its entry in the legend.
    pub name: String,
    /// From left to right. One without a mean leaves a gap.
    pub points: Vec<Point>,
}

/// One point of a line.
#[derive(Clone, Copy, Debug)]
pub struct Point {
    /// Its place from left to right.
    pub x: f64,
    /// Its height, and that of the band around it.
    pub y: Estimate,
}

impl Point {
    /// One without an interval.
    pub fn exact(x: f64, y: f64) -> Self {
        Self { x, y: Estimate { mean: Some(y), low: None, high: None } }
    }

    fn mean(&self) -> Option<f64> {
        self.y.mean.filter(|mean| mean.is_finite() && self.x.is_finite())
    }
}

struct Plot {
    frame: Frame,
    x: Ruler,
    y: Ruler,
}

impl Plot {
    /// Where a point is, or one end of its interval.
    fn at(&self, point: &Point, end: Option<f64>) -> (f64, f64) {
        let height = end.filter(|end| end.is_finite()).or(point.y.mean).unwrap_or_default();
        (self.frame.x(&self.x, point.x), self.frame.y(&self.y, height))
    }
}

impl LineChart {
    /// Draws it.
    pub fn figure(&self) -> Figure {
        let points = || self.series.iter().flat_map(|series| &series.points);
        let ends: Vec<_> = points().flat_map(|point| [point.y.low, point.y.high]).flatten().collect();
        let x = self.x.fit(&points().map(|point| point.x).collect::<Vec<_>>(), &[], 7.0);
        let y = self.y.fit(&points().filter_map(Point::mean).collect::<Vec<_>>(), &ends, 6.0);

        let mut svg = Svg::default();
        let (left, right) = (y_axis_width(&y), WIDTH - 30.0);
        let names = self.series.iter().map(|series| series.name.as_str());
        let top = draw_legend(&mut svg, names, (left, WIDTH), |svg, index, (x, y)| {
            svg.line((x, y), (x + SAMPLE_WIDTH, y), &self.line_class(index));
            self.draw_marker(svg, index, (x + SAMPLE_WIDTH / 2.0, y));
        });
        let plot = Plot { frame: Frame { left, right, top, bottom: top + FRAME_HEIGHT }, x, y };
        plot.frame.draw_y_axis(&mut svg, &plot.y);
        plot.frame.draw_x_axis(&mut svg, &plot.x);
        // The first series comes on top, and all tooltips above all lines.
        (0..self.series.len()).rev().for_each(|index| self.draw_line(&mut svg, &plot, index));
        (0..self.series.len()).rev().for_each(|index| self.draw_points(&mut svg, &plot, index));
        svg.finish(&self.title, (WIDTH, plot.frame.bottom + AXIS_HEIGHT))
    }

    fn is_marked(&self, index: usize) -> bool {
        self.series[index].points.len() <= MARKED_POINTS
    }

    fn line_class(&self, index: usize) -> String {
        let dash = if self.is_marked(index) { index / MARKERS.len() } else { index };
        format!("curve {}{}", colour(index), DASHES[dash % DASHES.len()])
    }

    fn draw_marker(&self, svg: &mut Svg, index: usize, (x, y): (f64, f64)) {
        if self.is_marked(index) {
            let path = format!("M{} {}{}", Px(x), Px(y), MARKERS[index % MARKERS.len()]);
            svg.shape("path", &[("d", &path), ("class", &format_args!("filled {}", colour(index)))]);
        }
    }

    fn draw_line(&self, svg: &mut Svg, plot: &Plot, index: usize) {
        for stretch in self.series[index].points.split(|point| point.mean().is_none()) {
            if let [alone] = stretch {
                let (low, high) = (plot.at(alone, alone.y.low), plot.at(alone, alone.y.high));
                svg.line(low, high, &format!("rule {}", colour(index)));
            } else if !stretch.is_empty() {
                if stretch.iter().any(|point| point.y.low < point.y.high) {
                    let upper = stretch.iter().map(|point| plot.at(point, point.y.high));
                    let band = polyline(upper.chain(stretch.iter().rev().map(|point| plot.at(point, point.y.low))));
                    svg.shape("path", &[("d", &band), ("class", &format_args!("band {}", colour(index)))]);
                }
                let line = polyline(stretch.iter().map(|point| plot.at(point, None)));
                svg.shape("path", &[("d", &line), ("class", &self.line_class(index))]);
            }
        }
    }

    fn draw_points(&self, svg: &mut Svg, plot: &Plot, index: usize) {
        let Series { name, points } = &self.series[index];
        for point in points.iter().filter(|point| point.mean().is_some()).step_by(points.len() / TIPS + 1) {
            let (x, y) = plot.at(point, None);
            self.draw_marker(svg, index, (x, y));
            let (across, up) = (self.x.unit.show(point.x), self.y.unit.show_estimate(&point.y));
            let tip = format!("{name}\n{}: {across}\n{}: {up}", self.x.title, self.y.title);
            svg.shape_with_tip("circle", &[("cx", &Px(x)), ("cy", &Px(y)), ("r", &7), ("class", &"target")], &tip);
        }
    }
}
