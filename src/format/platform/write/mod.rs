//! Writes a platform as version 4.1, in the order and the nesting that SimGrid demands.

mod profiles;
mod resources;
mod zones;

use std::io::{self, Write};

use self::profiles::Profiles;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::format::xml::{Tag, XmlWriter, property_tags};
use crate::platform::description::{Member, Position, Routing};
use crate::platform::{ModelKind, ModelOptions, Platform, ZoneId};

/// Options that today's SimGrid refuses, and that change nothing here.
const REMOVED_OPTIONS: [&str; 6] = [
    "network/coordinates",
    "network/sender-gap",
    "workstation/model",
    "host/model",
    "storage/model",
    "smpi/running-power",
];

/// What goes with a platform's XML.
#[derive(Clone, Debug, Default)]
pub struct Written {
    /// The names and texts of the profiles that belong beside it.
    pub files: Vec<(String, String)>,
    /// What version 4.1 cannot say, so that SimGrid may give other times.
    pub warnings: Vec<Diagnostic>,
}

struct Writer<'a> {
    platform: &'a Platform,
    xml: XmlWriter<'a>,
    profiles: Profiles,
    /// By zone: the links to declare there, each with whether an inner zone uses it.
    links: Vec<Vec<(usize, bool)>>,
    warnings: Diagnostics,
}

impl Platform {
    /// Writes clean XML of version 4.1 that SimGrid loads, and that gives the same times.
    ///
    /// Profiles that were files become files again if there is a `stem` to begin their names, and otherwise traces.
    pub fn write_xml(&self, out: &mut dyn Write, stem: Option<&str>) -> io::Result<Written> {
        let mut warnings = Diagnostics::default();
        let mut writer = Writer {
            platform: self,
            xml: XmlWriter::begin(out)?,
            profiles: Profiles::new(self, stem, &mut warnings),
            links: zones::link_homes(self),
            warnings,
        };
        writer.config()?;
        writer.root()?;
        writer.traces()?;
        writer.xml.close()?;
        Ok(Written { files: writer.profiles.files, warnings: writer.warnings.finish().unwrap_or_default() })
    }
}

impl Writer<'_> {
    fn warn(&mut self, kind: &'static str, at: Position, message: &str, help: &str) {
        self.warnings.push_folded(kind, || self.platform.description().warning(at, message).help(help));
    }

    fn config(&mut self) -> io::Result<()> {
        let mut settings: Vec<(String, String)> = Vec::new();
        for (key, value, _) in &self.platform.description().config {
            let key = key.trim().replace('_', "-");
            let is_spelling =
                |current: &&str| [key.clone(), format!("{key}h")].iter().any(|old| old.eq_ignore_ascii_case(current));
            let key = ModelOptions::keys().find(is_spelling).unwrap_or(&key);
            let value = match self.platform.options().kind.filter(|_| key == "network/model") {
                Some(ModelKind::Raw) => "raw".to_owned(),
                Some(ModelKind::Constant) => "Constant".to_owned(),
                Some(kind) => kind.to_string().to_uppercase(),
                None => value.trim().to_owned(),
            };
            settings.retain(|(earlier, _)| earlier != key);
            if !REMOVED_OPTIONS.contains(&key) {
                settings.push((key.to_owned(), value));
            }
        }
        if settings.is_empty() { Ok(()) } else { self.xml.element(Tag::new("config"), property_tags(&settings)) }
    }

    /// SimGrid wants one zone at the top.
    fn root(&mut self) -> io::Result<()> {
        let description = self.platform.description();
        let root = description.zone(ZoneId::ROOT);
        let is_bare = self.links[ZoneId::ROOT.index()].is_empty() && root.routes.count() == 0;
        match root.members[..] {
            [Member::Zone(only)] if is_bare && !matches!(description.zone(only).routing, Routing::Cluster(_)) => {
                self.zone(only)
            }
            _ => self.zone(ZoneId::ROOT),
        }
    }

    /// `wanted`, lengthened until nothing else has that name.
    fn fresh_name(&self, mut wanted: String) -> String {
        while self.platform.description().names.find(&wanted).is_some() || self.platform.find_host(&wanted).is_some() {
            wanted.push('_');
        }
        wanted
    }
}
