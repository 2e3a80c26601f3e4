//! Finds out which slaves and forwarders of a deployment work for which master.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::arguments::{self, Arguments};
use crate::actor::ProcessId;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::platform::HostId;
use crate::runner::deployment::{Member, Setting};
use crate::strategy::Choice;
use crate::units::{counted, parse_count};
use crate::workload::bag::Bag;
use crate::workload::deployment::Word;

/// The most forwarders between a master and a slave.
const MAX_DEPTH: usize = 32;

/// A process of a bag.
#[derive(Clone, Copy, Debug)]
pub(super) struct Post {
    /// Its index among the family's members.
    pub member: usize,
    pub process: ProcessId,
    pub host: HostId,
    pub start: f64,
    /// The place in [`Roster::posts`] of the forwarder above it.
    pub parent: Option<usize>,
}

/// One master, with its tasks and all who work for it.
pub(super) struct Roster {
    pub master: Post,
    pub strategy: Option<Choice>,
    pub bag: Bag,
    /// The slaves in list order, then the forwarders.
    pub posts: Vec<Post>,
    pub slave_count: usize,
    /// How its arguments were read.
    pub reading: Vec<String>,
}

/// A slave or forwarder that somebody names, by its index among the members, and the word that does.
type Named<'a> = (usize, Word<'a>);

struct Casting<'a> {
    setting: &'a Setting<'a>,
    members: &'a [Member<'a>],
    /// The slaves, then the forwarders.
    residents: FxHashMap<HostId, [SmallVec<[usize; 1]>; 2]>,
    /// By master or forwarder.
    lists: FxHashMap<usize, Vec<Named<'a>>>,
}

fn is_slave(member: &Member) -> bool {
    matches!(member.function, "slave" | "worker")
}

fn is_forwarder(member: &Member) -> bool {
    member.function == "forwarder"
}

pub(super) fn read<'a>(
    setting: &'a Setting,
    members: &'a [Member],
    diagnostics: &mut Diagnostics,
) -> Option<Vec<Roster>> {
    let slaves = members.iter().filter(|member| is_slave(member)).count();
    let masters = members.iter().enumerate().filter(|(_, member)| member.function == "master");
    let masters = masters.map(|(at, master)| {
        Some((at, diagnostics.keep("master", arguments::read(master.declaration, slaves, setting))?))
    });
    let masters: Vec<(usize, Arguments)> = masters.collect::<Vec<_>>().into_iter().collect::<Option<_>>()?;
    if !setting.is_complete {
        return None;
    }
    let mut casting = Casting { setting, members, residents: FxHashMap::default(), lists: FxHashMap::default() };
    for (at, member) in members.iter().enumerate().filter(|(_, member)| member.function != "master") {
        casting.residents.entry(member.host).or_default()[usize::from(is_forwarder(member))].push(at);
    }
    let forwarders = members.iter().enumerate().filter(|(_, member)| is_forwarder(member));
    let listers = forwarders.map(|(at, forwarder)| (at, forwarder.declaration.arguments().collect()));
    casting.fill_lists(
        masters.iter().map(|(at, arguments)| (*at, arguments.hosts.clone())).chain(listers).collect(),
        diagnostics,
    );
    if diagnostics.has_errors() {
        return None;
    }
    let rosters = masters.into_iter().map(|(at, arguments)| diagnostics.keep("roster", casting.roster(at, arguments)));
    let rosters: Vec<Roster> = rosters.collect::<Vec<_>>().into_iter().collect::<Option<_>>()?;
    casting.check_employment(&rosters, diagnostics);
    Some(rosters)
}

impl<'a> Casting<'a> {
    fn name(&self, host: HostId) -> String {
        format!("`{}`", self.setting.platform.host_name(host))
    }

