//! What works after `nvmlInitWithFlags(NO_ATTACH)`, and whether that wakes a GPU.

#![allow(unsafe_code)]

use std::time::Instant;
use std::{env, fs, ptr};

use devquery::nvml::sys::{self, nvmlReturn_t};

use super::{Facts, system_path};
use crate::outcome::{Attempt, Stop, list};

pub(crate) fn probe() -> Attempt<Facts> {
    let path = env::var_os("DEVQUERY_NVML_LIBRARY").filter(|path| !path.is_empty());
    let before = power_states();
    // SAFETY: the library is NVML by its name or by the user's word.
    let library = unsafe { sys::Library::open(path.unwrap_or_else(|| "libnvidia-ml.so.1".into())) };
    let nvml = sys::Nvml::new(library.map_err(Stop::absent)?);

    let start = Instant::now();
    // SAFETY: the call takes only flags.
    let code =
        unsafe { nvml.nvmlInitWithFlags(sys::NVML_INIT_FLAG_NO_ATTACH) }.map_err(Stop::absent)?;
    let mut facts = vec![format!("nvmlInitWithFlags gave {} in {:.1?}", code.0, start.elapsed())];
    if code != nvmlReturn_t::NVML_SUCCESS {
        facts.extend(nvml.library().path().map(|path| format!("That was {}", path.display())));
        return Ok(facts);
    }
    let after_init = power_states();

    let mut note = |name: &str, code: Result<nvmlReturn_t, _>| {
        let code = code.ok();
        facts.push(
            code.map_or(format!("{name} is missing"), |code| format!("{name} gave {}", code.0)),
        );
        code == Some(nvmlReturn_t::NVML_SUCCESS)
    };
    macro_rules! call {
        ($function:ident $arguments:tt) => {
            note(stringify!($function), call!(@raw $function $arguments))
        };
        (@raw $function:ident ($($argument:expr),+)) => { nvml.$function($($argument),+) };
    }
    let (mut text, mut count, mut device) = ([0; 96], 0, ptr::null_mut());
    // SAFETY: each pointer is to a live value of the right type, each length is its buffer's, and
    // the handle is used only if NVML gave it.
    unsafe {
        call!(nvmlSystemGetDriverVersion(text.as_mut_ptr(), 96));
        call!(nvmlSystemGetCudaDriverVersion(&mut 0));
        call!(nvmlDeviceGetCount_v2(&mut count));
        // A cgroup may deny the first ones.
        let mut indices = 0..count.clamp(1, 16);
        if indices.any(|index| call!(nvmlDeviceGetHandleByIndex_v2(index, &mut device))) {
            call!(nvmlDeviceGetName(device, text.as_mut_ptr(), 96));
            call!(nvmlDeviceGetUUID(device, text.as_mut_ptr(), 96));
            call!(nvmlDeviceGetPciInfo_v3(device, &mut Default::default()));
            call!(nvmlDeviceGetMemoryInfo(device, &mut Default::default()));
            call!(nvmlDeviceGetPowerUsage(device, &mut 0));
        }
    }
    facts.push(format!("The count was {count}"));
    facts.push(match before.iter().any(|state| state == "suspended") {
        true => format!(
            "Power states were {} before; {} after the init; {} after the calls",
            list(before),
            list(after_init),
            list(power_states())
        ),
        false => "Waking was not tried: no GPU was asleep".into(),
    });
    // SAFETY: it releases the reference that was taken above.
    let _ = unsafe { nvml.nvmlShutdown() };
    Ok(facts)
}

/// The runtime power state of each NVIDIA GPU, by PCI address. Reading it wakes nothing.
fn power_states() -> Vec<String> {
    let entries = fs::read_dir(system_path("sys/bus/pci/devices")).into_iter().flatten().flatten();
    let mut devices = Vec::from_iter(entries.map(|entry| entry.path()));
    devices.sort();
    let state = |device: &std::path::PathBuf| {
        let read = |file| Some(fs::read_to_string(device.join(file)).ok()?.trim().to_owned());
        let is_gpu = read("vendor")? == "0x10de" && read("class")?.starts_with("0x03");
        read("power/runtime_status").filter(|_| is_gpu)
    };
    devices.iter().filter_map(state).collect()
}
