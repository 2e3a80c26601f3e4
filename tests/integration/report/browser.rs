//! Reports in headless Chromium. Each test also fails on any error in the page.

use serde_json::json;

use super::charts::contents;
use super::pages::fork;
use super::{AWKWARD, PLAIN};
use crate::browser::evaluate;
use crate::support::gridloom_in;

/// What a reader would see or do. `drag` takes shares of the first chart's width.
const HELPERS: &str = r#"
    const bar = (name) => $(`[data-name="${name}"]`);
    const ticks = (chart) => [...$$(".x-axis")[chart].querySelectorAll("text")].map((text) => text.textContent).join(" ");
    const push = (label) => click($$("button").find((button) => button.textContent === label));
    const frame = $(".timeline");
    const at = (share) => {
        const x = frame.x.baseVal.value + share * frame.width.baseVal.value;
        return { clientX: new DOMPoint(x, 0).matrixTransform(frame.ownerSVGElement.getScreenCTM()).x };
    };
    const drag = (from, to) => {
        point(frame, "pointerdown", PointerEvent, at(from));
        ["pointermove", "pointerup"].forEach((type) => point(frame, type, PointerEvent, at(to)));
    };
"#;

fn in_report(command: &str, body: &str) -> Option<serde_json::Value> {
    let files = fork(AWKWARD.0);
    assert_eq!(gridloom_in(&files, &format!("{command} p.xml w.json {PLAIN} --report r.html")).code, 0);
    evaluate(&files.path().join("r.html"), &format!("{HELPERS}{body}"))
}

#[test]
fn pointing_at_a_bar_tells_of_it_and_names_stay_text() {
    let body = "return [hover(bar('long')), hover($('h1')), hover(bar('short')), $$('b').length];";
    let Some(seen) = in_report("run", body) else { return };
    let long = format!("long\n4 Gflop on {}\n0 s to 4 s (4 s)\non the critical path", AWKWARD.0);
    assert_eq!(seen, json!([long, null, "short\n1 Gflop on a\n0 s to 1 s (1 s)", 0]));
}

#[test]
fn zooming_stretches_the_bars_and_redraws_the_axes_of_all_charts() {
    // The run lasts 6.5 s. The middle half is from 1.625 to 4.875, and the last 21% from 5.135.
    let body = r#"
        const width = () => bar("last").getBoundingClientRect().width;
        const [whole, seen] = [width(), {}];
        const note = (step) => (seen[step] = [Math.round(width() / whole), ticks(0), ticks(2) === ticks(0)]);
        note("start"), push("+"), note("button"), push("Reset"), note("reset"), drag(0.79, 1), note("drag");
        seen.names = [...$(".captions").children].map((name) => name.textContent);
        point(frame, "dblclick", MouseEvent), wheel(frame, -100), note("scroll");
        point(frame, "wheel", WheelEvent, { deltaY: -100, ctrlKey: true, ...at(0) }), note("wheel");
        return seen;"#;
    let Some(seen) = in_report("run", body) else { return };
    let whole = json!([1, "0 1 2 3 4 5 6", true]);
    let expected = json!({
        "start": whole, "reset": whole, "scroll": whole,
        "button": [2, "2.0 2.5 3.0 3.5 4.0 4.5", true],
        "drag": [5, "5.2 5.4 5.6 5.8 6.0 6.2 6.4", true],
        "names": ["last"],
        "wheel": [2, "0.0 0.5 1.0 1.5 2.0 2.5 3.0", true],
    });
    assert_eq!(seen, expected);
}

#[test]
fn every_chart_of_a_comparison_can_be_saved_as_it_is_shown() {
    let body = r#"
        const saved = [];
        window.Blob = class { constructor([text]) { saved.push(text); } };
        URL.createObjectURL = () => "";
        HTMLAnchorElement.prototype.click = function () { saved.push(this.download); };
        push("+");
        $$("[data-save]").forEach(click);
        return saved;"#;
    let Some(saved) = in_report("compare --strategy heft", body) else { return };
    assert_eq!([&saved[1], &saved[3]], ["ranking.svg", "gantt-chart.svg"]);
    let texts = contents(saved[2].as_str().unwrap(), "text");
    assert!(texts.contains(&AWKWARD.0.into()) && texts.contains(&"2.5".into()), "{texts:?}");
}
