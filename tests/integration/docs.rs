//! Every `console` block of the manual, run as written.
//!
//! A page's blocks run in order, in a scratch folder with the example files. `$ gridloom ...` must print the lines that
//! follow it, standard error first; `...` stands for any lines. `$ cat FILE` writes the lines that follow it to a new
//! file, or holds an existing file to them.

use std::fs;
use std::path::Path;

use crate::support::{folder, gridloom, gridloom_in, root};

#[test]
fn the_manual_shows_what_the_program_does() {
    let pages = fs::read_dir(root("docs")).into_iter().flatten().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let only = std::env::var("GRIDLOOM_PAGE").unwrap_or_default();
    let pages = pages.chain([root("README.md")]).filter(|page| page.to_string_lossy().contains(&only));
    let faults: Vec<String> = pages.flat_map(|page| faults_of(&page)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_help_has_an_example() {
    let mut commands = vec![String::new()];
    while let Some(command) = commands.pop() {
        let help = gridloom(&format!("{command} --help")).stdout;
        assert!(help.contains("\n  gridloom "), "`gridloom{command} --help` has no example");
        let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
        let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
        commands.extend(names.filter(|name| !["", "help"].contains(name)).map(|name| format!("{command} {name}")));
    }
}

fn faults_of(page: &Path) -> Vec<String> {
    let scratch = folder(&[]);
    for examples in ["platforms", "deployments", "experiments"].into_iter().filter(|name| root(name).exists()) {
        copy(&root(examples), &scratch.path().join(examples));
    }
    let text = fs::read_to_string(page).unwrap();
    let blocks = text.split("```console\n").skip(1).map(|rest| format!("\n{}", rest.split("```").next().unwrap()));
    let steps: Vec<String> =
        blocks.flat_map(|block| block.split("\n$ ").skip(1).map(String::from).collect::<Vec<_>>()).collect();
    let faults = steps.iter().filter_map(|step| {
        let step = step.replace(" \\\n", " ");
        let (command, expected) = step.split_once('\n').unwrap_or((&step, ""));
        let got = perform(scratch.path(), command, expected);
        let lines = |text: &str| text.trim_end().lines().map(|line| line.trim_end().to_owned()).collect::<Vec<_>>();
        (!matches(&lines(expected), &lines(&got))).then(|| format!("{}: `{command}` printed:\n{got}", page.display()))
    });
    faults.collect()
}

fn perform(scratch: &Path, command: &str, expected: &str) -> String {
    if let Some(name) = command.strip_prefix("cat ") {
        let path = scratch.join(name);
        if !path.exists() {
            fs::write(&path, format!("{}\n", expected.trim_end())).unwrap();
        }
        return fs::read_to_string(path).unwrap();
    }
    let arguments = command.strip_prefix("gridloom ").or_else(|| command.strip_prefix("cargo run --release -- "));
    let output = gridloom_in(scratch, arguments.unwrap_or_else(|| panic!("cannot run `{command}`")));
    // A failure must be shown in the page, not hidden behind `...`.
    if output.code != 0 && !expected.contains("error") {
        panic!("`{command}` failed:\n{}", output.stderr);
    }
    output.stderr + &output.stdout
}

fn matches(expected: &[String], got: &[String]) -> bool {
    match expected.split_first() {
        None => got.is_empty(),
        Some((first, rest)) if first.trim() == "..." => (0..=got.len()).any(|skipped| matches(rest, &got[skipped..])),
        Some((first, rest)) => got.first() == Some(first) && matches(rest, &got[1..]),
    }
}

fn copy(from: &Path, to: &Path) {
    if from.is_dir() {
        fs::create_dir(to).unwrap();
        fs::read_dir(from).unwrap().flatten().for_each(|entry| copy(&entry.path(), &to.join(entry.file_name())));
    } else {
        fs::copy(from, to).unwrap();
    }
}