    /// Whom `lister` means by a host: its forwarders if it has any but `lister`, or else its slaves.
    fn candidates(&self, host: HostId, lister: usize) -> &[usize] {
        match self.residents.get(&host) {
            Some([slaves, forwarders]) if forwarders.is_empty() || forwarders.contains(&lister) => slaves,
            Some([_, forwarders]) => forwarders,
            None => &[],
        }
    }

    /// The hosts that a word stands for. A pattern passes over those that have no slave.
    fn hosts(&self, word: Word, lister: usize) -> Result<SmallVec<[HostId; 1]>, Diagnostic> {
        let platform = self.setting.platform;
        let mut hosts: SmallVec<[HostId; 1]> = match platform.find_host(word.text()) {
            Some(host) => [host].into(),
            None => platform.hosts_matching(word.text()).map_err(|error| word.locate(error))?.into(),
        };
        hosts.retain(|host| !self.candidates(*host, lister).is_empty());
        if hosts.is_empty() {
            let example =
                format!("add <actor host=\"{0}\" function=\"slave\"/>, or take `{0}` off the list", word.text());
            return Err(word.error(format!("no slave runs on `{}`", word.text())).help(example));
        }
        Ok(hosts)
    }

    /// A host stands for all its slaves; but if it is named as often as it has slaves, each time for the next one.
    fn fill_lists(&mut self, listers: Vec<(usize, Vec<Word<'a>>)>, diagnostics: &mut Diagnostics) {
        let mut mentions = Vec::new();
        for (lister, word) in listers.iter().flat_map(|(lister, words)| words.iter().map(|word| (*lister, *word))) {
            let hosts = diagnostics.keep("listed host", self.hosts(word, lister)).unwrap_or_default();
            mentions.extend(hosts.into_iter().map(|host| (lister, word, self.candidates(host, lister))));
        }
        // By first candidate: how often they are named, and how many of those times have been seen.
        let mut counts = vec![(0, 0); self.members.len()];
        mentions.iter().for_each(|(.., candidates)| counts[candidates[0]].0 += 1);
        let mut lists: FxHashMap<usize, Vec<Named>> = FxHashMap::default();
        for (lister, word, candidates) in mentions {
            let (total, seen) = &mut counts[candidates[0]];
            let meant = if *total == candidates.len() { &candidates[*seen..=*seen] } else { candidates };
            *seen += 1;
            lists.entry(lister).or_default().extend(meant.iter().map(|member| (*member, word)));
        }
        self.lists = lists;
    }

    /// All slaves and forwarders that no forwarder names: in the order of their ids if each has one, else of the file.
    fn everyone(&self, master: usize) -> Vec<Named<'a>> {
        let forwarded = self.lists.iter().filter(|(lister, _)| is_forwarder(&self.members[**lister]));
        let taken: FxHashSet<usize> = forwarded.flat_map(|(_, list)| list.iter().map(|(member, _)| *member)).collect();
        let free = (0..self.members.len()).filter(|at| self.members[*at].function != "master" && !taken.contains(at));
        let mut list: Vec<Named> = free.map(|at| (at, self.members[master].declaration.function())).collect();
        let id =
            |at: usize| self.members[at].declaration.arguments().next().and_then(|word| parse_count(word.text()).ok());
        if list.iter().all(|(at, _)| id(*at).is_some()) {
            list.sort_by_cached_key(|(at, _)| id(*at));
        }
        list
    }

    fn post(&self, member: usize, parent: Option<usize>) -> Post {
        let Member { id, host, declaration, .. } = self.members[member];
        Post { member, process: id, host, start: declaration.lifetime().start.0, parent }
    }

