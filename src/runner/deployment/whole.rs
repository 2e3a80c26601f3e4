//! What the functions share that start a whole application from one process: `key=value` arguments, and the other hosts.

use std::ops::RangeInclusive;

use super::{Member, Setting};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::platform::HostId;
use crate::spec::Call;
use crate::strategy::Choice;
use crate::units::{Dimension, grouped, parse_count};
use crate::workload::deployment::Word;

/// The arguments of such a process. A wrong one is reported where it stands, and reads as absent.
pub struct Keywords<'a, 'b> {
    pub member: Member<'a>,
    given: Vec<(&'static str, Word<'a>, &'a str)>,
    diagnostics: &'b mut Diagnostics,
}

impl<'a, 'b> Keywords<'a, 'b> {
    /// Those of the only one of `members`, which takes these `keys`.
    pub fn of(
        setting: &Setting,
        members: &[Member<'a>],
        keys: &[&'static str],
        diagnostics: &'b mut Diagnostics,
    ) -> Self {
        let member = members[0];
        let function = member.function;
        if setting.deployment.declarations().len() > 1 || members.len() > 1 {
            let error =
                member.declaration.function().error(format!("`{function}` must be the only process of its deployment"));
            diagnostics.push(error.help("it starts the others itself: give it one host, and remove the other actors"));
        }
        let mut given: Vec<(&str, Word, &str)> = Vec::new();
        for word in member.declaration.arguments() {
            let (key, value) = word.text().split_once('=').unwrap_or_default();
            let error = match keys.iter().find(|known| Call::new(known, []).name == Call::new(key, []).name) {
                Some(key) if given.iter().all(|(earlier, ..)| earlier != key) => {
                    given.push((key, word, value.trim()));
                    continue;
                }
                Some(key) => word.error(format!("`{key}` is given twice")).help("keep one of the values"),
                None if key.is_empty() => word
                    .error(format!("the arguments of `{function}` are written `key=value`"))
                    .help(format!("the keys are `{}`", keys.join("`, `"))),
                None => word
                    .error(format!("`{function}` takes no `{}`", key.trim()))
                    .choices(key.trim(), keys.iter().copied()),
            };
            diagnostics.push_folded("argument", || error);
        }
        Self { member, given, diagnostics }
    }

    pub fn has(&self, key: &str) -> bool {
        self.given.iter().any(|(known, ..)| *known == key)
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.has_errors()
    }

    /// Reports something at an argument, or at the function if that was not given.
    pub fn report(&mut self, key: &str, diagnostic: Diagnostic) {
        let word = self.given.iter().find(|(known, ..)| *known == key).map(|(_, word, _)| *word);
        self.diagnostics.push(word.unwrap_or(self.member.declaration.function()).locate(diagnostic));
    }

    pub fn read<T>(&mut self, key: &str, parse: impl FnOnce(Word, &str) -> Result<T, Diagnostic>) -> Option<T> {
        let &(_, word, value) = self.given.iter().find(|(known, ..)| *known == key)?;
        parse(word, value).map_err(|error| self.report(key, error.within(format_args!("`{key}`")))).ok()
    }

    pub fn quantity(&mut self, key: &str, dimension: Dimension, allowed: RangeInclusive<f64>) -> Option<f64> {
        self.read(key, |word, text| match word.quantity(text, dimension)? {
            value if value < *allowed.start() => {
                Err(Diagnostic::error(format!("it must be at least {}", dimension.show(*allowed.start()))))
            }
            value if value > *allowed.end() => {
                Err(Diagnostic::error(format!("it must be at most {}", dimension.show(*allowed.end()))))
            }
            value => Ok(value),
        })
    }

    pub fn count(&mut self, key: &str, allowed: RangeInclusive<usize>) -> Option<usize> {
        self.read(key, |_, text| match parse_count(text)? as usize {
            count if allowed.contains(&count) => Ok(count),
            _ => Err(Diagnostic::error(format!(
                "it must be from {} to {}",
                allowed.start(),
                grouped(*allowed.end() as u64)
            ))),
        })
    }

    /// The argument `strategy`, if `make` knows it.
    pub fn strategy<T>(&mut self, make: fn(&Choice) -> Result<T, Diagnostic>) -> Option<Choice> {
        self.read("strategy", |_, text| text.parse().and_then(|choice| make(&choice).and(Ok(choice))))
    }

    /// The hosts that `--hosts` names, or else all but the process's own. It is an error if there are none.
    pub fn other_hosts(&mut self, setting: &Setting) -> Vec<HostId> {
        let hosts = match &setting.options.hosts {
            Some(pattern) => setting.platform.hosts_matching(pattern).map_err(|error| error.within("`--hosts`")),
            None if setting.platform.host_count() > 1 => {
                Ok(setting.platform.hosts().filter(|&host| host != self.member.host).collect())
            }
            None => {
                let error = self
                    .member
                    .declaration
                    .host()
                    .error(format!("`{}` needs other hosts than its own", self.member.function));
                Err(error.help("add hosts to the platform"))
            }
        };
        self.diagnostics.keep("hosts", hosts).unwrap_or_default()
    }
}

/// The built-in strategies of these names, and the deployment's `own` if it is another.
pub fn lineup_with(names: &[&str], own: &Choice) -> Vec<Choice> {
    let is_new = !names.contains(&own.to_string().as_str());
    names.iter().copied().map(Choice::named).chain(is_new.then(|| own.clone())).collect()
}
