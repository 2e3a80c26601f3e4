//! Finding an experiment's mistakes before anything runs, and settling what it leaves to its workloads.

mod pairs;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::grid::{Factor, Place};
use super::loader::Loader;
use super::settings::{Settings, file_setter};
use super::space::{Point, Space, Uses};
use crate::diagnostic::{Diagnostic, Diagnostics, Error};
use crate::format::experiment::{Design, Experiment, Input, Origin, Setting, Strategy, Text, placeholder};
use crate::platform::ModelKind;

/// Of something with more variants than this, only so many are tried beforehand, evenly spread.
const TRIED_VARIANTS: usize = 1000;

fn inputs(design: &Design) -> impl Iterator<Item = &Input> {
    design.platforms.iter().chain(&design.workloads)
}

fn settings(design: &Design) -> impl Iterator<Item = &Setting> {
    design.options.iter().chain(inputs(design).flat_map(|input| &input.options))
}

/// The values that may hold placeholders, but for the contents of inputs.
fn templates(design: &Design) -> impl Iterator<Item = &Text> {
    let origins = inputs(design).filter(|input| !matches!(input.origin, Origin::Text(_)));
    let strategies = design.workloads.iter().flat_map(|workload| &workload.strategies);
    (origins.map(|input| input.origin.text()))
        .chain(strategies.map(|strategy| &strategy.strategy))
        .chain(settings(design).map(|setting| &setting.value))
}

/// What was found, each thing once.
#[derive(Default)]
struct Found {
    diagnostics: Diagnostics,
    seen: FxHashSet<String>,
}

impl Found {
    fn add(&mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) {
        for found in diagnostics {
            let place = found.location.as_ref().map(|at| (at.source.path(), at.span));
            if self.seen.insert(format!("{place:?} {}", found.message)) {
                self.diagnostics.push_folded(if found.is_error() { "error" } else { "warning" }, || found);
            }
        }
    }

    /// Fails if there are errors, which later checks would only repeat.
    fn stop_at_errors(&mut self) -> Result<(), Error> {
        if self.diagnostics.has_errors() { std::mem::take(&mut self.diagnostics).finish().map(drop) } else { Ok(()) }
    }
}

/// The mistakes that show without opening any input.
pub fn names(experiment: &Experiment) -> Result<(), Error> {
    let (design, mut found) = (&experiment.design, Found::default());
    let parameters = design.parameters.iter().map(|parameter| parameter.name.text.as_str());
    let known: Vec<&str> = parameters.chain(placeholder::BUILT_IN).collect();
    for text in templates(design) {
        let unknown = placeholder::find(text.text.as_bytes()).filter(|(_, name)| !known.contains(name));
        found.add(unknown.map(|(_, name)| {
            let error = Diagnostic::error(format!("there is no parameter `{name}`"));
            experiment.locate(error.help("give its values under [parameters]").suggest(name, &known), text)
        }));
    }
    for model in &design.models {
        found.add(model.text.parse::<ModelKind>().err().map(|error| experiment.locate(error, model)));
    }
    let factors: Vec<&str> = Factor::all(design).iter().map(|factor| factor.name(design)).collect();
    for plot in &experiment.presentation.plots {
        for name in plot.x.iter().chain(&plot.lines).filter(|name| !factors.contains(&name.text.as_str())) {
            let error = Diagnostic::error(format!("the runs do not differ in any `{}`", name.text));
            found.add([experiment.locate(error.choices(&name.text, factors.iter().copied()), name)]);
        }
        let both = plot.lines.as_ref().filter(|lines| plot.x.as_ref().is_some_and(|x| x.text == lines.text));
        found.add(both.map(|lines| experiment.locate(Diagnostic::error("`x` and `lines` must differ"), lines)));
    }
    found.stop_at_errors()
}

/// Loads every input and tries every pair, without simulating. Gives each workload its objective and, if it has none,
/// its strategies. Returns the warnings.
pub fn inputs_and_pairs(loader: &mut Loader) -> Result<Vec<Diagnostic>, Error> {
    let mut verifier = Verifier { loader, space: &loader.space, found: Found::default() };
    verifier.parameters();
    verifier.options();
    verifier.found.stop_at_errors()?;
    verifier.inputs();
    verifier.found.stop_at_errors()?;
    let lineups = verifier.pairs();
    let warnings = verifier.found.diagnostics.finish()?;
    for (workload, lineup) in loader.experiment.design.workloads.iter_mut().zip(lineups) {
        workload.objective = Some(lineup.objective.to_owned());
        if workload.strategies.is_empty() {
            let names = lineup.strategies.iter().map(ToString::to_string);
            workload.strategies = names.map(|name| Strategy { strategy: name.clone().into(), name }).collect();
        }
    }
    Ok(warnings)
}

