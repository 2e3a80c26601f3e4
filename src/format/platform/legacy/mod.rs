//! What today's SimGrid no longer reads. Each of these is spelled out in present terms.

mod multi;
mod random;
mod rules;
mod sets;
mod storage;

use indexmap::IndexMap;

use self::multi::Merger;
use self::random::Speeds;
pub(super) use self::rules::Rule;
use self::storage::Storages;
use super::dialect::{Generation, Tag};
use super::structure::Scope;
use super::{Fatal, Reader};
use crate::format::xml::XmlReader;
use crate::platform::ZoneId;
use crate::platform::description::RouterDecl;

/// The most routes that `route:multi`, old clusters or rules may stand for.
const MAX_IMPLIED_ROUTES: usize = 5_000_000;

#[derive(Default)]
pub(super) struct Legacy {
    /// How many names were made from radicals.
    pub spelled_out: usize,
    sets: IndexMap<String, Vec<String>>,
    speeds: Speeds,
    merger: Merger,
    storages: Storages,
}

impl Reader {
    pub(super) fn legacy_element(&mut self, xml: &mut XmlReader, tag: Tag, scope: &mut Scope) -> Fatal {
        match tag {
            Tag::Set => self.set(xml),
            Tag::Foreach => self.foreach(xml, scope.zone),
            Tag::MultiRoute if scope.zone == ZoneId::ROOT => self.multi_route(xml),
            Tag::Random => self.random(xml),
            Tag::StorageType => self.storage_type(xml),
            Tag::Storage => self.storage(xml),
            Tag::Gpu => {
                let warning = || xml.element().warning("<gpu> never had any effect, and is ignored").help("remove it");
                self.diagnostics.push_folded("gpu", warning);
                self.end(xml)
            }
            _ => self.misplaced(xml, tag),
        }
    }

    pub(super) fn finish_legacy(&mut self) -> Fatal {
        self.finish_storages();
        self.finish_merging()?;
        if self.generation.is_some_and(|generation| generation < Generation::V3) && self.description.zones.len() == 1 {
            self.declare_implied_routers();
        }
        Ok(())
    }

    /// Before version 3, a route could end at a name that was never declared.
    fn declare_implied_routers(&mut self) {
        let description = &mut self.description;
        let mut is_declared = vec![false; description.names.count()];
        let root = description.zone(ZoneId::ROOT);
        root.members.iter().for_each(|member| is_declared[description.declaration(*member).0.index()] = true);
        let ends = root.routes.iter().flat_map(|(route, _)| route.ends);
        let implied: Vec<_> = ends.filter(|end| !std::mem::replace(&mut is_declared[end.index()], true)).collect();
        for name in implied {
            let (names, at) = (&description.names, description.names.first_mention(name));
            self.diagnostics.push_folded("implied router", || {
                description
                    .warning(at, format!("`{}` is not declared, and is taken for a router", &names[name]))
                    .help("declare it, or correct the name")
                    .suggest(&names[name], description.hosts.iter().map(|host| &names[host.name]))
            });
            description.add_router(ZoneId::ROOT, RouterDecl { name, coordinates: None, at });
        }
    }
}
