//! Text in Graphviz's language.

/// A quoted string that a label shows as it is. Graphviz would expand `\N` and `&amp;`.
pub(super) fn quoted(text: &str) -> String {
    let plain = text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace('\n', "\\n");
    format!("\"{}\"", plain.replace(char::is_control, "\u{fffd}"))
}
