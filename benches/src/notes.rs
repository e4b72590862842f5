//! The file beside criterion's results: where they were measured, and what criterion cannot measure.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, fs};

use devquery::{Inventory, Query};

use crate::setting::Setting;
use crate::{heap, polling};

const FILE: &str = "notes.txt";

/// Where criterion keeps its results.
pub(crate) fn folder() -> PathBuf {
    let default = || Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("criterion");
    env::var_os("CRITERION_HOME").map_or_else(default, PathBuf::from)
}

/// Describes this machine, with the GPUs of `real` or else the simulator's.
pub(crate) fn environment(real: Option<&Inventory>) {
    let (backend, gpus) = match real {
        Some(Inventory { gpus, driver, .. }) => {
            let names = Vec::from_iter(gpus.iter().map(|gpu| gpu.name.to_string()));
            ("real driver", format!("{}; driver {}", names.join(", "), driver.version))
        }
        None => {
            let host = Setting::simulated().next().unwrap().host();
            let (name, version) = (&host.gpus[0].name, host.driver.unwrap().version);
            let gpus = format!("1, 8 and 64 simulated {name}; simulated driver {version}");
            ("simulator, with free calls and with modelled latency", gpus)
        }
    };
    let cpu = Query::new().skip_gpus().run().host.cpu;
    let cpu = format!("{}, {} logical cores", cpu.model, cpu.logical_cores);
    if is_measuring() {
        fs::create_dir_all(folder()).unwrap();
        fs::write(folder().join(FILE), "").unwrap();
    }
    write(&format!("Backend: {backend}\nGPUs: {gpus}\nCPU: {cpu}"));
}

pub(crate) fn jitter(setting: Setting) {
    let ticks = if is_measuring() { 300 } else { 3 };
    let delays = polling::jitter(Duration::from_millis(10), ticks);
    let [p50, p99, maximum] = [50, 99, 100].map(|rank| delays[(ticks * rank).div_ceil(100) - 1]);
    let figures = format!("p50 {p50:.1?}, p99 {p99:.1?}, maximum {maximum:.1?}");
    write(&format!("Tick jitter at 10 ms, {setting}: {figures}"));
}

pub(crate) fn skipped(what: &str) {
    let line = format!("Skipped, since it fails on this host: {what}");
    if is_measuring() { write(&line) } else { println!("{line}") }
}

pub(crate) fn peak_heap(setting: Setting) {
    let query = Query::new().processes();
    let kibibytes = heap::peak_bytes(|| query.run()).div_ceil(1024);
    write(&format!("Peak heap of an inventory with its processes, {setting}: {kibibytes} KiB"));
}

/// A name, and a function that does the work so many times.
pub(crate) type Contender<'a> = (&'a str, &'a mut dyn FnMut(u64));

/// Times close contenders in many short turns, so that a change in the machine's speed falls on all
/// of them. Criterion times one after the other, which on a shared host can differ by half.
pub(crate) fn in_turn(work: &str, setting: Setting, times: u64, contenders: &mut [Contender<'_>]) {
    let (turns, times) = if is_measuring() { (301, times) } else { (1, 1) };
    let mut taken = vec![Vec::new(); contenders.len()];
    for _ in 0..turns {
        for ((_, run), taken) in contenders.iter_mut().zip(&mut taken) {
            let start = Instant::now();
            run(times);
            taken.push(start.elapsed());
        }
    }
    let medians = contenders.iter().zip(taken).map(|((name, _), mut taken)| {
        taken.sort();
        format!("{name} {:.1} ns", taken[turns / 2].as_nanos() as f64 / times as f64)
    });
    write(&format!("In turn, {work}, {setting}: {}", Vec::from_iter(medians).join("; ")));
}

/// Makes a contender's function of `work`.
pub(crate) fn repeat<T>(mut work: impl FnMut() -> T) -> impl FnMut(u64) {
    move |times| (0..times).for_each(|_| _ = std::hint::black_box(work()))
}

/// False where criterion only lists the benchmarks, or runs each once.
fn is_measuring() -> bool {
    let has = |flag| env::args_os().any(|argument| argument == flag);
    has("--bench") && !has("--test") && !has("--list")
}

fn write(line: &str) {
    if is_measuring() {
        println!("{line}");
        let mut file = fs::File::options().append(true).open(folder().join(FILE)).unwrap();
        writeln!(file, "{line}").unwrap();
    }
}
