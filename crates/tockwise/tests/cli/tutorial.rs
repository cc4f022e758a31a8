//! The sessions in the tutorial and the README are what the commands print.
//!
//! In a `console` block, a line after `$ ` goes to the shell, with the lines that `\` or `<<END`
//! joins to it. What follows is its output, where `...` stands for any lines. What a search cost is
//! not compared.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;

#[test]
fn the_tutorial_shows_what_its_commands_print() {
    replay("docs/tutorial.md");
}

#[test]
fn the_tutorial_quotes_the_study_as_it_is() {
    let study = read("fixtures/crossing/study.toml");
    for quote in blocks(&read("docs/tutorial.md"), "toml") {
        assert!(study.contains(quote), "{quote}");
    }
}

#[test]
fn the_readme_shows_what_its_commands_print() {
    replay("README.md");
}

#[test]
fn an_ellipsis_stands_for_lines_and_all_else_must_match() {
    assert!(shows(&["a", "...", "d"], &["a", "b", "c", "d"]));
    assert!(!shows(&["a", "...", "c"], &["a", "b", "c", "d"]));
    assert!(!shows(&["a", "b"], &["a", "c"]));
}

fn path_of(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(file)
}

fn read(file: &str) -> String {
    fs::read_to_string(path_of(file)).unwrap()
}

/// The fenced blocks of a page in one language, each from the newline after its opening fence.
fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let blocks = page.split("\n```").filter_map(|rest| rest.strip_prefix(language));
    let blocks: Vec<_> = blocks.collect();
    assert!(!blocks.is_empty(), "the page has no `{language}` block");
    blocks
}

/// Runs the commands of `page` in order, in a folder with a copy of the fixtures.
fn replay(page: &str) {
    let folder = TempDir::new().unwrap();
    let copy = Command::new("cp").arg("-R").arg(path_of("fixtures")).arg(folder.path()).status();
    assert!(copy.unwrap().success());
    let binaries = Path::new(env!("CARGO_BIN_EXE_tockwise")).parent().unwrap().to_owned();
    let path = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths([binaries].into_iter().chain(env::split_paths(&path))).unwrap();

    let text = read(page);
    let mut status = 0;
    for (command, shown) in steps(&text) {
        // Each command has a shell of its own, in which `$?` is the status of the one before.
        let output = Command::new("sh")
            .args(["-c", &format!("exec 2>&1; (exit {status}); {command}")])
            .current_dir(folder.path())
            .env("PATH", &path)
            .env_remove("CLICOLOR_FORCE")
            .output()
            .unwrap();
        status = output.status.code().expect("no signal ends it");
        let printed = String::from_utf8(output.stdout).unwrap();
        assert!(shows(&lines(shown), &lines(&printed)), "{page}: `{command}` prints\n{printed}");
    }
}

/// Each command of a page, with the output that is shown for it.
fn steps(page: &str) -> Vec<(&str, &str)> {
    let blocks = blocks(page, "console").into_iter();
    let steps = blocks.flat_map(|block| block.split("\n$ ").skip(1)).map(|step| {
        let mut ends = step.match_indices('\n').map(|(end, _)| end);
        let end = ends.find(|&end| is_complete(&step[..end]));
        end.map_or((step, ""), |end| (&step[..end], &step[end + 1..]))
    });
    steps.collect()
}

fn is_complete(command: &str) -> bool {
    !command.ends_with('\\') && (!command.contains("<<END") || command.ends_with("\nEND"))
}

/// The lines of some output, without the `  (22 states, 1 ms)` after a verdict.
fn lines(output: &str) -> Vec<&str> {
    let lines = output.trim_end().lines().map(|line| match line.rsplit_once("  (") {
        Some((answer, cost)) if cost.contains(" state") && cost.ends_with("s)") => answer,
        _ => line.trim_end(),
    });
    lines.collect()
}

fn shows(shown: &[&str], printed: &[&str]) -> bool {
    match shown {
        [] => printed.is_empty(),
        ["...", rest @ ..] => (0..=printed.len()).any(|skipped| shows(rest, &printed[skipped..])),
        [line, rest @ ..] => printed.first() == Some(line) && shows(rest, &printed[1..]),
    }
}
