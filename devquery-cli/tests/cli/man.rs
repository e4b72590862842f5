use std::process::Command;

use crate::harness::{DEVQUERY, Run};

fn stdout(arguments: &[&str]) -> String {
    Run::of(Command::new(DEVQUERY).args(arguments)).exits(0).stdout
}

fn page() -> String {
    stdout(&["man"]).replace(r"\-", "-")
}

/// The text below a heading, up to the next heading.
#[track_caller]
fn below<'a>(page: &'a str, heading: &str) -> &'a str {
    let (_, rest) = page.split_once(heading).unwrap_or_else(|| panic!("no {heading} in\n{page}"));
    rest.split("\n.S").next().unwrap()
}

#[test]
fn every_command_is_there_with_its_own_flags() {
    let (page, help) = (page(), stdout(&["-h"]));
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = listed.map_while(|line| line.split_whitespace().next());
    let names = Vec::from_iter(names.filter(|name| *name != "help"));
    assert!(names.contains(&"list") && names.contains(&"man"), "{names:?}");
    for name in names {
        let section = below(&page, &format!(".SS \"devquery {name}\""));
        let help = stdout(&[name, "-h"]);
        let own = help.split("Global options:").next().unwrap().lines().map(str::trim_start);
        let options = own.filter(|line| line.starts_with('-'));
        let flags = options.filter_map(|line| line.split([' ', '[']).find(|w| w.starts_with("--")));
        for flag in flags.filter(|flag| *flag != "--help") {
            assert!(section.contains(flag), "no {flag} in {section}");
        }
        assert!(!section.contains("--no-wake"), "{name} repeats the global options");
    }
    assert!(below(&page, ".SH \"GLOBAL OPTIONS\"").contains("--no-wake"));
}

#[test]
fn it_has_the_exit_codes_and_variables_that_the_docs_have() {
    let (page, docs) = (page(), include_str!("../../../docs/cli.md"));
    for (topic, heading, example) in [
        ("## Exit codes", ".SH \"EXIT STATUS\"", "4"),
        ("## Environment", ".SH ENVIRONMENT", "DEVQUERY_SYSROOT"),
    ] {
        let section = docs.split_once(topic).unwrap().1.split("\n## ").next().unwrap();
        let rows = section.lines().filter_map(|line| line.strip_prefix("| ")).skip(1);
        let cells = rows.flat_map(|row| row.split(" |").next().unwrap().split(", "));
        let terms = Vec::from_iter(cells.map(|term| term.trim_matches('`')));
        assert!(terms.contains(&example), "{terms:?}");
        for term in terms {
            assert!(below(&page, heading).contains(term), "no {term} below {heading}");
        }
    }
}

#[test]
fn it_is_ascii_as_groff_expects() {
    let page = page();
    assert!(page.is_ascii() && page.contains(r"--query-\[u2026]"), "{page}");
}
