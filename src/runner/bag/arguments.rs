//! The arguments of a master.

use crate::diagnostic::Diagnostic;
use crate::random::Distribution;
use crate::runner::deployment::Setting;
use crate::spec::Call;
use crate::strategy::Choice;
use crate::strategy::bag::{self, ENTRIES};
use crate::units::{Dimension, counted, parse_count};
use crate::workload::bag::Bag;
use crate::workload::deployment::{Declaration, Word};

const USAGE: &str = "a master takes `[STRATEGY] COUNT FLOPS BYTES HOST...` or `[STRATEGY] tasks.csv HOST...`, \
                     each in an <argument value=\"...\"/>";
const RESULT_KEY: &str = "result_bytes";

/// How they were understood.
pub(super) struct Arguments<'a> {
    pub strategy: Option<Choice>,
    pub bag: Bag,
    /// The number of slaves, if one of the arguments gives it.
    pub slave_count: Option<(usize, Word<'a>)>,
    /// Names or patterns.
    pub hosts: Vec<Word<'a>>,
    /// What each argument is, in a phrase.
    pub reading: Vec<String>,
}

/// `slaves` is how many the deployment declares.
pub(super) fn read<'a>(master: Declaration<'a>, slaves: usize, setting: &Setting) -> Result<Arguments<'a>, Diagnostic> {
    let is_host = |word: &Word| setting.platform.find_host(word.text()).is_some();
    let (keyed, words): (Vec<Word>, Vec<Word>) =
        master.arguments().partition(|word| key_of(*word).is_some() && !is_host(word));
    let mut reading = Vec::new();
    let (strategy, words) = match words.as_slice() {
        [first, next, ..]
            if !is_size(*first) && first.table().is_none() && (is_size(*next) || next.table().is_some()) =>
        {
            reading.push("the strategy".into());
            (Some(strategy(*first)?), &words[1..])
        }
        words => (None, words),
    };
    let sizes =
        words.iter().enumerate().take_while(|(at, word)| is_size(**word) && (*at < 3 || !is_host(word))).count();
    let (bag, slave_count, hosts) = match (words.first().and_then(|first| first.table()), &words[..sizes]) {
        (Some(tasks), _) => {
            if let Some(word) = keyed.first() {
                return Err(word
                    .error("the tasks of a table take no options")
                    .help("give their results in a column `result_bytes`"));
            }
            reading.push("a task table".into());
            (Bag::from(tasks.clone()), None, &words[1..])
        }
        (None, &[count, flops, bytes]) => {
            reading.push("the number of tasks, their flops, their bytes".into());
            (drawn([count, flops, bytes], &keyed, setting)?, None, &words[3..])
        }
        (None, &[a, b, c, d]) => {
            let expected = if words.len() > 4 { words.len() - 4 } else { slaves };
            let (figures, (slave_count, word), phrase) = order_of_counts([a, b, c, d], expected)?;
            reading.push(phrase.into());
            (drawn(figures, &keyed, setting)?, Some((slave_count, word)), &words[4..])
        }
        (None, _) => return Err(misfit(master, words, sizes)),
    };
    reading.extend((!hosts.is_empty()).then(|| "the hosts of its slaves".into()));
    Ok(Arguments { strategy, bag, slave_count, hosts: hosts.to_vec(), reading })
}

fn key_of(word: Word<'_>) -> Option<(&str, &str)> {
    word.text().split_once('=').filter(|(key, _)| !key.contains('('))
}

/// Whether it is meant as a number or a distribution, well spelt or not.
fn is_size(word: Word) -> bool {
    let text = word.text();
    let is_call =
        || text.parse::<Call>().is_ok_and(|call| !ENTRIES.iter().any(|entry| entry.listing.answers_to(&call.name)));
    word.table().is_none()
        && (text.trim_start_matches(['+', '-', '.']).starts_with(|letter: char| letter.is_ascii_digit())
            || text.contains('(') && is_call())
}

