//! Checks each declared route, and enters it in its zone's table.

use super::Compiler;
use crate::diagnostic::Diagnostic;
use crate::platform::description::{Direction, RouteDecl, RouteKey, RouteList, Routing, Step, Steps};
use crate::platform::routing::{Point, Table};
use crate::platform::{Platform, ZoneId};

impl Compiler {
    pub(super) fn enter_routes(&mut self, zone: ZoneId) {
        let declared = &mut self.platform.description.zones[zone.index()];
        self.platform.zones[zone.index()].table = Table::new(declared.members.len(), declared.routes.count());
        // Taken out for a while, so that it can be read while the platform changes.
        let routes = std::mem::take(&mut declared.routes);
        for (key, route, steps) in routes.keyed() {
            self.check_steps(zone, &route, steps);
            let Some([from, to]) = self.check_ends(zone, &route) else { continue };
            if route.bypass {
                self.enter_bypass(zone, key, &route, [from, to]);
                continue;
            }
            let mut clash = self.enter(from, to, key);
            if route.symmetrical && from != to {
                clash = clash.or(self.enter(to, from, key.backwards()));
            }
            if let Some(keys) = clash {
                self.report_repeat(&routes, keys);
            }
        }
        self.platform.description.zones[zone.index()].routes = routes;
    }

    /// Gives the route that the pair already has, if any, and the new one.
    #[inline]
    fn enter(&mut self, from: Point, to: Point, key: RouteKey) -> Option<[RouteKey; 2]> {
        let holder = self.platform.zones[from.zone.index()].table.enter(from.vertex, to.vertex, key);
        (holder != key).then_some([holder, key])
    }

    fn enter_bypass(&mut self, zone: ZoneId, key: RouteKey, route: &RouteDecl, ends: [Point; 2]) {
        let [from, to] = self.platform.parting(ends);
        if from == to && ends.iter().any(|end| self.platform.zone_at(*end).is_some()) {
            self.report("nested bypass", route.at, |platform| {
                Diagnostic::error(format!("{} never leaves its zone", platform.title(route)))
                    .help("a bypass joins two zones of which neither holds the other")
            });
        } else if self.platform.zones[from.zone.index()].bypasses.insert(ends, (zone, key)).is_some() {
            self.report("repeated bypass", route.at, |platform| {
                Diagnostic::error(format!("{} is declared twice", platform.title(route))).help("remove one of them")
            });
        }
    }

    #[inline]
    fn check_steps(&mut self, zone: ZoneId, route: &RouteDecl, steps: Steps<'_>) {
        let mut is_empty = true;
        for step in steps {
            is_empty = false;
            match self.platform.wires[step.link.index()] {
                None => self.report_unknown_link(step.link, |platform| platform.title(route)),
                Some(wire) if wire.is_split() == (step.direction == Direction::None) => {
                    self.report_direction(route, step)
                }
                Some(_) => {}
            }
        }
        if is_empty {
            let weighed = matches!(self.platform.description.zone(zone).routing, Routing::Floyd | Routing::Dijkstra);
            let (kind, make): (_, fn(String) -> _) =
                if weighed { ("empty edge", Diagnostic::error) } else { ("empty route", Diagnostic::warning) };
            self.report(kind, route.at, |platform| {
                make(format!("{} has no link; SimGrid refuses it", platform.title(route))).help("add a <link_ctn>")
            });
        }
    }

    #[cold]
    fn report_direction(&mut self, route: &RouteDecl, step: Step) {
        let is_missing = step.direction == Direction::None;
        self.report(if is_missing { "no direction" } else { "needless direction" }, route.at, |platform| {
            let (title, link) = (platform.title(route), &platform.description.link_names[step.link]);
            match is_missing {
                true => {
                    Diagnostic::error(format!("{title} does not say which half of the split-duplex `{link}` it takes"))
                        .help(format!("write `<link_ctn id=\"{link}\" direction=\"UP\"/>`, or `DOWN`"))
                }
                false => Diagnostic::warning(format!("{title} gives `{link}` a direction, which SimGrid refuses"))
                    .help("both directions share this link; remove `direction`, or make the link SPLITDUPLEX"),
            }
        });
    }

