#![allow(unsafe_code)]

use cudarc::driver::result::{self, device};
use cudarc::driver::sys::CUdevice_attribute::{self, *};
use serde_json::Value;

use crate::{Comparison, on_each};

/// Keys of devquery's JSON, each with cudarc's attribute.
const NUMBERS: &[(&str, CUdevice_attribute)] = &[
    ("shared_memory_per_block_bytes", CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK),
    ("shared_memory_per_block_opt_in_bytes", CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
    (
        "shared_memory_per_multiprocessor_bytes",
        CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR,
    ),
    ("total_constant_memory_bytes", CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY),
    ("l2_cache_bytes", CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE),
    ("max_persisting_l2_cache_bytes", CU_DEVICE_ATTRIBUTE_MAX_PERSISTING_L2_CACHE_SIZE),
    ("max_pitch_bytes", CU_DEVICE_ATTRIBUTE_MAX_PITCH),
    ("multiprocessor_count", CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
    ("clock_rate_khz", CU_DEVICE_ATTRIBUTE_CLOCK_RATE),
    ("memory_clock_rate_khz", CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE),
    ("memory_bus_width_bits", CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH),
    ("warp_size", CU_DEVICE_ATTRIBUTE_WARP_SIZE),
    ("registers_per_block", CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK),
    ("registers_per_multiprocessor", CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR),
    ("max_threads_per_block", CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
    ("max_threads_per_multiprocessor", CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
    ("max_blocks_per_multiprocessor", CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR),
    ("async_engine_count", CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT),
    ("texture_alignment_bytes", CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT),
    ("surface_alignment_bytes", CU_DEVICE_ATTRIBUTE_SURFACE_ALIGNMENT),
    ("max_texture_1d", CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_WIDTH),
    ("pci_domain", CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID),
    ("pci_bus", CU_DEVICE_ATTRIBUTE_PCI_BUS_ID),
    ("pci_slot", CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID),
];

const FLAGS: &[(&str, CUdevice_attribute)] = &[
    ("integrated", CU_DEVICE_ATTRIBUTE_INTEGRATED),
    ("ecc_enabled", CU_DEVICE_ATTRIBUTE_ECC_ENABLED),
    ("tcc_driver", CU_DEVICE_ATTRIBUTE_TCC_DRIVER),
    ("kernel_timeout_enabled", CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT),
    ("multi_gpu_board", CU_DEVICE_ATTRIBUTE_MULTI_GPU_BOARD),
    ("copy_overlap", CU_DEVICE_ATTRIBUTE_GPU_OVERLAP),
    ("concurrent_kernels", CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS),
    ("compute_preemption", CU_DEVICE_ATTRIBUTE_COMPUTE_PREEMPTION_SUPPORTED),
    ("cooperative_launch", CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH),
    ("unified_addressing", CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING),
    ("can_map_host_memory", CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY),
    ("managed_memory", CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY),
    ("concurrent_managed_access", CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS),
    ("pageable_memory_access", CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS),
    ("memory_pools", CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED),
    ("gpudirect_rdma", CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_SUPPORTED),
];

const LISTS: &[(&str, &[CUdevice_attribute])] = &[
    (
        "max_block_dimensions",
        &[
            CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X,
            CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y,
            CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z,
        ],
    ),
    (
        "max_grid_dimensions",
        &[
            CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X,
            CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y,
            CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z,
        ],
    ),
    (
        "max_texture_2d",
        &[
            CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_WIDTH,
            CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_HEIGHT,
        ],
    ),
    (
        "max_texture_3d",
        &[
            CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH,
            CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_HEIGHT,
            CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_DEPTH,
        ],
    ),
];

#[test]
fn it_reads_the_same_values() {
    // Each device has these, its name, UUID, memory and compute capability.
    let each = NUMBERS.len() + FLAGS.len() + LISTS.len() + 4;
    let hosts =
        [("busy", 4), ("mixed", 2), ("permuted-minors", 8), ("old-driver", 1), ("h100-mig", 4)];
    on_each(&hosts.map(|(host, devices)| (host, 1 + devices * each)), |comparison, ours| {
        result::init().unwrap();
        let count = device::get_count().unwrap();
        comparison.check(ours, "cuda_device_count", count);
        let gpus = ours["gpus"].as_array().unwrap().iter();
        let devices = gpus.clone().chain(gpus.flat_map(|gpu| gpu["mig"].as_array().unwrap()));
        for ordinal in 0..count {
            let ours = devices.clone().find(|device| device["cuda_ordinal"] == ordinal);
            compare(comparison, ours.expect("devquery has a device of each ordinal"), ordinal);
        }
    });
}

fn compare(comparison: &mut Comparison, ours: &Value, ordinal: i32) {
    let device = device::get(ordinal).unwrap();
    // SAFETY: the device is one that CUDA gave.
    let attribute = |id| unsafe { device::get_attribute(device, id) }.unwrap();
    // SAFETY: the device is one that CUDA gave.
    let bytes = unsafe { device::total_mem(device) }.unwrap();
    let major = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
    let minor = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    // Built for CUDA 12, cudarc calls the first `cuDeviceGetUuid`, which names a slice's parent.
    let uuid_key = if ours["parent_uuid"].is_string() { "parent_uuid" } else { "uuid" };
    let hex = device::get_uuid(device).unwrap().bytes.map(|byte| format!("{byte:02x}"));
    let groups = [0..4, 4..6, 6..8, 8..10, 10..16].map(|group| hex[group].concat());

    comparison.check(ours, uuid_key, format!("GPU-{}", groups.join("-")));
    comparison.check(ours, "name", device::get_name(device).unwrap());
    comparison.check(ours, "total_global_memory_bytes", bytes);
    comparison.check(ours, "compute_capability", format!("{major}.{minor}"));
    for &(key, id) in NUMBERS {
        comparison.check(ours, key, attribute(id));
    }
    for &(key, id) in FLAGS {
        comparison.check(ours, key, attribute(id) != 0);
    }
    for &(key, ids) in LISTS {
        comparison.check(ours, key, Vec::from_iter(ids.iter().copied().map(attribute)));
    }
}
