//! From a description to a platform: names become ids, and every contradiction is reported in one pass.

mod attachments;
mod links;
mod members;
mod methods;
mod routes;

use super::description::Position;
use super::{Description, Name, Platform};
use crate::diagnostic::{Diagnostic, Diagnostics, Error};

/// A platform in the making.
struct Compiler {
    platform: Platform,
    diagnostics: Diagnostics,
    /// Unknown names are reported once, however many routes use them. Hosts, routers and zones come first, then links.
    reported: [Vec<bool>; 2],
}

impl Platform {
    /// Checks a description and makes it ready to simulate. `diagnostics` are those that its reader found.
    pub(crate) fn compile(description: Description, diagnostics: Diagnostics) -> Result<Self, Error> {
        let reported = [&description.names, &description.link_names].map(|names| vec![false; names.count()]);
        let mut compiler = Compiler { platform: Self::unresolved(description), diagnostics, reported };
        compiler.read_options();
        compiler.list_links();
        if compiler.place_members() {
            compiler.resolve_names();
            compiler.resolve_link_names();
            for zone in compiler.platform.zones() {
                compiler.enter_routes(zone);
                compiler.choose_method(zone);
            }
            compiler.attach_disks();
            compiler.bind_profiles();
            compiler.platform.warn_of_zeros(&mut compiler.diagnostics);
        }
        Ok(Self { warnings: compiler.diagnostics.finish()?, ..compiler.platform })
    }
}

impl Compiler {
    /// Adds a diagnostic, which is made only if it will be shown.
    fn report(&mut self, kind: &'static str, at: Position, make: impl FnOnce(&Platform) -> Diagnostic) {
        self.diagnostics.push_folded(kind, || self.platform.description.locate(make(&self.platform), at));
    }

    /// Reports, at its first mention, a name that no host, router or zone has. `user` says who needs it.
    fn report_unknown(&mut self, name: Name, user: impl FnOnce(&Platform) -> String) {
        if std::mem::replace(&mut self.reported[0][name.index()], true) {
            return;
        }
        self.report("unknown name", self.platform.description.names.first_mention(name), |platform| {
            let names = &platform.description.names;
            let declared = names.iter().filter(|(other, _)| platform.points[other.index()].is_some());
            let candidates = declared.map(|(_, text)| text.into()).chain(platform.likely_hosts(&names[name]));
            Diagnostic::error(format!("{} names `{}`, which is not declared", user(platform), &names[name]))
                .label("no host, router or zone has this id")
                .help("declare it, or correct the name")
                .suggest(&names[name], candidates)
        });
    }

    /// Like [`report_unknown`](Self::report_unknown), for a link.
    fn report_unknown_link(&mut self, name: Name, user: impl FnOnce(&Platform) -> String) {
        if std::mem::replace(&mut self.reported[1][name.index()], true) {
            return;
        }
        self.report("unknown link", self.platform.description.link_names.first_mention(name), |platform| {
            let names = &platform.description.link_names;
            Diagnostic::error(format!("{} uses the unknown link `{}`", user(platform), &names[name]))
                .label("no <link> has this id")
                .help("declare it with <link>, or correct the name")
                .suggest(&names[name], platform.description.links.iter().map(|link| &names[link.name]))
        });
    }

    fn read_options(&mut self) {
        let Platform { description, options, .. } = &mut self.platform;
        for (key, value, at) in &description.config {
            match options.set(key, value) {
                Ok(true) => {}
                Ok(false) => self.diagnostics.push_folded("unknown option", || {
                    description
                        .warning(*at, format!("the option `{key}` is not simulated, and is ignored"))
                        .help("remove it if it does not matter to you")
                        .suggest(key, super::ModelOptions::keys())
                }),
                Err(error) => self.diagnostics.push_folded("bad option", || description.locate(error, *at)),
            }
        }
    }
}
