//! The name of a metric or a CUDA property, in words.

/// Words that are not simply lower case.
const SPELLINGS: &[&str] = &[
    "1D",
    "2D",
    "3D",
    "BAR1",
    "CRC",
    "CUDA",
    "DRAM",
    "JPEG",
    "NVLink",
    "OFA",
    "PCIe",
    "RX",
    "SM",
    "TX",
    "VBIOS",
    "ECC",
    "GPU",
    "GPUDirect",
    "ID",
    "IPC",
    "L1",
    "L2",
    "LUID",
    "MIG",
    "MPS",
    "NUMA",
    "NVML",
    "PCI",
    "RDMA",
    "TCC",
    "UUID",
];

/// The units that a name can end in. The value shows the unit, so the label leaves it out.
const UNITS: &[&str] = &[
    "_bytes_per_second",
    "_bytes",
    "_khz",
    "_mhz",
    "_watts",
    "_joules",
    "_bits",
    "_percent",
    "_celsius",
];

/// For example, "L2 cache" for `l2_cache_bytes`.
pub(super) fn label(name: &str) -> String {
    let name = UNITS.iter().find_map(|unit| name.strip_suffix(unit)).unwrap_or(name);
    let spell = |word| {
        SPELLINGS.iter().copied().find(|known| known.eq_ignore_ascii_case(word)).unwrap_or(word)
    };
    let mut label = name.split('_').map(spell).collect::<Vec<_>>().join(" ");
    if let Some(first) = label.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    label
}
