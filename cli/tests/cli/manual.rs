//! The commands that the manual and the help show all run.

use crate::{Desk, assert_has, root};

/// Runs each `sh` block of a page, in order. A `console` block is for commands that are slow or need more.
fn run_page(page: &std::path::Path) -> usize {
    let (desk, text) = (Desk::new(), std::fs::read_to_string(page).unwrap());
    let blocks: Vec<&str> =
        text.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    blocks.iter().for_each(|block| drop(desk.expect(0, &format!("set -e\n{block}"))));
    blocks.len()
}

#[test]
fn the_pages() {
    let pages = root()
        .join("docs")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .chain([root().join("README.md")]);
    assert!(
        pages
            .filter(|page| page.extension().is_some_and(|end| end == "md"))
            .map(|page| run_page(&page))
            .sum::<usize>()
            >= 10
    );
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn each_commands_example() {
    let desk = Desk::new();
    let help = desk.expect(0, "fogcut --help").out;
    let lines = help.lines().take_while(|line| *line != "Options:");
    let commands: Vec<&str> = lines.filter_map(|line| line.strip_prefix("  ")?.split(' ').next()).collect();
    assert!(commands.len() >= 20, "{commands:?}");
    assert_has(&help, "Split a Node-RED flow:\n  profile ");
    let summaries = one_line(&help);
    for command in commands {
        let help = desk.expect(0, &format!("fogcut {command} --help")).out;
        let summary = help.split_once("Usage:").unwrap().0;
        assert_has(&summaries, &format!("{command} {}", one_line(summary)));
        let example = help.split_once("Example:").unwrap_or_else(|| panic!("{command} has no example")).1;
        desk.expect(0, &one_line(example));
    }
}
