//! Pages in headless Chromium.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

/// Runs before the page's own scripts. It notes their errors, and offers what a user's hands would do.
const PRELUDE: &str = r#"<script>
const errors = [];
addEventListener("error", (event) => errors.push(event.message ?? "a resource failed"), true);
addEventListener("unhandledrejection", (event) => errors.push(String(event.reason)));
console.error = (...words) => errors.push(words.join(" "));
const $ = (selector) => document.querySelector(selector);
const $$ = (selector) => [...document.querySelectorAll(selector)];
const point = (element, kind, Kind = PointerEvent, more = {}) => {
  const box = element.getBoundingClientRect();
  const place = { clientX: box.x + box.width / 2, clientY: box.y + box.height / 2 };
  element.dispatchEvent(new Kind(kind, { bubbles: true, cancelable: true, ...place, ...more }));
};
const click = (element) => point(element, "click");
const hover = (element) => {
  ["pointerover", "pointermove"].forEach((kind) => point(element, kind));
  return $("[role=tooltip]").hidden ? null : $("[role=tooltip]").textContent;
};
const wheel = (element, deltaY) => point(element, "wheel", WheelEvent, { deltaY });
const type = (input, text) => ((input.value = text), input.dispatchEvent(new Event("input")));
const press = (input, key) => input.dispatchEvent(new KeyboardEvent("keydown", { key }));
</script>"#;

/// Loads a page, runs the body of a JavaScript function in it, and gives what that returns.
///
/// The body may use `$`, `$$`, `click`, `hover`, `wheel`, `type` and `press`. Any error on the page fails the test.
/// Where Chromium is not installed, it prints a note and gives `None`.
#[track_caller]
pub fn evaluate(page: &Path, body: &str) -> Option<Value> {
    let scratch = tempfile::tempdir().unwrap();
    let probe = format!(
        "<script>addEventListener('load', () => {{ let value = null;
        try {{ value = (() => {{ {body} }})() ?? null; }} catch (error) {{ errors.push(String(error.stack)); }}
        document.documentElement.textContent = 'RESULT' + JSON.stringify({{ value, errors }})
            .replace(/[^ -%'-;=?-~]/g, (letter) => '\\\\u' + letter.charCodeAt(0).toString(16).padStart(4, '0')) + 'RESULT';
        }});</script>"
    );
    let html = fs::read_to_string(page).unwrap().replacen("</title>", &format!("</title>{PRELUDE}{probe}"), 1);
    let copy = scratch.path().join("page.html");
    fs::write(&copy, html).unwrap();
    let mut chromium = Command::new("chromium");
    chromium.args(["--headless", "--disable-gpu", "--disable-background-networking", "--window-size=1280,900"]);
    chromium.args(is_root(&copy).then_some("--no-sandbox"));
    chromium.arg(format!("--user-data-dir={}", scratch.path().join("profile").display()));
    let output = match chromium.args(["--timeout=60000", "--dump-dom"]).arg(&copy).output() {
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => {
            // Written directly, as the test harness hides what `eprintln!` says in a test that passes.
            std::io::Write::write_all(&mut std::io::stderr(), b"note: no chromium on PATH, page not tested\n").unwrap();
            return None;
        }
        other => other.unwrap(),
    };
    let dom = String::from_utf8_lossy(&output.stdout);
    let result = dom.split("RESULT").nth(1).and_then(|json| serde_json::from_str::<Value>(json).ok());
    let mut result = result.unwrap_or_else(|| panic!("no result: {}", String::from_utf8_lossy(&output.stderr)));
    assert_eq!(result["errors"], Value::Array(Vec::new()));
    Some(result["value"].take())
}

/// Whether root owns a file that was just made. Chromium's sandbox does not start for root.
fn is_root(own_file: &Path) -> bool {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::uid(&fs::metadata(own_file).unwrap()) == 0;
    #[cfg(not(unix))]
    return false;
}
