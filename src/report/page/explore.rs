//! Drawings of graphs that can be zoomed, searched and picked from.

use serde::Serialize;

use super::{Figure, Page};

impl Page {
    /// Adds a drawing whose nodes have the class `node` and a `data-name`.
    ///
    /// `script` runs after explore.js and in its scope, where it finds `data`.
    pub(in crate::report) fn explorable(
        &mut self,
        figure: Figure,
        caption: &str,
        script: &'static str,
        data: &impl Serialize,
    ) {
        // Outside a string, JSON has no `<`. Inside one, it could end the script.
        let data = serde_json::to_string(data).expect("the data has no map").replace('<', "\\u003c");
        self.figure(figure, caption);
        let shared = include_str!("explore.js");
        self.add(format!("<script>(() => {{\n\"use strict\";\nconst data = {data};\n{shared}{script}}})();</script>"));
    }
}
