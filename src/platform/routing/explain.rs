//! Why two hosts have no route, and what to add.

use super::{Method, NoRoute, Point, Route, Router, Star};
use crate::diagnostic::Diagnostic;
use crate::platform::{HostId, Platform, ZoneId};

impl Platform {
    /// The cause and the fix where [`route`](Self::route) finds none. It points into the platform's file.
    pub fn no_route(&self, from: HostId, to: HostId) -> Diagnostic {
        let headline = format!("no route from `{}` to `{}`", self.host_name(from), self.host_name(to));
        match self.route(&mut Router::default(), from, to, &mut Route::default()) {
            Ok(()) => Diagnostic::error(headline),
            Err(NoRoute { gap }) => {
                let cause = self.explain_gap(gap).within(headline);
                self.description.locate(cause, self.description.zone(gap[0].zone).at)
            }
        }
    }

    /// `zone `name``, in words that also suit the root.
    pub(in crate::platform) fn zone_phrase(&self, zone: ZoneId) -> String {
        match zone {
            ZoneId::ROOT => "the platform's top level".to_owned(),
            _ => format!("zone `{}`", self.zone_name(zone)),
        }
    }

    fn explain_gap(&self, gap: [Point; 2]) -> Diagnostic {
        let zone = self.zone_phrase(gap[0].zone);
        match &self.zones[gap[0].zone.index()].method {
            Method::None => Diagnostic::error(format!("{zone} has routing `None`"))
                .help("give it another routing and routes, or choose the network model `Constant`"),
            Method::Full => self.explain_full(gap),
            Method::Shortest(_) => self.explain_disconnected(gap),
            Method::Star(star) => self.explain_star(star, gap),
            Method::Wifi { .. } if gap[0] == gap[1] => {
                Diagnostic::error("an access point cannot talk to itself").help("use a router as the access point")
            }
            Method::Wifi { .. } => Diagnostic::error(format!("{zone} is wireless, and cannot route between zones"))
                .help("move the inner zones out, and join them to its access point with <zoneRoute>"),
            Method::Cluster(_) => Diagnostic::error("a host of a torus has no link to itself")
                .help("give the cluster `loopback_bw` and `loopback_lat`"),
        }
    }

    fn explain_full(&self, gap @ [from, to]: [Point; 2]) -> Diagnostic {
        let table = &self.zones[from.zone.index()].table;
        let declared_at = |key| self.description.zone(from.zone).routes.get(key).0.at;
        let [source, target] = gap.map(|member| self.point_name(member));
        if let Some(empty) = table.get(from.vertex, to.vertex) {
            let error = self.description.error(declared_at(empty), "the route that joins them has no link");
            return error.help("add a <link_ctn> to it");
        }
        if let Some(back) = table.get(to.vertex, from.vertex) {
            let message = format!("the route from `{target}` to `{source}` goes one way only");
            let help = format!("give it `symmetrical=\"YES\"`, or add {}", self.route_sample(gap));
            return self.description.error(declared_at(back), message).help(help);
        }
        let zone = self.zone_phrase(from.zone);
        let members = 0..self.description.zone(from.zone).members.len() as u32;
        let joins = |via: &u32| table.get(from.vertex, *via).and(table.get(*via, to.vertex)).is_some();
        let help = match members.into_iter().find(joins) {
            Some(vertex) if from.zone != ZoneId::ROOT => format!(
                "Full routing does not chain routes; use `routing=\"Floyd\"` to go through `{}`, or add {}",
                self.point_name(Point { vertex, ..from }),
                self.route_sample(gap)
            ),
            _ => format!("add {}", self.route_sample(gap)),
        };
        Diagnostic::error(format!("{zone} declares no route from `{source}` to `{target}`")).help(help)
    }

    fn explain_disconnected(&self, gap @ [from, to]: [Point; 2]) -> Diagnostic {
        let table = &self.zones[from.zone.index()].table;
        let (zone, [source, target]) = (self.zone_phrase(from.zone), gap.map(|member| self.point_name(member)));
        let members = 0..self.description.zone(from.zone).members.len() as u32;
        let is_alone = |member: &Point| {
            let mut others = members.clone().filter(|other| *other != member.vertex);
            others.all(|other| table.get(member.vertex, other).or(table.get(other, member.vertex)).is_none())
        };
        let mut router = Router::default();
        let way_back = matches!(&self.zones[from.zone.index()].method,
            Method::Shortest(graph) if graph.path([to, from], &mut router.searches, &mut router.hops));
        let (message, other_fix) = match gap.into_iter().find(is_alone) {
            Some(alone) => (format!("no route of {zone} begins or ends at `{}`", self.point_name(alone)), ""),
            None if way_back => (
                format!("the routes of {zone} lead from `{target}` to `{source}`, but one way only"),
                "make them symmetrical, or ",
            ),
            None => (format!("`{source}` and `{target}` lie in parts of {zone} that no route joins"), ""),
        };
        Diagnostic::error(message).help(format!("{other_fix}add a route such as {}", self.route_sample(gap)))
    }

    fn explain_star(&self, star: &Star, gap: [Point; 2]) -> Diagnostic {
        let zone = self.zone_phrase(gap[0].zone);
        let source = self.point_name(gap[0]);
        let Some(sites) = &star.sites else {
            return match gap.into_iter().any(|member| star.inner_zones[member.index()]) {
                true => Diagnostic::error(format!("{zone} has routing `Cluster`, which cannot join zones"))
                    .help("give it `routing=\"Full\"`, and add a <zoneRoute>"),
                false => Diagnostic::error(format!("in {zone}, with routing `Cluster`, neither has a <host_link>"))
                    .help(format!("declare links, and add `<host_link id=\"{source}\" up=\"...\" down=\"...\"/>`")),
            };
        };
        match gap.into_iter().find(|member| sites[member.index()].is_none()) {
            Some(member) => {
                let message = format!("`{}` has no coordinates, which Vivaldi routing needs", self.point_name(member));
                let help = "add `coordinates=\"x y z\"` to it; for a zone, to its only router";
                self.description.error(self.position_of(member), message).help(help)
            }
            None => Diagnostic::error("they have no links, and their coordinates put no time between them")
                .help("declare them with <peer>, or give them a height above 0 as the third coordinate"),
        }
    }

    /// The XML that would join two members.
    pub(in crate::platform) fn route_sample(&self, gap: [Point; 2]) -> String {
        let [source, target] = gap.map(|member| self.point_name(member));
        if gap.iter().all(|member| self.zone_at(*member).is_none()) {
            return format!("`<route src=\"{source}\" dst=\"{target}\"><link_ctn id=\"...\"/></route>`");
        }
        let [exit, entry] = gap.map(|member| self.only_gateway(member).map_or("...".into(), |at| self.point_name(at)));
        let ends = format!("src=\"{source}\" dst=\"{target}\" gw_src=\"{exit}\" gw_dst=\"{entry}\"");
        format!("`<zoneRoute {ends}><link_ctn id=\"...\"/></zoneRoute>`")
    }
}
