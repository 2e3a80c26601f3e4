//! The key to a chart's colours, above its frame.

use crate::report::svg::{Svg, shortened, text_width};

const LINE_HEIGHT: f64 = 19.0;
/// The room for each entry's sample.
pub const SAMPLE_WIDTH: f64 = 22.0;

/// Draws names in rows between two edges, and returns the height below them.
///
/// `sample` draws what stands before the name of this index, from the middle of its left edge.
pub fn draw_legend<'a>(
    svg: &mut Svg,
    names: impl IntoIterator<Item = &'a str>,
    (left, right): (f64, f64),
    sample: impl Fn(&mut Svg, usize, (f64, f64)),
) -> f64 {
    let (mut x, mut y, mut bottom) = (left, 14.0, 14.0);
    for (index, name) in names.into_iter().enumerate() {
        let name = shortened(name, 80);
        let width = SAMPLE_WIDTH + 6.0 + text_width(&name);
        if x > left && x + width > right {
            (x, y) = (left, y + LINE_HEIGHT);
        }
        sample(svg, index, (x, y));
        svg.text((x + SAMPLE_WIDTH + 6.0, y), "key", &name);
        (x, bottom) = (x + width + 16.0, y + LINE_HEIGHT);
    }
    bottom
}