    /// What a route joins, if it makes sense.
    #[inline]
    fn check_ends(&mut self, zone: ZoneId, route: &RouteDecl) -> Option<[Point; 2]> {
        let platform = &self.platform;
        let points = route.ends.map(|name| platform.points[name.index()]);
        let is_plain = platform.zones[zone.index()].is_leaf && route.gateways == [None; 2];
        let takes_routes =
            matches!(platform.description.zone(zone).routing, Routing::Full | Routing::Floyd | Routing::Dijkstra);
        match points {
            [Some(from), Some(to)] if is_plain && takes_routes && from.zone == zone && to.zone == zone => {
                Some([from, to])
            }
            _ => self.check_unusual_ends(zone, route, takes_routes),
        }
    }

    fn check_unusual_ends(&mut self, zone: ZoneId, route: &RouteDecl, takes_routes: bool) -> Option<[Point; 2]> {
        let mut all_known = true;
        for &name in route.ends.iter().chain(route.gateways.iter().flatten()) {
            if self.platform.points[name.index()].is_none() {
                self.report_unknown(name, |platform| platform.title(route));
                all_known = false;
            }
        }
        let points = route.ends.map(|name| self.platform.points[name.index()]);
        let points = [points[0]?, points[1]?];
        let platform = &self.platform;
        let placed = platform.ends_of(zone, route).filter(|[from, to]| from != to || platform.zone_at(*from).is_none());
        let Some(ends) = placed else {
            self.report("misplaced route", route.at, |platform| platform.misplaced(zone, route, points));
            return None;
        };
        if !takes_routes && !route.bypass && ends[0] != ends[1] {
            self.report("needless route", route.at, |platform| {
                let routing = platform.description.zone(zone).routing.name();
                Diagnostic::error(format!(
                    "{} has routing `{routing}`, which takes no routes",
                    platform.zone_phrase(zone)
                ))
                .help("remove the route, or use `routing=\"Full\"`")
            });
            return None;
        }
        if !all_known || !self.check_gateways(route, points) {
            return None;
        }
        self.warn_of_shortcuts(route, points, ends);
        Some(ends)
    }

    fn check_gateways(&mut self, route: &RouteDecl, ends: [Point; 2]) -> bool {
        let platform = &self.platform;
        let given = route.gateways.map(|name| platform.points[name?.index()]);
        let fits =
            |gateway: Point, end| platform.zone_at(gateway).is_none() && platform.outwards(gateway).any(|at| at == end);
        let is_right =
            |end: usize| given[end].or_else(|| platform.only_gateway(ends[end])).is_some_and(|at| fits(at, ends[end]));
        let Some(end) = (0..2).find(|end| !is_right(*end)) else { return true };
        let swapped = matches!(given, [Some(exit), Some(entry)] if fits(entry, ends[0]) && fits(exit, ends[1]));
        self.report("bad gateway", route.at, |platform| {
            let (title, attribute, zone) =
                (platform.title(route), ["gw_src", "gw_dst"][end], platform.point_name(ends[end]));
            let example = platform.only_gateway(ends[end]).map(|at| format!(", such as `{}`", platform.point_name(at)));
            let help = format!("set `{attribute}` to a host or router of `{zone}`{}", example.unwrap_or_default());
            match (given.map(|at| at.map(|at| platform.point_name(at))), given[end]) {
                ([Some(exit), Some(entry)], _) if swapped => {
                    Diagnostic::error(format!("the gateways of {title} are swapped: `{exit}` is not in `{zone}`"))
                        .help(format!("write `gw_src=\"{entry}\" gw_dst=\"{exit}\"`"))
                }
                (_, Some(at)) => {
                    let message = format!("the gateway `{}` is no host or router of `{zone}`", platform.point_name(at));
                    Diagnostic::error(message).help(help)
                }
                (_, None) => Diagnostic::error(format!("{title} does not say where it enters `{zone}`")).help(help),
            }
        });
        false
    }