struct Verifier<'a> {
    loader: &'a Loader,
    space: &'a Space,
    found: Found,
}

impl Verifier<'_> {
    fn locate(&self, diagnostic: Diagnostic, text: &Text) -> Diagnostic {
        self.loader.experiment.locate(diagnostic, text)
    }

    /// The diagnostics of an error, with the values that led to it, and at `text` unless they have a place.
    fn explain(&self, error: Error, text: &Text, (point, uses): (Point, Uses)) -> Vec<Diagnostic> {
        let diagnostics = match error {
            Error::Input(diagnostics) => diagnostics,
            other => vec![Diagnostic::error(other.reason())],
        };
        let values = self.space.describe(point, uses);
        let with_values = |found: Diagnostic| match found.is_error() && !values.is_empty() {
            true => found.within(format_args!("with {values}")),
            false => found,
        };
        diagnostics.into_iter().map(|found| self.locate(with_values(found), text)).collect()
    }

    fn parameters(&mut self) {
        let Loader { platform_uses, workload_uses, .. } = self.loader;
        let in_templates = templates(self.loader.design()).map(|text| self.space.uses(&text.text));
        let used = Uses::of_all(in_templates.chain(platform_uses.iter().chain(workload_uses).copied()));
        for (index, parameter) in self.loader.design().parameters.iter().enumerate() {
            let name = &parameter.name.text;
            let help = match name.as_str() {
                "platforms" | "workloads" | "strategies" | "models" | "replications" => {
                    "move it to the top of the file, above every [table]".to_owned()
                }
                _ => format!("write `${name}` where its value belongs: in a platform, workload, strategy or option"),
            };
            let unused = Diagnostic::error(format!("the parameter `{name}` is never used")).help(help);
            self.found.add(
                (!used.includes(Uses::parameter(index)))
                    .then(|| self.loader.experiment.locate(unused, &parameter.name)),
            );
        }
    }

    fn options(&mut self) {
        for setting in settings(self.loader.design()) {
            // The sweep must know all its files.
            let most = if file_setter(setting).is_some() { usize::MAX } else { TRIED_VARIANTS };
            let (uses, mut settings) = (self.space.uses(&setting.value.text), Settings::default());
            let mistakes = self.space.variants(uses, most).into_iter().find_map(|point| {
                let error = self.loader.apply(&mut settings, setting, point).err()?;
                Some(self.explain(error, &setting.key, (point, uses)))
            });
            self.found.add(mistakes.unwrap_or(settings.warnings));
        }
    }

    fn inputs(&mut self) {
        let (loader, design) = (self.loader, self.loader.design());
        let platforms = design.platforms.par_iter().enumerate().map(|(index, input)| {
            let load = |point| Ok(loader.platform(index, point)?.warnings().to_vec());
            self.variants(input, loader.platform_uses[index], load)
        });
        let workloads = design.workloads.par_iter().enumerate().map(|(workload, input)| {
            self.variants(input, loader.workload_uses[workload], |point| {
                let settings = loader.settings(Place { workload, point, ..Place::default() })?;
                Ok(loader.workload(workload, point, &settings.load)?.0.warnings)
            })
        });
        let diagnostics: Vec<Vec<Diagnostic>> = platforms.chain(workloads).collect();
        self.found.add(diagnostics.into_iter().flatten());
    }

    /// The warnings of an input's variants, or the mistakes of the first that has any.
    fn variants(
        &self,
        input: &Input,
        uses: Uses,
        load: impl Fn(Point) -> Result<Vec<Diagnostic>, Error> + Sync,
    ) -> Vec<Diagnostic> {
        let text = input.origin.text();
        let load = |point| load(point).map_err(|error| self.explain(error, text, (point, uses)));
        let warnings = match load(Point::default()) {
            Ok(warnings) => warnings,
            Err(mistakes) => return mistakes,
        };
        // Only loading a variant tells which files it names, and the sweep must know them all.
        let (path, inputs) = (input.origin.path(), &self.loader.inputs);
        let is_several_files = self.space.uses(path.unwrap_or_default()) != Uses::default();
        let may_name_more = is_several_files || inputs.names_others(path.unwrap_or(&input.name));
        let later = self.space.variants(uses, if may_name_more { usize::MAX } else { TRIED_VARIANTS });
        later[1..].par_iter().find_map_first(|point| load(*point).err()).unwrap_or(warnings)
    }
}
