//! Horizontal bars with intervals and a bound.

use super::axis::{Axis, Ruler};
use super::frame::{AXIS_HEIGHT, Frame};
use crate::report::svg::{Figure, Svg, shortened, text_width};
use crate::study::Estimate;

const FRAME_WIDTH: f64 = 460.0;
const ROW_HEIGHT: f64 = 26.0;
const BAR_HEIGHT: f64 = 16.0;

/// One quantity for each of some named things.
#[derive(Clone, Debug)]
pub struct BarChart {
    /// What it shows. It is not drawn, as a page or a paper has its own caption.
    pub title: String,
    /// The axis along the bars. A logarithmic one has no 0 for bars to start from, so it shows dots.
    pub axis: Axis,
    /// From the top down.
    pub bars: Vec<Bar>,
    /// A line across all bars, with its name, such as `lower bound`.
    pub bound: Option<(String, f64)>,
}

/// One bar.
#[derive(Clone, Debug)]
pub struct Bar {
    /// What it stands for.
    pub name: String,
    /// Its length and interval.
    pub value: Estimate,
    /// Shown in its place where it has no mean, such as `overloaded`.
    pub remark: String,
}

impl BarChart {
    /// Draws it.
    pub fn figure(&self) -> Figure {
        let names: Vec<_> = self.bars.iter().map(|bar| shortened(&bar.name, 56)).collect();
        let labels: Vec<_> = self.bars.iter().map(|bar| self.label(bar)).collect();
        let widest = |texts: &[String]| texts.iter().map(|text| text_width(text)).fold(0.0, f64::max);
        let (left, top) = (widest(&names) + 20.0, if self.bound.is_some() { 28.0 } else { 10.0 });
        let frame = Frame { left, right: left + FRAME_WIDTH, top, bottom: top + ROW_HEIGHT * names.len() as f64 + 4.0 };
        let (ruler, mut svg) = (self.ruler(), Svg::default());
        frame.draw_x_axis(&mut svg, &ruler);
        for (row, bar) in self.bars.iter().enumerate() {
            let y = top + ROW_HEIGHT * (row as f64 + 0.5);
            svg.nest("g", &[], |svg| {
                svg.tip(&format!("{}\n{}: {}", bar.name, self.axis.title, labels[row]));
                svg.text((left - 8.0, y), "end", &names[row]);
                let end = draw_bar(svg, &bar.value, |value| frame.x(&ruler, value), ruler.is_log, y);
                svg.text((end.unwrap_or(left) + 8.0, y), "muted", &labels[row]);
            });
        }
        if let Some((name, value)) = &self.bound {
            let x = frame.x(&ruler, *value);
            svg.line((x, top - 6.0), (x, frame.bottom), "curve dashed c3");
            let text = format!("{name}: {}", self.axis.unit.show(*value));
            svg.text((x.max(text_width(&text) / 2.0 + 4.0), top - 16.0), "middle c3", &text);
        }
        svg.finish(&self.title, (frame.right + (widest(&labels) + 14.0).max(70.0), frame.bottom + AXIS_HEIGHT))
    }

    fn label(&self, bar: &Bar) -> String {
        bar.value.mean.map_or_else(|| shortened(&bar.remark, 40), |_| self.axis.unit.show_estimate(&bar.value))
    }

    fn ruler(&self) -> Ruler {
        let means: Vec<_> = self.bars.iter().filter_map(|bar| bar.value.mean).collect();
        let intervals = self.bars.iter().flat_map(|bar| [bar.value.low, bar.value.high]).flatten();
        let ends: Vec<_> = intervals.chain(self.bound.iter().map(|(_, value)| *value)).chain([0.0]).collect();
        self.axis.fit(&means, &ends, 6.0)
    }
}

/// Returns where the bar or its interval ends.
fn draw_bar(svg: &mut Svg, value: &Estimate, x: impl Fn(f64) -> f64, as_dot: bool, y: f64) -> Option<f64> {
    let (zero, mean) = (x(0.0), x(value.mean?));
    if as_dot {
        svg.line((zero, y), (mean, y), "rule dotted muted");
        svg.rect((mean - 4.0, y - 4.0), (8.0, 8.0), "filled c0");
    } else {
        svg.rect((zero.min(mean), y - BAR_HEIGHT / 2.0), ((mean - zero).abs(), BAR_HEIGHT), "filled c0");
    }
    let Some((low, high)) = value.low.zip(value.high).filter(|(low, high)| low < high) else {
        return Some(mean.max(zero));
    };
    svg.line((x(low), y), (x(high), y), "rule");
    [low, high].into_iter().for_each(|end| svg.line((x(end), y - 4.0), (x(end), y + 4.0), "rule"));
    Some(x(high).max(zero))
}
