//! Line and bar charts, read back as XML.

use gridloom::report::chart::{Axis, Bar, BarChart, LineChart, Point, Series};
use gridloom::runner::Measure;
use gridloom::study::Estimate;
use proptest::prelude::*;
use quick_xml::events::Event;

use super::AWKWARD;
use crate::support::seeded;

/// The content of all elements of this name, in a document that must be well formed.
pub fn contents(svg: &str, name: &str) -> Vec<String> {
    let (mut reader, mut found) = (quick_xml::Reader::from_str(svg), Vec::new());
    let mut start = 0;
    loop {
        let before = reader.buffer_position() as usize;
        match reader.read_event().unwrap() {
            Event::Start(_) => start = reader.buffer_position() as usize,
            Event::End(_) if svg[before..].starts_with(&format!("</{name}>")) => {
                found.push(quick_xml::escape::unescape(&svg[start..before]).unwrap().into_owned());
            }
            Event::Eof => return found,
            _ => {}
        }
    }
}

fn line(name: &str, points: &[(f64, f64)]) -> String {
    let series = vec![Series { name: name.into(), points: points.iter().map(|&(x, y)| Point::exact(x, y)).collect() }];
    let (x, y) = (Axis::new("bytes_per_task", Measure::Size), Axis::new("makespan", Measure::Time));
    LineChart { title: name.into(), x, y, series }.figure().svg
}

#[test]
fn a_linear_axis_has_round_ticks_and_its_unit_in_the_title() {
    let texts = contents(&line("s", &[(1e6, 0.01), (7e6, 0.058)]), "text");
    let (y, x) = ("0|10|20|30|40|50|60|makespan (ms)", "0|1|2|3|4|5|6|7|bytes per task (MB)");
    assert_eq!(texts.join("|"), format!("s|{y}|{x}"));
}

#[test]
fn values_across_decades_get_a_logarithmic_axis_with_units_on_its_ticks() {
    let texts = contents(&line("s", &[(1e3, 1.0), (1e6, 2.0)]), "text").join("|");
    assert!(texts.ends_with("1 kB|10 kB|100 kB|1 MB|bytes per task"), "{texts}");
}

#[test]
fn bars_show_their_intervals_their_bound_and_why_one_is_missing() {
    let bar = |name: &str, value| Bar { name: name.into(), value, remark: "overloaded".into() };
    let bars =
        vec![bar("x", Estimate { mean: Some(4.0), low: Some(3.5), high: Some(4.5) }), bar("y", Estimate::default())];
    let (axis, bound) = (Axis::new("makespan", Measure::Time), Some(("lower bound".into(), 3.0)));
    let texts = contents(&BarChart { title: "t".into(), axis, bars, bound }.figure().svg, "text").join("|");
    assert_eq!(texts, "0|1|2|3|4|5|makespan (s)|x|4 s ± 500 ms|y|overloaded|lower bound: 3 s");
}

#[test]
fn names_stay_text() {
    assert_eq!(contents(&line(AWKWARD.0, &[(1.0, 1.0)]), "text")[0], AWKWARD.0);
    assert_eq!(contents(&line("bell\u{7}", &[]), "text")[0], "bell\u{fffd}");
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_numbers_give_a_small_drawing_with_finite_coordinates(
        points in prop::collection::vec((any::<f64>(), prop_oneof![any::<f64>(), Just(1.0), Just(f64::NAN)]), 0..4),
    ) {
        let svg = line("s", &points);
        prop_assert!(svg.len() < 30_000 && !svg.contains("\"NaN") && !svg.contains("\"inf"), "{svg}");
    }
}
