//! The rectangle in which a chart's marks stand, with its grid and axes.

use super::axis::Ruler;
use crate::report::svg::{Px, Svg, text_width};

/// The room that ticks and a title take under a frame.
pub const AXIS_HEIGHT: f64 = 46.0;
const TICK: f64 = 4.0;

/// Its edges, in pixels.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub left: f64,
    pub right: f64,
    pub top: f64,
    pub bottom: f64,
}

impl Frame {
    pub fn x(&self, ruler: &Ruler, value: f64) -> f64 {
        self.left + ruler.place(value) * (self.right - self.left)
    }

    pub fn y(&self, ruler: &Ruler, value: f64) -> f64 {
        self.bottom - ruler.place(value) * (self.bottom - self.top)
    }

    pub fn draw_x_axis(&self, svg: &mut Svg, ruler: &Ruler) {
        svg.nest("g", &[("class", &"x-axis")], |svg| {
            for (value, label) in &ruler.ticks {
                let x = self.x(ruler, *value);
                let length = if label.is_empty() { TICK / 2.0 } else { TICK };
                svg.line((x, self.bottom), (x, self.bottom + length), "rule muted");
                if !label.is_empty() {
                    svg.line((x, self.top), (x, self.bottom), "rule faint");
                    svg.text((x, self.bottom + 14.0), "middle muted", label);
                }
            }
        });
        svg.line((self.left, self.bottom), (self.right, self.bottom), "rule muted");
        svg.text(((self.left + self.right) / 2.0, self.bottom + 33.0), "middle", &ruler.title);
    }

    pub fn draw_y_axis(&self, svg: &mut Svg, ruler: &Ruler) {
        for (value, label) in &ruler.ticks {
            let y = self.y(ruler, *value);
            let length = if label.is_empty() { TICK / 2.0 } else { TICK };
            svg.line((self.left - length, y), (self.left, y), "rule muted");
            if !label.is_empty() {
                svg.line((self.left, y), (self.right, y), "rule faint");
                svg.text((self.left - 8.0, y), "end muted", label);
            }
        }
        svg.line((self.left, self.top), (self.left, self.bottom), "rule muted");
        let (x, y) = (self.left - y_axis_width(ruler) + 12.0, (self.top + self.bottom) / 2.0);
        let turned = format!("translate({} {}) rotate(-90)", Px(x), Px(y));
        svg.nest("g", &[("transform", &turned)], |svg| svg.text((0.0, 0.0), "middle", &ruler.title));
    }
}

/// The room that ticks and a title take to the left of a frame.
pub fn y_axis_width(ruler: &Ruler) -> f64 {
    36.0 + ruler.ticks.iter().map(|(_, label)| text_width(label)).fold(0.0, f64::max)
}

/// The `d` of a path through these points.
pub fn polyline(points: impl IntoIterator<Item = (f64, f64)>) -> String {
    let points: Vec<_> = points.into_iter().map(|(x, y)| format!("{} {}", Px(x), Px(y))).collect();
    format!("M{}", points.join("L"))
}
