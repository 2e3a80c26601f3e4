//! The values of attributes, as the file's generation means them.

use super::dialect::{Generation, RENAMED, Tag};
use super::{Fatal, Reader};
use crate::diagnostic::Diagnostic;
use crate::format::xml::{Attribute, Element, XmlReader};
use crate::spec::choose;
use crate::units::{Dimension, Spelling};

/// Stands in for a figure that is missing or wrong. The error is already reported, so no run ever sees it.
pub(super) const STAND_IN: f64 = 1.0;

pub(super) type Properties = Vec<(String, String)>;

impl Reader {
    pub(super) fn is_modern(&self) -> bool {
        self.generation == Some(Generation::V4)
    }

    /// An attribute by its current name, or by its old one.
    pub(super) fn get<'e>(&mut self, element: &'e Element, name: &str) -> Option<Attribute<'e>> {
        let Some(&(_, old_name, last)) = RENAMED.iter().find(|(current, ..)| *current == name) else {
            return element.get(name);
        };
        match (element.get(name), element.get(old_name)) {
            (Some(current), Some(old)) if current.value() != old.value() => {
                self.diagnostics.push_folded("both names", || {
                    old.error(format!("`{old_name}` is the old name of `{name}`, and the two differ"))
                        .help(format!("remove `{old_name}`"))
                });
                Some(current)
            }
            (None, Some(old)) if self.generation > Some(last) => {
                self.diagnostics.push_folded("old attribute", || {
                    Diagnostic::warning(format!("`{old_name}` is read as `{name}`; SimGrid refuses it in this version"))
                        .at(element.source(), old.name_span())
                        .help(format!("write `{name}`"))
                });
                Some(old)
            }
            (current, old) => current.or(old),
        }
    }

    /// The `id` of a declaration.
    pub(super) fn id<'e>(&mut self, element: &'e Element) -> Option<Attribute<'e>> {
        let id = self.get(element, "id")?;
        if id.value().trim().is_empty() {
            self.diagnostics.push_folded("empty id", || id.error("the id is empty").help("give it a name"));
        }
        Some(id)
    }

    /// The value of an attribute as `read` takes it. None if it is absent, or wrong, which is reported.
    pub(super) fn parsed<T, E: Into<Diagnostic>>(
        &mut self,
        element: &Element,
        name: &str,
        read: impl FnOnce(&str) -> Result<T, E>,
    ) -> Option<T> {
        let result = self.get(element, name)?.parse(read);
        self.diagnostics.keep("bad value", result)
    }

    pub(super) fn choice<T: Copy>(&mut self, element: &Element, name: &str, choices: &[(&str, T)]) -> Option<T> {
        self.parsed(element, name, |text| choose("value", text, choices))
    }

    /// None only if the attribute is absent.
    pub(super) fn quantity(&mut self, element: &Element, name: &str, dimension: Dimension) -> Option<f64> {
        let attribute = self.get(element, name)?;
        Some(self.quantity_in(attribute, attribute.value(), dimension))
    }

    /// A speed or a bandwidth that the element must have.
    pub(super) fn capacity(&mut self, element: &Element, name: &str, dimension: Dimension) -> f64 {
        self.quantity(element, name, dimension).unwrap_or(STAND_IN)
    }

    /// Quantities separated by commas: at least one.
    pub(super) fn quantities(&mut self, attribute: Option<Attribute<'_>>, dimension: Dimension) -> Vec<f64> {
        let Some(attribute) = attribute else { return vec![STAND_IN] };
        let text = attribute.value();
        let parts: Vec<&str> = text.trim_end().trim_end_matches(',').split(',').collect();
        let is_bare = |part: &&str| part.trim().parse::<f64>().is_ok();
        let has_leading_zero =
            |part: &&str| part.starts_with('0') && part[1..].starts_with(|c: char| c.is_ascii_digit());
        // `2,5Gf` and `1,000,000` are one number with a comma in it, not a list.
        if parts.iter().any(is_bare) && (!parts.iter().all(is_bare) || parts[1..].iter().any(has_leading_zero)) {
            return vec![self.quantity_in(attribute, text, dimension)];
        }
        parts.into_iter().map(|part| self.quantity_in(attribute, part, dimension)).collect()
    }

    /// `text` is the attribute's value, or a part of it.
    pub(super) fn quantity_in(&mut self, attribute: Attribute<'_>, text: &str, dimension: Dimension) -> f64 {
        let parsed = attribute.parse(|_| dimension.parse_spelled(text));
        let Some((value, spelling)) = self.diagnostics.keep("bad value", parsed) else { return STAND_IN };
        let text = text.trim();
        match spelling {
            Spelling::Bare if self.is_modern() && value != 0.0 => self.diagnostics.push_folded("bare number", || {
                attribute
                    .warning(format!("`{text}` has no unit, and is read as {}", dimension.show(value)))
                    .help(format!("if that is meant, write `{}`", dimension.spell(value)))
            }),
            Spelling::Bare => {
                return (value * self.generation.map_or(1.0, |generation| generation.bare_factor(dimension)))
                    .min(f64::MAX);
            }
            Spelling::Loose(exact) => self.diagnostics.push_folded("loose unit", || {
                let warning =
                    attribute.warning(format!("`{text}` is read as `{exact}`; SimGrid refuses this spelling"));
                warning.help(format!("write `{exact}`"))
            }),
            Spelling::Exact => {}
        }
        value
    }

    /// Whether an old `state` leaves a host or link on.
    pub(super) fn is_on(&mut self, element: &Element) -> bool {
        self.warn_if_removed(element, "state", "use a `state_file` that begins with `0 0`");
        self.choice(element, "state", &[("ON", true), ("OFF", false)]).unwrap_or(true)
    }

    /// For an attribute that version 4 no longer has.
    pub(super) fn warn_if_removed(&mut self, element: &Element, name: &str, help: &str) {
        if let Some(attribute) = element.get(name).filter(|_| self.is_modern()) {
            self.diagnostics.push_folded("removed attribute", || {
                attribute.warning(format!("`{name}` is honoured, but SimGrid refuses it in this version")).help(help)
            });
        }
    }

    pub(super) fn coordinates(&mut self, element: &Element) -> Option<[f64; 3]> {
        self.get(element, "coordinates").filter(|attribute| !attribute.value().trim().is_empty())?;
        self.parsed(element, "coordinates", |text| {
            let parts = text.split_whitespace().map(|part| part.trim_end_matches(','));
            let numbers: Option<Vec<f64>> =
                parts.map(|part| part.parse().ok().filter(|n: &f64| n.abs() < 1e100)).collect();
            numbers.and_then(|numbers| numbers.try_into().ok()).ok_or_else(|| {
                Diagnostic::error(format!("`{text}` is not three numbers"))
                    .help("write `x y height` in milliseconds, such as `12.5 -3 1.4`")
            })
        })
    }

    /// Reads a `<prop>`. Of two with one id, the first holds.
    pub(super) fn property(&mut self, xml: &mut XmlReader, properties: &mut Properties) -> Fatal {
        // Keeps the search for repeats from taking quadratic time.
        const MOST_PROPERTIES: usize = 1000;
        let element = xml.element();
        element.check(&["id", "value"], &[], &mut self.diagnostics);
        if let (Some(key), Some(value)) = (element.get("id"), element.get("value")) {
            match properties.iter().find(|(earlier, _)| earlier == key.value()) {
                Some((_, first)) if first == value.value() => {}
                Some((key, first)) => self.diagnostics.push_folded("repeated property", || {
                    value.warning(format!("the property `{key}` is already `{first}`, which holds")).help("remove one")
                }),
                None if properties.len() == MOST_PROPERTIES => {
                    return Err(element.error(format!("one element has more than {MOST_PROPERTIES} properties")));
                }
                None => properties.push((key.value().to_owned(), value.value().to_owned())),
            }
        }
        self.end(xml)
    }

    /// Reads to the end of an element that holds only properties.
    pub(super) fn properties(&mut self, xml: &mut XmlReader) -> Fatal<Properties> {
        let mut properties = Properties::new();
        while let Some(tag) = self.child(xml)? {
            match tag {
                Tag::Property => self.property(xml, &mut properties)?,
                _ => self.misplaced(xml, tag)?,
            }
        }
        Ok(properties)
    }
}
