//! `storage_type`, `storage` and `mount`, which gave way to `disk`.

use indexmap::IndexMap;

use crate::format::platform::dialect::Tag;
use crate::format::platform::{Fatal, Reader};
use crate::format::xml::XmlReader;
use crate::platform::Name;
use crate::platform::description::{DiskDecl, Position};
use crate::units::Dimension;

#[derive(Default)]
pub(super) struct Storages {
    /// Byte/s of reading and of writing.
    types: IndexMap<String, [f64; 2]>,
    declared: Vec<Storage>,
    /// Hosts, by the id of the storage that they mount.
    mounts: IndexMap<String, Vec<(Name, Position)>>,
}

struct Storage {
    id: String,
    kind: String,
    host: Option<Name>,
    at: Position,
}

impl Reader {
    pub(super) fn storage_type(&mut self, xml: &mut XmlReader) -> Fatal {
        let element = xml.element();
        element.check(&["id"], &["model", "size", "content", "content_type"], &mut self.diagnostics);
        let (id, at) = (element.get("id").map(|id| id.value().to_owned()), self.at(element));
        self.remarks.push_folded("storage", || {
            element
                .warning("storage is read as disks: its size, content and `Bconnection` are not simulated")
                .help("today's SimGrid refuses it; `gridloom convert` writes <disk>")
        });
        let properties = self.properties(xml)?;
        let rates = ["Bread", "Bwrite"].map(|key| {
            let rate = match properties.iter().find(|(name, _)| name == key) {
                Some((_, value)) => {
                    Dimension::Bandwidth.parse(value).map_err(|error| self.description.locate(error.into(), at))
                }
                None => {
                    Err(self.description.error(at, "it is missing").help("add it as a <model_prop>, such as `100MBps`"))
                }
            };
            self.diagnostics
                .keep("bad value", rate.map_err(|error| error.within(format_args!("`{key}`"))))
                .unwrap_or(1.0)
        });
        self.legacy.storages.types.extend(id.map(|id| (id, rates)));
        Ok(())
    }

    pub(super) fn storage(&mut self, xml: &mut XmlReader) -> Fatal {
        let element = xml.element();
        element.check(&["id", "typeId"], &["attach", "content", "content_type"], &mut self.diagnostics);
        if let [Some(id), Some(kind)] =
            ["id", "typeId"].map(|name| element.get(name).map(|found| found.value().to_owned()))
        {
            let storage =
                Storage { id, kind, host: element.get("attach").map(|host| self.name(host)), at: self.at(element) };
            self.legacy.storages.declared.push(storage);
        }
        self.properties(xml).map(drop)
    }

    /// A `mount`, or an `mstorage`, which declares a storage and mounts it.
    pub(in crate::format::platform) fn mount(&mut self, xml: &mut XmlReader, tag: Tag, host: Name) -> Fatal {
        let (element, at) = (xml.element(), self.at(xml.element()));
        let text = |name| element.get(name).map(|found| found.value().to_owned());
        element.check(&[if tag == Tag::Mount { "storageId|id" } else { "typeId" }, "name"], &[], &mut self.diagnostics);
        if let (Tag::OwnStorage, Some(id), Some(kind)) = (tag, text("name"), text("typeId")) {
            self.legacy.storages.declared.push(Storage { id, kind, host: Some(host), at });
        } else if let Some(id) = self.get(element, "storageId") {
            self.legacy.storages.mounts.entry(id.value().to_owned()).or_default().push((host, at));
        }
        self.end(xml)
    }

    pub(super) fn finish_storages(&mut self) {
        let Storages { types, declared, mut mounts } = std::mem::take(&mut self.legacy.storages);
        let description = &mut self.description;
        for Storage { id, kind, host, at } in &declared {
            let users = mounts.swap_remove(id).unwrap_or_default();
            let Some(&[read_bandwidth, write_bandwidth]) = types.get(kind) else {
                let error = description.error(*at, format!("no <storage_type> has the id `{kind}`"));
                self.diagnostics.push_folded("unknown storage type", || error.suggest(kind, types.keys()));
                continue;
            };
            let Some(host) = host.or(users.first().map(|(user, _)| *user)) else { continue };
            for (_, at) in users.iter().filter(|(user, _)| *user != host) {
                self.remarks.push_folded("remote mount", || {
                    let message = format!(
                        "`{id}` is a disk of `{}`; mounting it elsewhere is not simulated",
                        &description.names[host]
                    );
                    description.warning(*at, message).help("read and write it from its own host")
                });
            }
            let (name, properties) = (id.clone(), Vec::new());
            description.disks.push(DiskDecl { name, host, read_bandwidth, write_bandwidth, properties, at: *at });
        }
        for (id, users) in &mounts {
            self.diagnostics.push_folded("unknown storage", || {
                let error = description.error(users[0].1, format!("no <storage> has the id `{id}`"));
                error.suggest(id, declared.iter().map(|storage| &storage.id))
            });
        }
    }
}
