//! Shows a GPU's power limit, clocks and fans, after changing those that its arguments name.
//!
//! ```sh
//! tune                                     # only shows GPU 0
//! tune gpu=1 power=250 graphics=300-1500   # needs root
//! tune power=default graphics=default fans=default
//! ```

use std::env;
use std::error::Error;
use std::fmt::Debug;
use std::ops::RangeInclusive;
use std::process::ExitCode;

use devquery::NvmlIndex;
use devquery::nvml::{Clock, Control, Device, Nvml};

const USAGE: &str = "usage: tune [gpu=INDEX] [power=WATTS] [graphics=MHZ[-MHZ]] \
                     [memory=MHZ[-MHZ]] [offset=MHZ] [fans=PERCENT]
Each setting also takes the value `default`.";

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// A change to make. `None` restores the default.
enum Setting {
    PowerWatts(Option<f64>),
    GraphicsMhz(Option<RangeInclusive<u32>>),
    MemoryMhz(Option<RangeInclusive<u32>>),
    OffsetMhz(Option<i32>),
    FansPercent(Option<u32>),
}

fn main() -> ExitCode {
    tune().unwrap_or_else(|error| {
        eprintln!("{error}");
        ExitCode::FAILURE
    })
}

fn tune() -> Result<ExitCode> {
    // Every argument is read before anything is changed.
    let (mut index, mut settings) = (0, Vec::new());
    for argument in env::args_os().skip(1) {
        let argument = argument.to_string_lossy().into_owned();
        let bad = |error| format!("cannot read {argument:?}: {error}\n{USAGE}");
        match argument.strip_prefix("gpu=") {
            Some(text) => index = text.parse().map_err(Box::from).map_err(bad)?,
            None => settings.push((parse(&argument).map_err(bad)?, argument)),
        }
    }

    let gpu = Nvml::init()?.device(NvmlIndex(index))?;
    let mut status = ExitCode::SUCCESS;
    for (setting, argument) in settings {
        if let Err(error) = apply(&gpu.control(), setting) {
            eprintln!("cannot set {argument}: {error}");
            status = ExitCode::FAILURE;
            break;
        }
    }
    show(&gpu);
    Ok(status)
}

fn parse(argument: &str) -> Result<Setting> {
    let (name, value) = argument.split_once('=').ok_or("it has no `=`")?;
    let value = Some(value).filter(|&value| value != "default");
    Ok(match name {
        "power" => Setting::PowerWatts(value.map(str::parse).transpose()?),
        "graphics" => Setting::GraphicsMhz(value.map(range).transpose()?),
        "memory" => Setting::MemoryMhz(value.map(range).transpose()?),
        "offset" => Setting::OffsetMhz(value.map(str::parse).transpose()?),
        "fans" => Setting::FansPercent(value.map(str::parse).transpose()?),
        _ => return Err("there is no such setting".into()),
    })
}

fn range(text: &str) -> Result<RangeInclusive<u32>> {
    let (min, max) = text.split_once('-').unwrap_or((text, text));
    Ok(min.parse()?..=max.parse()?)
}

fn apply(control: &Control, setting: Setting) -> Result<()> {
    let gpu = control.device();
    let outcome = match setting {
        Setting::PowerWatts(Some(watts)) => control.set_power_limit_watts(watts),
        Setting::PowerWatts(None) => {
            control.set_power_limit_watts(gpu.power_default_limit_watts()?)
        }
        Setting::GraphicsMhz(Some(mhz)) => control.lock_graphics_clock_mhz(mhz),
        Setting::GraphicsMhz(None) => control.unlock_graphics_clock(),
        Setting::MemoryMhz(Some(mhz)) => control.lock_memory_clock_mhz(mhz),
        Setting::MemoryMhz(None) => control.unlock_memory_clock(),
        Setting::OffsetMhz(mhz) => {
            control.set_clock_offset_mhz(Clock::Graphics, 0, mhz.unwrap_or(0))
        }
        Setting::FansPercent(_) if gpu.fan_count()? == 0 => {
            return Err("the GPU has no fans".into());
        }
        Setting::FansPercent(percent) => (0..gpu.fan_count()?).try_for_each(|fan| match percent {
            Some(percent) => control.set_fan_speed_percent(fan, percent),
            None => control.reset_fan_speed(fan),
        }),
    };
    Ok(outcome?)
}

fn show(gpu: &Device) {
    line("name", gpu.name());
    line("temperature (C)", gpu.temperature_celsius());
    line("power limit (W)", gpu.power_limit_watts());
    line("power range (W)", gpu.power_limit_range_watts());
    line("graphics clock (MHz)", gpu.clock_mhz(Clock::Graphics));
    line("memory clock (MHz)", gpu.clock_mhz(Clock::Memory));
    let offset = gpu.clock_offset(Clock::Graphics, 0);
    line("P0 offset (MHz)", offset.clone().map(|offset| offset.offset_mhz));
    line("offset range (MHz)", offset.map(|offset| offset.range_mhz));
    line("fan range (%)", gpu.fan_speed_range_percent());
    for fan in gpu.fan_count().into_iter().flat_map(|count| 0..count) {
        line(&format!("fan {fan} (%)"), gpu.nth_fan_speed_percent(fan));
        line(&format!("fan {fan} policy"), gpu.fan_policy(fan));
    }
}

fn line(label: &str, value: devquery::Result<impl Debug>) {
    match value {
        Ok(value) => println!("{label}: {value:?}"),
        Err(error) => println!("{label}: [{error}]"),
    }
}