    /// `points` are the ends as named, and `members` what they were taken for.
    fn warn_of_shortcuts(&mut self, route: &RouteDecl, points: [Point; 2], members: [Point; 2]) {
        let is_zone = |end: usize| self.platform.zone_at(points[end]).is_some();
        if let Some(end) = (0..2).find(|end| is_zone(*end) && route.gateways[*end].is_none()) {
            self.report("implied gateway", route.at, |platform| {
                let gateway = platform.point_name(platform.only_gateway(points[end]).unwrap_or(points[end]));
                Diagnostic::warning(format!("{} lacks a gateway, which SimGrid refuses", platform.title(route)))
                    .label(format!("`{gateway}` is used"))
                    .help("write a <zoneRoute> with `gw_src` and `gw_dst`")
            });
        } else if let Some(end) = (0..2).find(|end| points[*end] != members[*end]) {
            self.report("inner end", route.at, |platform| {
                let [inner, outer] = [points[end], members[end]].map(|point| platform.point_name(point));
                Diagnostic::warning(format!("`{inner}` lies inside `{outer}`, so SimGrid refuses this route"))
                    .label(format!("it serves all of `{outer}`"))
                    .help(format!("write a <zoneRoute> that ends at `{outer}`; `gridloom convert` does so"))
            });
        }
    }

    /// Two routes for one direction: harmless if they cross the same links.
    #[cold]
    fn report_repeat(&mut self, routes: &RouteList, keys: [RouteKey; 2]) {
        let [(first, first_way), (second, second_way)] = keys.map(|key| {
            let ((route, steps), mut links) = (routes.get(key), Vec::new());
            self.platform.append_steps(steps, key, &mut links);
            links.sort_unstable();
            (route, (links, self.platform.gateways(&route, key)))
        });
        let alike = first_way == second_way;
        self.report(if alike { "repeated route" } else { "conflicting route" }, second.at, |platform| {
            let (title, line) = (platform.title(&second), platform.description.line_of(first.at));
            let is_reverse = keys[0].is_backwards() != keys[1].is_backwards();
            let found = match alike {
                true => Diagnostic::warning(format!("{title} repeats the one on {line}; SimGrid refuses that")),
                false => Diagnostic::error(format!("{title} contradicts the one on {line}")),
            };
            match (is_reverse, alike) {
                (true, true) => found.help("remove it: routes are symmetrical by default"),
                (true, false) => found.help("routes serve both ways by default; give both `symmetrical=\"NO\"`"),
                (false, _) => found.help("remove one of the two"),
            }
        });
    }
}

impl Platform {
    fn title(&self, route: &RouteDecl) -> String {
        let [from, to] = route.ends.map(|name| &self.description.names[name]);
        format!("the {} from `{from}` to `{to}`", if route.bypass { "bypass" } else { "route" })
    }

    fn misplaced(&self, zone: ZoneId, route: &RouteDecl, ends: [Point; 2]) -> Diagnostic {
        let (title, [from, to]) = (self.title(route), self.parting(ends));
        if from == to && self.zone_at(from).is_some() {
            return Diagnostic::error(format!("{title} never leaves `{}`", self.point_name(from)))
                .help("a route joins two different members of its zone; for a zone and what it holds, none is needed");
        }
        let error = Diagnostic::error(format!("{title} cannot stand in {}", self.zone_phrase(zone)));
        let (home, [source, target]) = (self.zone_phrase(from.zone), [from, to].map(|member| self.point_name(member)));
        match self.cluster_at(from.zone) {
            Some(_) => error.label("both ends are in one cluster").help("remove it: a cluster has its own routes"),
            None if [from, to] == ends => error.label(format!("both ends are in {home}")).help("move it there"),
            None => error
                .label("its ends are not both members of this zone")
                .help(format!("in {home}, join `{source}` and `{target}` with a <zoneRoute>")),
        }
    }
}
