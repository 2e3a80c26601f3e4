//! Routes, zone routes and bypasses. A large file is little else, so the usual case is kept short.

use super::dialect::{Generation, OBSOLETE_OF_ROUTE, Tag};
use super::structure::Scope;
use super::{Fatal, Reader};
use crate::format::xml::{Attribute, Element, XmlReader};
use crate::platform::ZoneId;
use crate::platform::description::{Direction, RouteDecl, Step};

const DIRECTIONS: [(&str, Direction); 3] =
    [("UP", Direction::Up), ("DOWN", Direction::Down), ("NONE", Direction::None)];

impl Reader {
    pub(super) fn route(&mut self, xml: &mut XmlReader, tag: Tag, scope: &mut Scope) -> Fatal {
        if let Some(rules) = scope.rules.as_mut().filter(|_| tag != Tag::Bypass) {
            rules.extend(self.rule(xml)?);
            return Ok(());
        }
        let element = xml.element();
        let [source, target, exit, entry, symmetrical] = self.route_attributes(element);
        let (Some(source), Some(target)) = (source, target) else { return xml.skip(&mut self.diagnostics) };
        let ends = [self.name(source), self.name(target)];
        let gateways = [exit.map(|exit| self.name(exit)), entry.map(|entry| self.name(entry))];
        let symmetrical = symmetrical.and_then(|attribute| match attribute.value() {
            "NO" => Some(false),
            "YES" => Some(true),
            _ => self.diagnostics.keep("bad value", attribute.flag()),
        });
        let (bypass, at) = (tag == Tag::Bypass, self.at(element));
        if bypass && symmetrical == Some(true) {
            let warning =
                || element.warning("a bypass goes one way only").help("declare a second one for the way back");
            self.diagnostics.push_folded("symmetrical bypass", warning);
        }
        let is_mergeable = self.generation == Some(Generation::V2) && scope.zone == ZoneId::ROOT && tag == Tag::Route;
        let action = is_mergeable.then(|| self.action(element));
        let has_old_steps = self.read_steps(xml)?;
        // Routes went one way until version 3 brought zones. Without a version, their own spelling tells their age.
        let is_old = scope.zone == ZoneId::ROOT && self.generation.map_or(has_old_steps, |own| own < Generation::V3);
        let route = RouteDecl { ends, gateways, symmetrical: !bypass && symmetrical.unwrap_or(!is_old), bypass, at };
        match action {
            Some(action) => self.merge_route(&route, action),
            None if is_old && self.steps.is_empty() && ends[0] == ends[1] => Ok(()),
            None => self.add_route(scope.zone, &route),
        }
    }

    #[inline]
    fn route_attributes<'e>(&mut self, element: &'e Element) -> [Option<Attribute<'e>>; 5] {
        const NAMES: [&str; 5] = ["src", "dst", "gw_src", "gw_dst", "symmetrical"];
        let mut found = [None; 5];
        let mut is_usual = true;
        for attribute in element.attributes() {
            match attribute.name() {
                "src" => found[0] = Some(attribute),
                "dst" => found[1] = Some(attribute),
                "gw_src" => found[2] = Some(attribute),
                "gw_dst" => found[3] = Some(attribute),
                "symmetrical" => found[4] = Some(attribute),
                _ => is_usual = false,
            }
        }
        if is_usual && found[0].is_some() && found[1].is_some() {
            return found;
        }
        let old = if self.generation == Some(Generation::V2) { "action" } else { NAMES[4] };
        element.check(&NAMES[..2], &[NAMES[2], NAMES[3], NAMES[4], old, OBSOLETE_OF_ROUTE], &mut self.diagnostics);
        NAMES.map(|name| element.get(name))
    }

    /// Fills `steps` from the open route's children, and tells whether any has an old spelling.
    #[inline]
    pub(super) fn read_steps(&mut self, xml: &mut XmlReader) -> Fatal<bool> {
        self.steps.clear();
        let mut has_old_steps = false;
        while let Some(tag) = self.child(xml)? {
            if tag != Tag::Step {
                self.misplaced(xml, tag)?;
                continue;
            }
            let element = xml.element();
            has_old_steps |= self.generation.is_none() && !element.is("link_ctn");
            let mut attributes = element.attributes();
            let step = match (attributes.next(), attributes.len()) {
                (Some(id), 0) if id.name() == "id" => {
                    Some(Step { link: self.link_name(id), direction: Direction::None })
                }
                _ => self.unusual_step(element),
            };
            drop(attributes);
            self.steps.extend(step);
            self.end(xml)?;
        }
        Ok(has_old_steps)
    }

    fn unusual_step(&mut self, element: &Element) -> Option<Step> {
        let direction = element.get("direction");
        let id = self.get(element, "id");
        if id.is_none() || element.attributes().len() != 1 + usize::from(direction.is_some()) {
            element.check(&["id|name"], &["direction"], &mut self.diagnostics);
        }
        let exact = direction.and_then(|given| DIRECTIONS.into_iter().find(|(name, _)| *name == given.value()));
        let direction =
            exact.map(|(_, direction)| direction).or_else(|| self.choice(element, "direction", &DIRECTIONS));
        Some(Step { link: self.link_name(id?), direction: direction.unwrap_or(Direction::None) })
    }

    /// Adds a route over the links in `steps`.
    #[inline]
    pub(super) fn add_route(&mut self, zone: ZoneId, route: &RouteDecl) -> Fatal {
        if self.description.zones[zone.index()].routes.push(route, &self.steps) {
            return Ok(());
        }
        let error = self.description.error(route.at, "the routes of one zone take more than 2 GiB, even packed");
        Err(error.help("use <cluster>, or Floyd routing, in place of a route for each pair"))
    }
}
