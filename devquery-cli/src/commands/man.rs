//! `devquery man`: one page for all commands, so that it can be piped to a viewer.

use std::io::{self, Write};

use clap::{Command, CommandFactory};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

use crate::args::Args;
use crate::exit::{self, Exit, Outcome};
use crate::output;

const ENVIRONMENT: [(&str, &str); 8] = [
    ("CUDA_VISIBLE_DEVICES", "Which devices CUDA uses. --mask takes its place"),
    ("CUDA_DEVICE_ORDER", "How CUDA numbers them: FASTEST_FIRST or PCI_BUS_ID"),
    (
        "DEVQUERY_CUDA_LIBRARY, DEVQUERY_NVML_LIBRARY, DEVQUERY_CUDART_LIBRARY",
        "The one file to load for that library",
    ),
    ("DEVQUERY_LOCK_DIR", "The folder of reservations, by default /tmp/devquery-locks"),
    ("DEVQUERY_SYSROOT", "The folder that holds sys, proc and dev"),
    ("DEVQUERY_DEVICES", "The devices that workers hands out"),
    ("DEVQUERY_CONFIG", "The config that lists those devices by host"),
    ("NO_COLOR", "watch uses no colour"),
];

pub(crate) fn run() -> Outcome {
    output::text(&ascii(&page()?))?;
    Ok(Exit::ANSWERED)
}

fn page() -> io::Result<String> {
    let root = Args::command().disable_help_subcommand(true);
    let version = env!("CARGO_PKG_VERSION");
    let man = manual(root.clone());
    // The preamble defines the apostrophe. Words are not hyphenated, since many are flags.
    let mut page = Roff::new()
        .control("TH", ["DEVQUERY", "1", "\"\"", &format!("devquery {version}")])
        .control("nh", [])
        .control("ad", ["l"])
        .render();
    for part in
        [Man::render_name_section, Man::render_synopsis_section, Man::render_options_section]
    {
        page.extend(lines(&man, part)?);
    }

    page += ".SH COMMANDS\n";
    for command in root.get_subcommands() {
        // Taken before the root is built, a command has no copy of the global options.
        let name = format!("devquery {}", command.get_name());
        let man = manual(command.clone().bin_name(&name).disable_help_flag(true));
        page += &Roff::new().control("SS", [name.as_str()]).to_roff();
        page.extend(body(&man, Man::render_synopsis_section)?);
        page += ".PP\n";
        page.extend(body(&man, Man::render_description_section)?);
        page.extend(body(&man, Man::render_options_section)?);
    }

    let codes = exit::CODES.map(|(Exit(code), meaning)| (code.to_string(), meaning));
    page += &definitions("EXIT STATUS", codes)
        .control("PP", [])
        .text([roman(format!("{}. smi has nvidia-smi's codes.", exit::CODES_OF_RUN))])
        .to_roff();
    page += &definitions("ENVIRONMENT", ENVIRONMENT).to_roff();
    Ok(page)
}

/// A page whose synopsis is that of `--help`. The generated one leaves out each option's value.
fn manual(command: Command) -> Man {
    let usage = command.clone().render_usage().to_string();
    Man::new(command.override_usage(usage.trim_start_matches("Usage: ").to_owned()))
}

type Part = fn(&Man, &mut dyn Write) -> io::Result<()>;

/// One part of a page, less the preamble that each part repeats.
fn lines(man: &Man, part: Part) -> io::Result<Vec<String>> {
    let mut roff = Vec::new();
    part(man, &mut roff)?;
    let roff = String::from_utf8_lossy(&roff);
    let lines = roff.lines().skip_while(|line| !line.starts_with(".SH"));
    Ok(lines.map(|line| format!("{line}\n")).collect())
}

/// A part without its heading.
fn body(man: &Man, part: Part) -> io::Result<impl Iterator<Item = String>> {
    Ok(lines(man, part)?.into_iter().filter(|line| !line.starts_with(".SH")))
}

fn definitions<const N: usize>(heading: &str, terms: [(impl Into<String>, &str); N]) -> Roff {
    let mut roff = Roff::new();
    roff.control("SH", [heading]);
    for (term, meaning) in terms {
        roff.control("TP", []).text([bold(term)]).text([roman(meaning)]);
    }
    roff
}

/// Unless it is told otherwise, groff does not read UTF-8.
fn ascii(roff: &str) -> String {
    let escape =
        |c: char| if c.is_ascii() { c.into() } else { format!("\\[u{:04X}]", u32::from(c)) };
    roff.chars().map(escape).collect()
}