fn strategy(word: Word) -> Result<Choice, Diagnostic> {
    let mut call: Call = word.text().parse().map_err(|error| word.locate(error))?;
    if let Some(entry) = ENTRIES.iter().find(|entry| entry.listing.answers_to(&call.name)) {
        call.name = entry.listing.name.into();
    }
    let choice = Choice::from(crate::spec::Spec::from(call));
    bag::make(&choice).map_err(|error| word.locate(error))?;
    Ok(choice)
}

fn misfit(master: Declaration, words: &[Word], sizes: usize) -> Diagnostic {
    let wanted = ["number of tasks", "flops of a task", "bytes of a task"].get(sizes);
    match (words.get(sizes.min(4)), wanted) {
        (Some(word), Some(wanted)) => word.error(format!("`{}` stands where the {wanted} should", word.text())),
        (Some(word), None) => word.error(format!("the master has {} before its hosts", counted(sizes, "number"))),
        (None, _) => master.function().error(format!("the master lacks the {}", wanted.unwrap_or(&"tasks"))),
    }
    .help(USAGE)
}

type Counts<'a> = ([Word<'a>; 3], (usize, Word<'a>), &'static str);

/// Of four numbers, the first or the last is that of the slaves: the one that equals `expected`, or else is below it.
fn order_of_counts(words: [Word; 4], expected: usize) -> Result<Counts, Diagnostic> {
    let [a, b, c, d] = words;
    let orders = [
        ([a, b, c], d, "the number of tasks, their flops, their bytes, the number of slaves"),
        ([b, c, d], a, "the number of slaves, the number of tasks, their flops, their bytes"),
    ];
    let sensible = orders.into_iter().filter_map(|(figures, word, phrase)| {
        let slaves = parse_count(word.text()).ok().filter(|slaves| (1..=expected as u64).contains(slaves))?;
        parse_count(figures[0].text()).ok().map(|_| (figures, (slaves as usize, word), phrase))
    });
    match sensible.collect::<Vec<Counts>>()[..] {
        [only] => Ok(only),
        [one, other] if (one.1.0 == expected) != (other.1.0 == expected) => {
            Ok(if one.1.0 == expected { one } else { other })
        }
        [_, _] => Err(a
            .error(format!("the number of slaves could be `{}` or `{}`", a.text(), d.text()))
            .help("leave it out, and give COUNT FLOPS BYTES: the master then uses every declared slave")),
        _ => Err(d
            .error(format!(
                "neither `{}` nor `{}` can be the number of slaves, of which there are {expected}",
                a.text(),
                d.text()
            ))
            .help(USAGE)),
    }
}

fn drawn([count, flops, bytes]: [Word; 3], keyed: &[Word], setting: &Setting) -> Result<Bag, Diagnostic> {
    let size = |word: Word, text: &str, dimension| match text.contains('(') {
        false => word.quantity(text, dimension).map(Distribution::Constant),
        true if setting.deployment.unit() == 1.0 => {
            Distribution::parse(text, dimension).map_err(|error| word.locate(error))
        }
        true => Err(word
            .error("a distribution cannot stand in a file that counts in millions")
            .help("make the root <platform version=\"4.1\">, and give all sizes in flops and bytes")),
    };
    let mut result_bytes = None;
    for (word, (key, value)) in keyed.iter().filter_map(|word| Some((*word, key_of(*word)?))) {
        if !key.trim().replace('-', "_").eq_ignore_ascii_case(RESULT_KEY) {
            return Err(word.error(format!("a master takes no `{}`", key.trim())).choices(key, [RESULT_KEY]));
        }
        if result_bytes.replace(size(word, value, Dimension::Size)?).is_some() {
            return Err(word.error(format!("`{RESULT_KEY}` is given twice")).help("keep one of the values"));
        }
    }
    Bag::drawn(
        parse_count(count.text()).map_err(|error| count.locate(error).within("the number of tasks"))?,
        size(flops, flops.text(), Dimension::Work)?,
        size(bytes, bytes.text(), Dimension::Size)?,
        result_bytes.unwrap_or(Distribution::Constant(0.0)),
    )
    .map_err(|error| count.locate(error))
}