    fn roster(&self, master: usize, arguments: Arguments) -> Result<Roster, Diagnostic> {
        let mut list = self.lists.get(&master).cloned().unwrap_or_else(|| self.everyone(master));
        match arguments.slave_count {
            Some((count, word)) if !arguments.hosts.is_empty() && count != arguments.hosts.len() => {
                let message = format!(
                    "the master counts {} but names {}",
                    counted(count, "slave"),
                    counted(arguments.hosts.len(), "host")
                );
                return Err(word.error(message).help("leave the number out"));
            }
            Some((count, _)) if arguments.hosts.is_empty() => list.truncate(count),
            _ => {}
        }
        if list.is_empty() {
            let platform = self.setting.platform;
            let other =
                platform.hosts().find(|host| *host != self.members[master].host).unwrap_or(self.members[master].host);
            return Err(self.members[master].declaration.function().error("the master has no slave").help(format!(
                "add a line such as <actor host=\"{}\" function=\"slave\"/> for each, or one with host=\"*\" for all hosts",
                platform.host_name(other)
            )));
        }
        let (mut posts, mut seen) = ([Vec::new(), Vec::new()], vec![false; self.members.len()]);
        self.enlist(&list, None, 0, &mut posts, &mut seen)?;
        let slave_count = posts[0].len();
        let posts =
            posts.concat().into_iter().map(|post| Post { parent: post.parent.map(|at| slave_count + at), ..post });
        let Arguments { strategy, bag, reading, .. } = arguments;
        Ok(Roster { master: self.post(master, None), strategy, bag, posts: posts.collect(), slave_count, reading })
    }

    /// Adds those on a list, and all beneath them, to the slaves and the forwarders in `posts`.
    fn enlist(
        &self,
        list: &[Named],
        parent: Option<usize>,
        depth: usize,
        posts: &mut [Vec<Post>; 2],
        seen: &mut [bool],
    ) -> Result<(), Diagnostic> {
        for &(at, word) in list {
            let member = &self.members[at];
            if std::mem::replace(&mut seen[at], true) {
                let twice = word.error(format!("the {} on {} is named twice", member.function, self.name(member.host)));
                return Err(twice.help("name its host once, or declare one there for each time that it is named"));
            }
            posts[usize::from(is_forwarder(member))].push(self.post(at, parent));
            if !is_forwarder(member) {
                continue;
            }
            let Some(own) = self.lists.get(&at) else {
                let idle = member.declaration.function().error("the forwarder has no slave");
                return Err(idle.help("give it the hosts of its slaves, each in an <argument value=\"...\"/>"));
            };
            if depth == MAX_DEPTH {
                return Err(word
                    .error(format!("forwarders stand more than {MAX_DEPTH} deep"))
                    .help("make the tree flatter"));
            }
            self.enlist(own, Some(posts[1].len() - 1), depth + 1, posts, seen)?;
        }
        Ok(())
    }

    fn check_employment(&self, rosters: &[Roster], diagnostics: &mut Diagnostics) {
        let mut masters = vec![0; self.members.len()];
        rosters.iter().flat_map(|roster| &roster.posts).for_each(|post| masters[post.member] += 1);
        for (member, masters) in self.members.iter().zip(masters).filter(|(member, _)| member.function != "master") {
            let subject = || format!("the {} on {}", member.function, self.name(member.host));
            let here = |diagnostic| member.declaration.host().locate(diagnostic);
            if masters == 0 {
                diagnostics.push_folded("unemployed", || {
                    here(Diagnostic::warning(format!("no master names {}, so it ends at once", subject())))
                        .help("add its host to a master's arguments, or remove it")
                });
            } else if masters > 1 && is_forwarder(member) {
                let shared = || here(Diagnostic::error(format!("{} is named by several masters", subject())));
                diagnostics.push_folded("shared forwarder", || shared().help("declare one for each"));
            }
            let mut surplus = member
                .declaration
                .arguments()
                .enumerate()
                .filter(|(at, word)| *at > 0 || parse_count(word.text()).is_err());
            if let Some((_, word)) = surplus.next().filter(|_| is_slave(member)) {
                diagnostics.push_folded("slave argument", || {
                    word.locate(Diagnostic::warning(format!("the argument `{}` is not used", word.text())))
                        .help("a slave takes nothing but a number, which is its place among the slaves")
                });
            }
        }
    }
}
