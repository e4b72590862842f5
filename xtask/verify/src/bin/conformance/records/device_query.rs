//! The output of the CUDA samples' `deviceQuery` and `deviceQueryDrv`.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

pub(crate) struct DeviceQuery {
    /// Such as `12.4`.
    pub(crate) driver: String,
    pub(crate) runtime: Option<String>,
    /// By CUDA ordinal.
    pub(crate) devices: Vec<Device>,
}

#[derive(Default)]
pub(crate) struct Device {
    pub(crate) name: String,
    pub(crate) capability: [i64; 2],
    /// Domain, bus and slot.
    pub(crate) pci: [i64; 3],
    pub(crate) memory_bytes: i64,
    /// deviceQuery derives these two from the capability, by a table of its own.
    pub(crate) cores_per_multiprocessor: i64,
    pub(crate) cores: i64,
    pub(crate) ecc: bool,
    /// Such as `exclusive_process`.
    pub(crate) compute_mode: String,
    /// The lines of [`LINES`], as the driver's attributes and as devquery's properties.
    pub(crate) attributes: BTreeMap<&'static str, i64>,
    pub(crate) properties: BTreeMap<&'static str, Value>,
}

/// Words of a line, and for its numbers in turn devquery's properties with their attributes.
type Line = (&'static str, &'static [(&'static str, &'static [&'static str])]);

#[rustfmt::skip]
const LINES: &[Line] = &[
    ("GPU Max Clock rate", &[("clock_rate_khz", &["CLOCK_RATE"])]),
    ("Memory Clock rate", &[("memory_clock_rate_khz", &["MEMORY_CLOCK_RATE"])]),
    ("Memory Bus Width", &[("memory_bus_width_bits", &["GLOBAL_MEMORY_BUS_WIDTH"])]),
    ("CUDA Cores/MP", &[("multiprocessor_count", &["MULTIPROCESSOR_COUNT"])]),
    ("L2 Cache Size", &[("l2_cache_bytes", &["L2_CACHE_SIZE"])]),
    ("Texture Dimension Size", &[
        ("max_texture_1d", &["MAXIMUM_TEXTURE1D_WIDTH"]),
        ("max_texture_2d", &["MAXIMUM_TEXTURE2D_WIDTH", "MAXIMUM_TEXTURE2D_HEIGHT"]),
        ("max_texture_3d",
            &["MAXIMUM_TEXTURE3D_WIDTH", "MAXIMUM_TEXTURE3D_HEIGHT", "MAXIMUM_TEXTURE3D_DEPTH"]),
    ]),
    ("Layered 1D", &[("max_texture_1d_layered",
        &["MAXIMUM_TEXTURE1D_LAYERED_WIDTH", "MAXIMUM_TEXTURE1D_LAYERED_LAYERS"])]),
    ("Layered 2D", &[("max_texture_2d_layered", &["MAXIMUM_TEXTURE2D_LAYERED_WIDTH",
        "MAXIMUM_TEXTURE2D_LAYERED_HEIGHT", "MAXIMUM_TEXTURE2D_LAYERED_LAYERS"])]),
    ("constant memory", &[("total_constant_memory_bytes", &["TOTAL_CONSTANT_MEMORY"])]),
    ("shared memory per block",
        &[("shared_memory_per_block_bytes", &["MAX_SHARED_MEMORY_PER_BLOCK"])]),
    ("shared memory per multiprocessor",
        &[("shared_memory_per_multiprocessor_bytes", &["MAX_SHARED_MEMORY_PER_MULTIPROCESSOR"])]),
    ("registers available per block", &[("registers_per_block", &["MAX_REGISTERS_PER_BLOCK"])]),
    ("Warp size", &[("warp_size", &["WARP_SIZE"])]),
    ("threads per multiprocessor",
        &[("max_threads_per_multiprocessor", &["MAX_THREADS_PER_MULTIPROCESSOR"])]),
    ("threads per block", &[("max_threads_per_block", &["MAX_THREADS_PER_BLOCK"])]),
    ("size of a thread block",
        &[("max_block_dimensions", &["MAX_BLOCK_DIM_X", "MAX_BLOCK_DIM_Y", "MAX_BLOCK_DIM_Z"])]),
    ("size of a grid",
        &[("max_grid_dimensions", &["MAX_GRID_DIM_X", "MAX_GRID_DIM_Y", "MAX_GRID_DIM_Z"])]),
    ("memory pitch", &[("max_pitch_bytes", &["MAX_PITCH"])]),
    ("Texture alignment", &[("texture_alignment_bytes", &["TEXTURE_ALIGNMENT"])]),
    ("Concurrent copy",
        &[("copy_overlap", &["GPU_OVERLAP"]), ("async_engine_count", &["ASYNC_ENGINE_COUNT"])]),
    ("Run time limit", &[("kernel_timeout_enabled", &["KERNEL_EXEC_TIMEOUT"])]),
    ("Integrated GPU", &[("integrated", &["INTEGRATED"])]),
    ("page-locked memory", &[("can_map_host_memory", &["CAN_MAP_HOST_MEMORY"])]),
    ("Concurrent kernel", &[("concurrent_kernels", &["CONCURRENT_KERNELS"])]),
    ("Unified Addressing", &[("unified_addressing", &["UNIFIED_ADDRESSING"])]),
    ("Managed Memory", &[("managed_memory", &["MANAGED_MEMORY"])]),
    ("Compute Preemption", &[("compute_preemption", &["COMPUTE_PREEMPTION_SUPPORTED"])]),
    ("Cooperative Kernel", &[("cooperative_launch", &["COOPERATIVE_LAUNCH"])]),
    ("MultiDevice Co-op",
        &[("cooperative_multi_device_launch", &["COOPERATIVE_MULTI_DEVICE_LAUNCH"])]),
];

impl DeviceQuery {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        ensure!(text.contains("Result = PASS"), "it does not end in a pass: cut off, or failed");
        let [count] = numbers(text, "Detected ")?;
        let devices = text.split("\nDevice ").skip(1).enumerate().map(|(ordinal, block)| {
            Device::parse(block).with_context(|| format!("device {ordinal}"))
        });
        let devices = devices.collect::<Result<Vec<_>>>()?;
        let found = devices.len();
        ensure!(found as i64 == count, "it says {count} devices, and holds {found}");

        let versions = line(text, "CUDA Driver Version")?.split_whitespace();
        let mut versions = versions.filter(|word| word.contains('.')).map(str::to_owned);
        let driver = versions.next().context("it has no driver version")?;
        Ok(Self { driver, runtime: versions.next(), devices })
    }
}

impl Device {
    fn parse(block: &str) -> Result<Self> {
        let [_, memory_bytes] = numbers(block, "global memory")?;
        let [_, cores_per_multiprocessor, cores] = numbers(block, "CUDA Cores/MP")?;
        let mode =
            block.split_once("Compute Mode:").and_then(|(_, rest)| rest.split(['<', '(']).nth(1));
        let mut device = Self {
            name: block.split('"').nth(1).context("it has no name")?.to_owned(),
            capability: numbers(block, "CUDA Capability")?,
            pci: numbers(block, "PCI Domain ID")?,
            memory_bytes,
            cores_per_multiprocessor,
            cores,
            ecc: line(block, "ECC support")?.ends_with("Enabled"),
            compute_mode: mode.context("it has no mode")?.trim().to_lowercase().replace(' ', "_"),
            ..Self::default()
        };
        for &(words, properties) in LINES {
            // Which lines there are depends on the sample's version.
            let Ok(line) = line(block, words) else { continue };
            let mut values = values(line);
            for &(property, attributes) in properties {
                let scale = if property.ends_with("_khz") { 1000 } else { 1 };
                let mut parts = Vec::new();
                for attribute in attributes {
                    let value = values.next().with_context(|| format!("{words:?} is garbled"))?;
                    let number = value.as_i64().map(|number| number.saturating_mul(scale));
                    device.attributes.insert(attribute, number.unwrap_or((value == true).into()));
                    parts.push(number.map_or(value, Value::from));
                }
                let value = if let [one] = &parts[..] { one.clone() } else { json!(parts) };
                device.properties.insert(property, value);
            }
        }
        Ok(device)
    }

    /// Its PCI address, as the kernel spells it.
    pub(crate) fn address(&self) -> String {
        let [domain, bus, slot] = self.pci;
        format!("{domain:04x}:{bus:02x}:{slot:02x}.0")
    }
}

fn line<'a>(text: &'a str, words: &str) -> Result<&'a str> {
    let line = text.lines().find(|line| line.contains(words));
    line.map(str::trim).with_context(|| format!("it has no line for {words:?}"))
}

/// The numbers and the answers in a line, without the digits of words such as `L2` and `1D`.
fn values(line: &str) -> impl Iterator<Item = Value> {
    line.split(|c: char| !c.is_ascii_alphanumeric()).filter_map(|word| match word {
        "Yes" | "No" => Some((word == "Yes").into()),
        _ => word.parse::<i64>().ok().map(Value::from),
    })
}

fn numbers<const N: usize>(text: &str, words: &str) -> Result<[i64; N]> {
    let numbers = Vec::from_iter(values(line(text, words)?).filter_map(|value| value.as_i64()));
    numbers.try_into().ok().with_context(|| format!("{words:?} is garbled"))
}
