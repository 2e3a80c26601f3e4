//! What all charts against time share: named rows, an axis under them, and marks that a page can zoom.

use crate::engine::TIME_PRECISION;
use crate::report::chart::{AXIS_HEIGHT, Axis, Frame, Ruler, Unit};
use crate::report::svg::{Attributes, Figure, Px, Svg, shortened, text_width};
use crate::runner::record::{Series, Timeline};

const WIDTH: f64 = 940.0;
const RIGHT: f64 = WIDTH - 24.0;
/// The most characters of a name in the margin.
pub const LABEL_LENGTH: usize = 26;
/// The room beside the name of a host for the numbers of its cores, or for the size of its group.
const HOST_EXTRAS: f64 = 32.0;

/// A chart in layers. Rows are added at its `bottom`.
pub struct Sheet {
    /// Behind the grid.
    pub back: Svg,
    /// Lines, whose ends zooming moves.
    pub arrows: Svg,
    /// Stretched by zooming.
    pub marks: Svg,
    /// Names on the marks, which zooming draws anew.
    pub captions: Svg,
    /// Above all, and never moved.
    pub front: Svg,
    pub left: f64,
    pub bottom: f64,
    top: f64,
    /// The height of the last name in the margin.
    labelled: f64,
    ruler: Ruler,
}

impl Sheet {
    /// One with room for these runs. Its margin depends on nothing else, so the charts of one run line up.
    pub fn new<'a>(timelines: impl Iterator<Item = &'a Timeline> + Clone, top: f64) -> Self {
        let end = timelines.clone().map(Timeline::end).fold(0.0, f64::max);
        let is_alone = timelines.clone().count() == 1;
        let margins = timelines.flat_map(|timeline| {
            let (platform, hosts) = (timeline.platform(), timeline.host_loads(usize::MAX));
            let links = super::load::busiest_links(timeline).into_iter().filter(|_| is_alone);
            let links = links.map(|(link, _)| text_width(&shortened(&platform.link_name(link), LABEL_LENGTH)));
            links.chain(hosts.into_iter().map(|load| text_width(&super::group_name(platform, &load)) + HOST_EXTRAS))
        });
        let left = margins.fold(60.0, f64::max).ceil() + 12.0;
        let ruler = Axis::new("time", Unit::Seconds).span(if end >= TIME_PRECISION { end } else { 1.0 }, 9.0);
        let [back, arrows, marks, captions, front] = Default::default();
        Self { back, arrows, marks, captions, front, left, bottom: top, top, labelled: f64::NEG_INFINITY, ruler }
    }

    pub fn width(&self) -> f64 {
        RIGHT - self.left
    }

    pub fn x(&self, date: f64) -> f64 {
        self.frame().x(&self.ruler, date)
    }

    /// Writes a name in the margin, this far from the frame, unless the last one is in its way.
    pub fn label(&mut self, y: f64, indent: f64, name: &str) {
        if y - self.labelled >= 13.0 {
            self.front.text((self.left - 8.0 - indent, y), "end", name);
            self.labelled = y;
        }
    }

    pub fn finish(self, title: &str) -> Figure {
        let (frame, mut svg) = (self.frame(), self.back);
        frame.draw_x_axis(&mut svg, &self.ruler);
        let (x, y, width, height) =
            (Px(frame.left), Px(frame.top), Px(RIGHT - frame.left), Px(frame.bottom - frame.top));
        let window: Attributes = &[
            ("class", &"timeline"),
            ("x", &x),
            ("y", &y),
            ("width", &width),
            ("height", &height),
            ("viewBox", &format!("{x} {y} {width} {height}")),
            // In the unit of the axis.
            ("data-end", &(self.ruler.high / Unit::Seconds.multiple(self.ruler.high).0)),
        ];
        svg.nest("svg", window, |svg| {
            svg.nest("g", &[("class", &"arrows")], |svg| svg.append(&self.arrows));
            svg.nest("g", &[("class", &"marks")], |svg| svg.append(&self.marks));
            svg.nest("g", &[("class", &"captions")], |svg| svg.append(&self.captions));
        });
        svg.append(&self.front);
        svg.finish(title, (WIDTH, frame.bottom + AXIS_HEIGHT))
    }

    fn frame(&self) -> Frame {
        Frame { left: self.left, right: RIGHT, top: self.top, bottom: self.bottom + 4.0 }
    }
}

/// The intervals over which a run's series are summed, `merged` at a time.
pub fn intervals(timeline: &Timeline, merged: u32) -> impl Iterator<Item = (f64, f64)> + use<> {
    let (end, width) = (timeline.end(), Series::width_at(timeline.end()) * f64::from(merged));
    (0..(end / width).ceil() as usize).map(move |index| (index as f64 * width, end.min((index + 1) as f64 * width)))
}

/// The stretches over which a series stays at one level, from 0 for nothing to `levels` for `full`.
pub fn stretches(timeline: &Timeline, series: &Series, full: f64, levels: u32) -> Vec<((f64, f64), u32)> {
    let mut stretches: Vec<((f64, f64), u32)> = Vec::new();
    for dates in intervals(timeline, 1) {
        let share = series.mean(dates, timeline.end()) / full;
        // The least use shows, but not what rounding leaves.
        let level = ((share * f64::from(levels)).round() as u32).clamp((share > 1e-9).into(), levels);
        match stretches.last_mut() {
            Some(((_, end), last)) if *last == level => *end = dates.1,
            _ => stretches.push((dates, level)),
        }
    }
    stretches
}

/// The `d` of a rectangle between two dates.
pub fn block(sheet: &Sheet, (from, to): (f64, f64), top: f64, height: f64) -> String {
    format!("M{} {}H{}v{}H{0}z", Px(sheet.x(from)), Px(top), Px(sheet.x(to)), Px(height))
}
