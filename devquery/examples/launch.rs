//! Reserves a GPU with 8 GiB free, and runs a command there: `launch COMMAND [ARGUMENT…]`.

use std::env;
use std::error::Error;
use std::process::{Command, ExitCode};

use devquery::jobs::Request;
use devquery::{Mode, Query};

fn main() -> ExitCode {
    devquery::run_helper_if_asked();
    launch().unwrap_or_else(|error| {
        eprintln!("{error}");
        ExitCode::FAILURE
    })
}

fn launch() -> Result<ExitCode, Box<dyn Error>> {
    let mut arguments = env::args_os().skip(1);
    let program = arguments.next().ok_or("usage: launch COMMAND [ARGUMENT…]")?;
    let gpu = Request::new().min_free_bytes(8 << 30).reserve(&Query::new().mode(Mode::Isolated))?;
    let status =
        Command::new(program).args(arguments).env("CUDA_VISIBLE_DEVICES", gpu.mask()).status()?;
    Ok(if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
