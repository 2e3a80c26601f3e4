//! The actors of a deployment, in the spelling and the units of version 4.1.

use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::format::platform::dialect::{self, Generation};
use crate::format::xml::{Element, Event, Tag, XmlReader};
use crate::source::{Source, Span};
use crate::units::Dimension;

/// What a bare number of flops or bytes stands for in version 0.
const MILLION: f64 = 1e6;

/// An `<actor>` and its children.
pub(super) type Actor = (Tag, Vec<Tag>);

/// The actors of a file that has been read without an error.
pub(super) fn read(source: &Arc<Source>, diagnostics: &mut Diagnostics) -> Result<Vec<Actor>, Diagnostic> {
    let (mut xml, mut known) = (XmlReader::open(source)?, Diagnostics::default());
    let (mut actors, mut in_millions) = (Vec::new(), false);
    while let Some(event) = xml.next_event(&mut known)? {
        let Event::Start(element) = event else { continue };
        match dialect::Tag::of(element, None) {
            Some((dialect::Tag::Root, _)) => in_millions = Generation::of(element)? == Some(Generation::V0),
            Some((dialect::Tag::Actor, _)) => {
                let (tag, function) = (actor_tag(element), element.require("function")?);
                let (function, span) = (function.value().to_owned(), function.span());
                let (mut arguments, properties) = children(&mut xml, &mut known)?;
                if in_millions && let Err(doubt) = scale(&function, &mut arguments) {
                    diagnostics.push_folded("unscaled arguments", || doubt.at(source, Span { width: 0, ..span }));
                }
                let arguments = arguments.iter().map(|value| Tag::new("argument").with("value", value));
                actors.push((tag, arguments.chain(properties).collect()));
            }
            _ => {}
        }
    }
    Ok(actors)
}

fn actor_tag(element: &Element) -> Tag {
    let text = |name| element.get(name).map(|found| found.value().trim());
    // SimGrid drops the unit of a date.
    let date = |name| Dimension::Time.parse(text(name)?).ok();
    Tag::new("actor")
        .maybe("host", text("host"))
        .maybe("function", text("function"))
        .maybe("start_time", date("start_time"))
        .maybe("kill_time", date("kill_time"))
        .maybe("on_failure", text("on_failure").map(str::to_uppercase))
}

/// The values of the arguments, and the properties.
fn children(xml: &mut XmlReader, known: &mut Diagnostics) -> Result<(Vec<String>, Vec<Tag>), Diagnostic> {
    let (mut arguments, mut properties) = (Vec::new(), Vec::new());
    while let Some(child) = xml.child(known)? {
        let value = child.require("value")?.value();
        match child.get("id") {
            Some(id) if child.is("prop") => {
                properties.push(Tag::new("prop").with("id", id.value()).with("value", value))
            }
            _ => arguments.push(value.to_owned()),
        }
        xml.skip(known)?;
    }
    Ok((arguments, properties))
}

fn is_number(text: &str) -> bool {
    text.trim().parse::<f64>().is_ok()
}

/// Multiplies the number that ends a text, if it has no unit.
fn scale_last(text: &mut String) {
    let start = text.trim_end().rfind([' ', '=']).map_or(0, |at| at + 1);
    if let Ok(number) = text[start..].trim().parse::<f64>() {
        text.replace_range(start.., &(number * MILLION).to_string());
    }
}

/// Turns millions of flops and bytes into flops and bytes. Only the function tells which arguments those are.
fn scale(function: &str, arguments: &mut [String]) -> Result<(), Diagnostic> {
    let first = arguments.iter().position(|argument| is_number(argument)).unwrap_or_default();
    let numbers = arguments[first..].iter().take_while(|argument| is_number(argument)).count();
    let sized: &[&str] = match function.rsplit('.').next().unwrap_or(function).to_lowercase().as_str() {
        "master" if numbers == 3 => {
            arguments[first + 1..first + 3].iter_mut().for_each(scale_last);
            &["result_bytes"]
        }
        "script" => &["compute", "send", "isend", "read", "write"],
        "slave" | "worker" | "forwarder" => &[],
        _ if arguments.iter().any(|argument| argument.rsplit('=').next().is_some_and(is_number)) => {
            let message =
                format!("version 0 counts in millions, and the numbers given to `{function}` are left as they are");
            return Err(Diagnostic::warning(message).help("multiply those that are flops or bytes by a million"));
        }
        _ => &[],
    };
    let is_sized = |text: &&mut String| {
        text.trim().split([' ', '=']).next().is_some_and(|word| sized.contains(&word.to_lowercase().as_str()))
    };
    arguments.iter_mut().filter(is_sized).for_each(scale_last);
    Ok(())
}
