//! `devquery completions`

use clap::CommandFactory;
use clap_complete::Shell;

use crate::exit::{Exit, Outcome};
use crate::{args, output};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The shell that will load the script
    #[arg(value_name = "SHELL", ignore_case = true)]
    shell: Shell,
}

pub(crate) fn run(args: &Args) -> Outcome {
    // The generator panics if a write fails, so it is not given stdout.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut args::Args::command(), "devquery", &mut script);
    output::text(&String::from_utf8_lossy(&script))?;
    Ok(Exit::ANSWERED)
}
