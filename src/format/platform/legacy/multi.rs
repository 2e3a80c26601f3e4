//! Version 2's routes, which add to one another: `action` and `route:multi`.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use smallvec::SmallVec;

use super::MAX_IMPLIED_ROUTES;
use crate::format::platform::{Fatal, Reader};
use crate::format::xml::{Element, XmlReader};
use crate::platform::description::{Direction, Position, RouteDecl, Step};
use crate::platform::{Name, ZoneId};
use crate::spec::parse_flag;
use crate::units::grouped;

const EVERY_HOST: &str = "$*";
const OWN_LINKS: [&str; 2] = ["$src", "$dst"];

/// What a route does to a pair that already has one.
#[derive(Clone, Copy)]
pub(in crate::format::platform) enum Action {
    Append,
    Prepend,
    Override,
}

#[derive(Default)]
pub(super) struct Merger {
    pairs: IndexMap<[Name; 2], (SmallVec<[Step; 3]>, Position), FxBuildHasher>,
    /// They apply in order, after all plain routes.
    multis: Vec<Multi>,
    merged: usize,
}

struct Multi {
    /// Each a set, a host or `$*`.
    ends: [String; 2],
    steps: Vec<Step>,
    action: Action,
    symmetric: bool,
    at: Position,
}

impl Reader {
    pub(in crate::format::platform) fn action(&mut self, element: &Element) -> Action {
        let actions = [("POSTPEND", Action::Append), ("PREPEND", Action::Prepend), ("OVERRIDE", Action::Override)];
        self.choice(element, "action", &actions).unwrap_or(Action::Append)
    }

    /// Adds the links in `steps` to the route of a pair.
    pub(in crate::format::platform) fn merge_route(&mut self, route: &RouteDecl, action: Action) -> Fatal {
        self.merge(route.ends, action, route.at)?;
        if route.symmetrical && route.ends[0] != route.ends[1] {
            self.steps.reverse();
            self.merge([route.ends[1], route.ends[0]], action, route.at)?;
        }
        Ok(())
    }

    fn merge(&mut self, ends: [Name; 2], action: Action, at: Position) -> Fatal {
        let merger = &mut self.legacy.merger;
        merger.merged += self.steps.len().max(1);
        if merger.pairs.len() == MAX_IMPLIED_ROUTES || merger.merged > 8 * MAX_IMPLIED_ROUTES {
            let message = format!("the file stands for more than {} routes", grouped(MAX_IMPLIED_ROUTES as u64));
            return Err(self.description.error(at, message).help("a <cluster> of version 4.1 needs none"));
        }
        let (steps, _) = merger.pairs.entry(ends).or_insert((SmallVec::new(), at));
        match action {
            Action::Append => steps.extend_from_slice(&self.steps),
            Action::Prepend => steps.insert_from_slice(0, &self.steps),
            Action::Override => *steps = SmallVec::from_slice(&self.steps),
        }
        Ok(())
    }

    pub(super) fn multi_route(&mut self, xml: &mut XmlReader) -> Fatal {
        let element = xml.element();
        element.check(&["src", "dst"], &["action", "symmetric"], &mut self.diagnostics);
        let ends = ["src", "dst"].map(|name| element.get(name).map(|end| end.value().to_owned()));
        let symmetric = self.parsed(element, "symmetric", parse_flag).unwrap_or(true);
        let (action, at) = (self.action(element), self.at(element));
        self.read_steps(xml)?;
        if let [Some(source), Some(target)] = ends {
            let steps = self.steps.clone();
            self.legacy.merger.multis.push(Multi { ends: [source, target], steps, action, symmetric, at });
        }
        Ok(())
    }

    /// Every route from a member starts with its link; one to another member goes on over the backbone.
    pub(super) fn route_old_cluster(&mut self, id: &str, backbone: Option<Name>, at: Position) {
        let [source, target] = OWN_LINKS.map(|text| self.description.link_names.intern(text, || at));
        let inside = backbone.into_iter().chain([target]).collect();
        for (to, links, action) in [(EVERY_HOST, vec![source], Action::Prepend), (id, inside, Action::Append)] {
            let steps = links.into_iter().map(|link| Step { link, direction: Direction::None }).collect();
            let ends = [id.to_owned(), to.to_owned()];
            self.legacy.merger.multis.push(Multi { ends, steps, action, symmetric: false, at });
        }
    }

    pub(super) fn finish_merging(&mut self) -> Fatal {
        for multi in std::mem::take(&mut self.legacy.merger.multis) {
            self.apply_multi(&multi)?;
        }
        for (ends, (steps, at)) in std::mem::take(&mut self.legacy.merger.pairs) {
            // An empty route from a host to itself asks for the loopback.
            if !steps.is_empty() || ends[0] != ends[1] {
                self.steps = steps.to_vec();
                let route = RouteDecl { ends, gateways: [None; 2], symmetrical: false, bypass: false, at };
                self.add_route(ZoneId::ROOT, &route)?;
            }
        }
        Ok(())
    }

    fn apply_multi(&mut self, multi: &Multi) -> Fatal {
        let [sources, targets] = multi.ends.each_ref().map(|end| self.hosts_of(end, multi.at));
        let [is_source, is_target] = [&sources, &targets].map(|hosts| hosts.iter().collect::<FxHashSet<_>>());
        let end_named = |step: &Step| {
            let text = &self.description.link_names[step.link];
            OWN_LINKS.iter().position(|own| *own == text).or_else(|| multi.ends.iter().position(|end| end == text))
        };
        let plan: Vec<(Step, Option<usize>)> = multi.steps.iter().map(|step| (*step, end_named(step))).collect();
        for (source, target) in sources.iter().flat_map(|source| targets.iter().map(move |target| (source, target))) {
            let is_mirrored = multi.symmetric && !(is_source.contains(target) && is_target.contains(source));
            for ends in [[*source, *target], [*target, *source]].into_iter().take(1 + usize::from(is_mirrored)) {
                let description = &mut self.description;
                let mut own_link =
                    |end: usize| description.link_names.intern(&description.names[ends[end]], || multi.at);
                self.steps.clear();
                self.steps.extend(
                    plan.iter().map(|(step, end)| Step { link: end.map_or(step.link, &mut own_link), ..*step }),
                );
                self.merge(ends, multi.action, multi.at)?;
            }
        }
        Ok(())
    }

    fn hosts_of(&mut self, end: &str, at: Position) -> Vec<Name> {
        let description = &mut self.description;
        match self.legacy.sets.get(end) {
            _ if end == EVERY_HOST => description.hosts.iter().map(|host| host.name).collect(),
            Some(set) => set.iter().map(|text| description.names.intern(text, || at)).collect(),
            None => vec![description.names.intern(end, || at)],
        }
    }
}
