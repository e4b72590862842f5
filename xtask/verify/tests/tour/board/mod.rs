//! Identity, PCI, memory, modes, topology, units and the system.

mod arguments;
mod readings;

use devquery::cuda::ComputeMode;
use devquery::nvml::{
    Device, DriverModel, EccErrorKind, GpuRemoval, InitFlags, LedColor, MemoryLimits, Nvml,
    OperationMode, RestrictedApi, RusdGroups, Virtualization,
};
use devquery::{ErrorKind, Result, Uuid};
use devquery_sim::{Host, Process};
use devquery_verify::{tour, visit};

use crate::snapshot;

/// The MIG slice of the patterned host.
fn slice_uuid() -> Uuid {
    "MIG-33333333-1111-2222-3333-444444444444".parse().unwrap()
}

/// The first GPU of `host`, for as long as `test` runs.
fn on<T>(host: Host, test: impl FnOnce(&Device) -> T) -> T {
    let (_sim, gpu) = crate::open(&host);
    test(&gpu)
}

fn kind<T>(result: Result<T>) -> Result<T, ErrorKind> {
    result.map_err(|error| error.kind())
}

#[test]
fn getters() {
    // These are plain integers in C, so the pattern does not know their codes.
    let mut host = Host::patterned()
        .answer("nvmlDeviceGetArchitecture.arch", 9)
        .answer("nvmlDeviceGetAddressingMode.value", 2)
        .answer("nvmlDeviceGetBusType.type", 2)
        .answer("nvmlDeviceGetPcieLinkMaxSpeed.maxSpeed", 5);
    host.gpus[1].processes.push(Process::new(1, "init", 0));
    snapshot("board_getters", host, |tour, gpu| {
        tour::board::getters(tour, gpu);
        let uuid = slice_uuid();
        visit!(tour, gpu.nvml().device_by_uuid_bytes(*uuid.as_bytes())).unwrap();
        let mut reader = visit!(tour, gpu.nvml().cper_reader(gpu.uuid().ok())).unwrap();
        visit!(tour, reader.read());
        visit!(tour, reader.read());
        let (path, flags) = (gpu.nvml().path().unwrap(), InitFlags::NO_GPUS | InitFlags::NO_ATTACH);
        visit!(tour, Nvml::init_from_with_flags(&path, flags));
        visit!(tour, Nvml::init_from(&path));
    });
}

#[test]
fn setters() {
    snapshot("board_setters", Host::patterned(), |tour, gpu| {
        let control = gpu.control();
        visit!(tour, control.set_hostname("rack-7"));
        visit!(tour, control.set_persistence_mode(false));
        visit!(tour, control.set_compute_mode(ComputeMode::ExclusiveProcess));
        visit!(tour, control.set_compute_mode(ComputeMode::Prohibited));
        visit!(tour, control.set_compute_mode(ComputeMode::Default));
        visit!(tour, control.set_operation_mode(OperationMode::LowDoublePrecision));
        visit!(tour, control.set_driver_model(DriverModel::Mcdm));
        visit!(tour, control.force_driver_model(DriverModel::Tcc));
        visit!(tour, control.set_api_restricted(RestrictedApi::AutoBoost, false));
        visit!(tour, control.set_virtualization(Virtualization::HostVgpu));
        visit!(tour, control.set_ecc_mode(true));
        visit!(tour, control.clear_ecc_errors());
        visit!(tour, control.clear_lifetime_ecc_errors());
        visit!(tour, control.set_dram_encryption(true));
        let limits = MemoryLimits { soft_bytes: 1024, hard_bytes: Some(4096) };
        visit!(tour, control.set_memory_limits("/sys/fs/cgroup/jobs", limits));
        visit!(tour, control.set_memory_limits("/sys/fs/cgroup/jobs", MemoryLimits::default()));
        visit!(tour, control.bind_current_thread());
        visit!(tour, control.unbind_current_thread());
        visit!(tour, control.set_rusd_polling(RusdGroups::CLOCKS | RusdGroups::POWER));
        let start = |mut reply: devquery::nvml::PrmReply| {
            assert_eq!(reply.data.len(), 496);
            reply.data.truncate(4);
            reply
        };
        visit!(tour, control.exchange_prm(&[8, 4, 2, 1]).map(start));

        let unit = visit!(tour, gpu.nvml().unit(1)).unwrap();
        visit!(tour, unit.control().set_led_color(LedColor::Amber));

        let (system, address) = (gpu.nvml().control(), "0001:2a:03.0".parse().unwrap());
        visit!(tour, system.set_draining(address, true));
        let (from_kernel, shut_down_link) = (true, true);
        let nothing = GpuRemoval::default();
        visit!(tour, system.remove_gpu(address, GpuRemoval { from_kernel, ..nothing }));
        visit!(tour, system.remove_gpu(address, GpuRemoval { shut_down_link, ..nothing }));
        visit!(tour, system.discover_gpus(Some(address)));
        visit!(tour, system.discover_gpus(None));
    });
}

#[test]
fn older_drivers_are_asked_through_older_functions() {
    let newer = [
        "nvmlDeviceGetDriverModel_v2",
        "nvmlDeviceGetHandleByUUIDV",
        "nvmlDeviceGetPciInfoExt",
        "nvmlDeviceGetRetiredPages_v2",
    ];
    let version_mismatch = devquery_sim::Fault::on("nvmlDeviceGetPlatformInfo").code(25).times(1);
    let host = newer.into_iter().fold(Host::patterned(), Host::without_symbol);
    snapshot("board_fallbacks", host.fault(version_mismatch), |tour, gpu| {
        visit!(tour, gpu.driver_model());
        visit!(tour, gpu.nvml().device_by_uuid_bytes(*slice_uuid().as_bytes()));
        visit!(tour, gpu.pci_info());
        visit!(tour, gpu.retired_page_list(EccErrorKind::Corrected));
        visit!(tour, gpu.platform_info());
    });
}
