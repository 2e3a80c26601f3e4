//! Numbers the links, and gives each of their names its meaning.

use super::Compiler;
use crate::diagnostic::Diagnostic;
use crate::platform::compiled::Wire;
use crate::platform::{Link, LinkId, ModelKind, Name, Platform, Policy};

impl Compiler {
    pub(super) fn list_links(&mut self) {
        for index in 0..self.platform.description.links.len() {
            let platform = &mut self.platform;
            let declared = &platform.description.links[index];
            let up = LinkId::new(platform.listed_links.len());
            let halves = 1 + usize::from(declared.split);
            platform.listed_links.extend(std::iter::repeat_n(declared.link, halves));
            platform.link_declarations.extend(std::iter::repeat_n(index, halves));
            let wire = Wire { up, down: LinkId::new(up.index() + halves - 1) };
            let first = *platform.wires[declared.name.index()].get_or_insert(wire);
            if first != wire {
                self.report_twin_link(index, first.up);
            }
        }
        let model = self.platform.options.resolve(ModelKind::default());
        self.platform.listed_links.push(Link::new(model.loopback_bandwidth, model.loopback_latency, Policy::Fatpipe));
    }

    /// Lets names stand for the links of clusters and for halves, none of which may be declared twice.
    pub(super) fn resolve_link_names(&mut self) {
        for index in 0..self.platform.description.links.len() {
            if let Some(twin) = self.platform.implied_twin(index) {
                self.report_twin_link(index, twin);
            }
        }
        for name in (0..self.platform.wires.len()).map(Name::new) {
            let platform = &self.platform;
            if platform.wires[name.index()].is_none() {
                let text = &platform.description.link_names[name];
                let half = |ending| platform.find_link(&format!("{text}{ending}"));
                let whole = platform.find_link(text).map(|link| Wire { up: link, down: link });
                let wire = whole.or_else(|| Some(Wire { up: half("_UP")?, down: half("_DOWN")? }));
                self.platform.wires[name.index()] = wire;
            }
        }
    }

    fn report_twin_link(&mut self, index: usize, twin: LinkId) {
        self.report("repeated link", self.platform.description.links[index].at, |platform| {
            let description = &platform.description;
            let name = &description.link_names[description.links[index].name];
            let other = platform.link_position(twin).map(|at| description.line_of(at)).unwrap_or_default();
            Diagnostic::error(format!("the link `{name}` is declared twice"))
                .label(format!("{other} declares it too"))
                .help("rename one: link ids hold for the whole platform, not only for their zone")
        });
    }
}

impl Platform {
    /// A link of a cluster, or half of a split-duplex link, that has the name of a declared link.
    fn implied_twin(&self, index: usize) -> Option<LinkId> {
        let declared = &self.description.links[index];
        let name = &self.description.link_names[declared.name];
        if declared.split {
            return self.find_cluster_link(&format!("{name}_UP"));
        }
        let whole = name.strip_suffix("_UP").or_else(|| name.strip_suffix("_DOWN"));
        let wire = whole.and_then(|whole| self.wires[self.description.link_names.find(whole)?.index()]);
        wire.filter(|wire| wire.is_split()).map(|wire| wire.up).or_else(|| self.find_cluster_link(name))
    }
}
