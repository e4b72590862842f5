//! The table of metrics. Adding one is adding a row.

use super::source::{Call, Decode, FieldId, Source};
use super::{Cost, MetricKind, Row, Unit, Value};
use crate::nvml::EccErrorKind::{Corrected, Uncorrected};
use crate::nvml::fields::ALL_LINKS;
use crate::nvml::{Clock, ClockEvents, Engine, NvlinkErrorKind, Threshold, supported};

macro_rules! metrics {
    (
        from $probe:ident;
        $(
            #[doc = $help:literal]
            $variant:ident = $name:literal, $unit:ident, $kind:ident, $cost:ident,
            $source:ident $arguments:tt;
        )+
    ) => {
        /// A reading that NVML gives for a GPU or a MIG slice.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Metric {
            $(#[doc = $help] $variant,)+
        }

        impl Metric {
            /// Every metric.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub(super) fn row(self) -> &'static Row {
                static ROWS: &[Row] = &[$(Row {
                    name: $name,
                    help: $help,
                    unit: Unit::$unit,
                    kind: MetricKind::$kind,
                    cost: Cost::$cost,
                    source: source!($probe, $source $arguments),
                }),+];
                &ROWS[self as usize]
            }
        }
    };
}

metrics! {
    from p;

    /// Installed memory.
    MemoryTotal = "memory_total_bytes", Bytes, Constant, Low,
        call(nvmlDeviceGetMemoryInfo_v2, p.memory()?.total_bytes);
    /// Memory that the driver and the firmware keep.
    MemoryReserved = "memory_reserved_bytes", Bytes, Gauge, Low,
        call(nvmlDeviceGetMemoryInfo_v2, supported(p.memory()?.reserved_bytes)?);
    /// Allocated memory. Before driver 510 it includes the reserved memory.
    MemoryUsed = "memory_used_bytes", Bytes, Gauge, Low,
        call(nvmlDeviceGetMemoryInfo_v2, p.memory()?.used_bytes);
    /// Memory that can still be allocated.
    MemoryFree = "memory_free_bytes", Bytes, Gauge, Low,
        call(nvmlDeviceGetMemoryInfo_v2, p.memory()?.free_bytes);
    /// Size of the window through which other devices reach the memory.
    Bar1Total = "bar1_total_bytes", Bytes, Constant, Medium,
        call(nvmlDeviceGetBAR1MemoryInfo, p.bar1()?.total_bytes);
    /// Mapped part of the BAR1 window.
    Bar1Used = "bar1_used_bytes", Bytes, Gauge, Medium,
        call(nvmlDeviceGetBAR1MemoryInfo, p.bar1()?.used_bytes);
    /// Unmapped part of the BAR1 window.
    Bar1Free = "bar1_free_bytes", Bytes, Gauge, Medium,
        call(nvmlDeviceGetBAR1MemoryInfo, p.bar1()?.free_bytes);

    /// Share of recent time in which a kernel ran.
    GpuUtilization = "gpu_utilization_percent", Percent, Gauge, Low,
        call(nvmlDeviceGetUtilizationRates, p.utilization()?.gpu_percent);
    /// Share of recent time in which memory was read or written.
    MemoryUtilization = "memory_utilization_percent", Percent, Gauge, Low,
        call(nvmlDeviceGetUtilizationRates, p.utilization()?.memory_percent);
    /// How busy the video encoder is.
    EncoderUtilization = "encoder_utilization_percent", Percent, Gauge, Medium,
        call(nvmlDeviceGetEncoderUtilization, p.engine_utilization_percent(Engine::Encoder)?);
    /// How busy the video decoder is.
    DecoderUtilization = "decoder_utilization_percent", Percent, Gauge, Medium,
        call(nvmlDeviceGetDecoderUtilization, p.engine_utilization_percent(Engine::Decoder)?);
    /// How busy the JPEG decoder is.
    JpegUtilization = "jpeg_utilization_percent", Percent, Gauge, Medium,
        call(nvmlDeviceGetJpgUtilization, p.engine_utilization_percent(Engine::Jpeg)?);
    /// How busy the optical flow accelerator is.
    OfaUtilization = "ofa_utilization_percent", Percent, Gauge, Medium,
        call(nvmlDeviceGetOfaUtilization, p.engine_utilization_percent(Engine::Ofa)?);
    /// Share of time in which any work ran, from Hopper on.
    GraphicsActivity = "graphics_activity_percent", Percent, Gauge, High,
        activity(graphics_percent);
    /// Share of multiprocessors that were busy, from Hopper on.
    SmActivity = "sm_activity_percent", Percent, Gauge, High,
        activity(sm_percent);
    /// Resident warps, of the most that can be, from Hopper on.
    SmOccupancy = "sm_occupancy_percent", Percent, Gauge, High,
        activity(sm_occupancy_percent);
    /// Share of time in which tensor cores worked, from Hopper on.
    TensorActivity = "tensor_activity_percent", Percent, Gauge, High,
        activity(tensor_percent);
    /// Share of the memory bandwidth that was used, from Hopper on.
    DramActivity = "dram_activity_percent", Percent, Gauge, High,
        activity(dram_percent);

    /// Temperature of the die.
    Temperature = "temperature_celsius", Celsius, Gauge, Low,
        call(nvmlDeviceGetTemperatureV, p.temperature_celsius()?);
    /// Temperature of the memory.
    MemoryTemperature = "memory_temperature_celsius", Celsius, Gauge, Medium,
        field(NVML_FI_DEV_MEMORY_TEMP, Whole);
    /// Distance below the limiting temperature (T.Limit).
    TemperatureMargin = "temperature_margin_celsius", Celsius, Gauge, Medium,
        call(nvmlDeviceGetMarginTemperature, p.temperature_margin_celsius()?);
    /// Temperature at which the GPU turns itself off.
    ShutdownTemperature = "shutdown_temperature_celsius", Celsius, Constant, Medium,
        call(nvmlDeviceGetTemperatureThreshold, p.threshold_celsius(Threshold::Shutdown)?);
    /// Temperature at which the hardware slows the GPU.
    SlowdownTemperature = "slowdown_temperature_celsius", Celsius, Constant, Medium,
        call(nvmlDeviceGetTemperatureThreshold, p.threshold_celsius(Threshold::Slowdown)?);
    /// Temperature at which the driver slows the GPU.
    MaxOperatingTemperature = "max_operating_temperature_celsius", Celsius, Constant, Medium,
        call(nvmlDeviceGetTemperatureThreshold, p.threshold_celsius(Threshold::MaxOperating)?);
    /// Temperature at which the driver slows the GPU for its memory's sake.
    MemoryMaxTemperature = "memory_max_temperature_celsius", Celsius, Constant, Medium,
        call(nvmlDeviceGetTemperatureThreshold, p.threshold_celsius(Threshold::MemoryMax)?);
    /// Margin at which the GPU turns itself off, from Ada on.
    ShutdownMargin = "shutdown_margin_celsius", Celsius, Constant, Medium,
        field(NVML_FI_DEV_TEMPERATURE_SHUTDOWN_TLIMIT, Whole);
    /// Margin at which the hardware slows the GPU, from Ada on.
    SlowdownMargin = "slowdown_margin_celsius", Celsius, Constant, Medium,
        field(NVML_FI_DEV_TEMPERATURE_SLOWDOWN_TLIMIT, Whole);
    /// Margin at which the driver slows the GPU, from Ada on.
    MaxOperatingMargin = "max_operating_margin_celsius", Celsius, Constant, Medium,
        field(NVML_FI_DEV_TEMPERATURE_GPU_MAX_TLIMIT, Whole);
    /// Margin at which the driver slows the GPU for its memory's sake, from Ada on.
    MemoryMaxMargin = "memory_max_margin_celsius", Celsius, Constant, Medium,
        field(NVML_FI_DEV_TEMPERATURE_MEM_MAX_TLIMIT, Whole);
    /// Speed that the fans are set to, which can exceed 100.
    FanSpeed = "fan_speed_percent", Percent, Gauge, Medium,
        call(nvmlDeviceGetFanSpeed, p.fan_speed_percent()?);
    /// How many fans there are.
    FanCount = "fan_count", Number, Constant, Medium,
        call(nvmlDeviceGetNumFans, p.fan_count()?);

    /// Power drawn: a 1 s average from Ampere on, except GA100.
    Power = "power_watts", Watts, Gauge, Low,
        call(nvmlDeviceGetPowerUsage, p.power_watts()?);
    /// Power drawn, averaged over 1 s.
    PowerAverage = "power_average_watts", Watts, Gauge, Medium,
        field(NVML_FI_DEV_POWER_AVERAGE, Thousandths);
    /// Power drawn at this moment.
    PowerInstant = "power_instant_watts", Watts, Gauge, Medium,
        field(NVML_FI_DEV_POWER_INSTANT, Thousandths);
    /// Power limit in force.
    PowerLimit = "power_limit_watts", Watts, Gauge, Medium,
        field(NVML_FI_DEV_POWER_CURRENT_LIMIT, Thousandths, p.power_limit_watts()?);
    /// Power limit that software has asked for.
    PowerRequestedLimit = "power_requested_limit_watts", Watts, Gauge, Medium,
        field(NVML_FI_DEV_POWER_REQUESTED_LIMIT, Thousandths, p.power_requested_limit_watts()?);
    /// Power limit that the GPU boots with.
    PowerDefaultLimit = "power_default_limit_watts", Watts, Constant, Medium,
        field(NVML_FI_DEV_POWER_DEFAULT_LIMIT, Thousandths, p.power_default_limit_watts()?);
    /// Lowest power limit that can be set.
    PowerMinLimit = "power_min_limit_watts", Watts, Constant, Medium,
        field(NVML_FI_DEV_POWER_MIN_LIMIT, Thousandths, *p.power_range()?.start());
    /// Highest power limit that can be set.
    PowerMaxLimit = "power_max_limit_watts", Watts, Constant, Medium,
        field(NVML_FI_DEV_POWER_MAX_LIMIT, Thousandths, *p.power_range()?.end());
    /// Energy used since the driver was loaded.
    Energy = "energy_joules", Joules, Counter, Medium,
        field(NVML_FI_DEV_TOTAL_ENERGY_CONSUMPTION, Thousandths, p.energy_joules()?);

    /// Clock of the graphics engine.
    GraphicsClock = "graphics_clock_mhz", Megahertz, Gauge, Low,
        call(nvmlDeviceGetClockInfo, p.clock_mhz(Clock::Graphics)?);
    /// Clock of the multiprocessors.
    SmClock = "sm_clock_mhz", Megahertz, Gauge, Low,
        call(nvmlDeviceGetClockInfo, p.clock_mhz(Clock::Sm)?);
    /// Clock of the memory.
    MemoryClock = "memory_clock_mhz", Megahertz, Gauge, Low,
        call(nvmlDeviceGetClockInfo, p.clock_mhz(Clock::Memory)?);
    /// Clock of the video engines.
    VideoClock = "video_clock_mhz", Megahertz, Gauge, Low,
        call(nvmlDeviceGetClockInfo, p.clock_mhz(Clock::Video)?);
    /// Highest clock of the graphics engine.
    MaxGraphicsClock = "max_graphics_clock_mhz", Megahertz, Constant, Medium,
        call(nvmlDeviceGetMaxClockInfo, p.max_clock_mhz(Clock::Graphics)?);
    /// Highest clock of the multiprocessors.
    MaxSmClock = "max_sm_clock_mhz", Megahertz, Constant, Medium,
        call(nvmlDeviceGetMaxClockInfo, p.max_clock_mhz(Clock::Sm)?);
    /// Highest clock of the memory.
    MaxMemoryClock = "max_memory_clock_mhz", Megahertz, Constant, Medium,
        call(nvmlDeviceGetMaxClockInfo, p.max_clock_mhz(Clock::Memory)?);
    /// Highest clock of the video engines.
    MaxVideoClock = "max_video_clock_mhz", Megahertz, Constant, Medium,
        call(nvmlDeviceGetMaxClockInfo, p.max_clock_mhz(Clock::Video)?);
    /// P-state, from 0 (fastest) to 15.
    PerformanceState = "performance_state", Number, Gauge, Low,
        call(nvmlDeviceGetPerformanceState, p.performance_state()?);
    /// NVML's bits for why the clocks are below their maximum.
    ClockEventReasons = "clock_event_reasons", Number, Gauge, Medium,
        call(nvmlDeviceGetCurrentClocksEventReasons, p.clock_events()?.0);
    /// Whether the clocks are down because nothing is running.
    ClockEventIdle = "clock_event_idle", Flag, Gauge, Medium,
        call(nvmlDeviceGetCurrentClocksEventReasons, p.clock_event(ClockEvents::IDLE)?);
    /// Whether the clocks are down because application clocks are set.
    ClockEventApplicationClocks = "clock_event_application_clocks", Flag, Gauge, Medium,
        call(nvmlDeviceGetCurrentClocksEventReasons,
            p.clock_event(ClockEvents::APPLICATION_CLOCKS)?);
    /// Whether the clocks are down because the GPU is at its power limit.
    ClockEventPowerCap = "clock_event_power_cap", Flag, Gauge, Medium,
        call(nvmlDeviceGetCurrentClocksEventReasons, p.clock_event(ClockEvents::POWER_CAP)?);
    /// Whether the clocks are down because the hardware has cut them.
    ClockEventHardwareSlowdown = "clock_event_hardware_slowdown", Flag, Gauge, Medium,
        call(nvmlDeviceGetCurrentClocksEventReasons,
            p.clock_event(ClockEvents::HARDWARE_SLOWDOWN)?);
    /// Whether the clocks are down because a GPU of its group is slower.
    ClockEventSyncBoost = "clock_event_sync_boost", Flag, Gauge, Medium,
        call(nvmlDeviceGetCurrentClocksEventReasons, p.clock_event(ClockEvents::SYNC_BOOST)?);
    /// Whether the clocks are down because the driver finds it too hot.
    ClockEventSoftwareThermal = "clock_event_software_thermal", Flag, Gauge, Medium,
        call(nvmlDeviceGetCurrentClocksEventReasons, p.clock_event(ClockEvents::SOFTWARE_THERMAL)?);
    /// Whether the clocks are down because the hardware finds it too hot.
    ClockEventHardwareThermal = "clock_event_hardware_thermal", Flag, Gauge, Medium,
        call(nvmlDeviceGetCurrentClocksEventReasons, p.clock_event(ClockEvents::HARDWARE_THERMAL)?);
    /// Whether the clocks are down because the power supply has asked.
    ClockEventPowerBrake = "clock_event_power_brake", Flag, Gauge, Medium,
        call(nvmlDeviceGetCurrentClocksEventReasons, p.clock_event(ClockEvents::POWER_BRAKE)?);

    /// PCIe generation now, which drops while idle.
    PcieGeneration = "pcie_generation", Number, Gauge, Medium,
        call(nvmlDeviceGetCurrPcieLinkGeneration, p.pcie_generation()?);
    /// Highest PCIe generation of this GPU in this host.
    PcieMaxGeneration = "pcie_max_generation", Number, Constant, Medium,
        call(nvmlDeviceGetMaxPcieLinkGeneration, p.pcie_max_generation()?);
    /// PCIe lanes now.
    PcieWidth = "pcie_width", Number, Gauge, Medium,
        call(nvmlDeviceGetCurrPcieLinkWidth, p.pcie_width()?);
    /// Most PCIe lanes of this GPU in this host.
    PcieMaxWidth = "pcie_max_width", Number, Constant, Medium,
        call(nvmlDeviceGetMaxPcieLinkWidth, p.pcie_max_width()?);
    /// What the GPU sends over PCIe.
    PcieTx = "pcie_tx_bytes_per_second", BytesPerSecond, Gauge, High,
        rate(NVML_FI_DEV_PCIE_COUNT_TX_BYTES, 1, p.pcie_tx_bytes_per_second()?);
    /// What the GPU receives over PCIe.
    PcieRx = "pcie_rx_bytes_per_second", BytesPerSecond, Gauge, High,
        rate(NVML_FI_DEV_PCIE_COUNT_RX_BYTES, 1, p.pcie_rx_bytes_per_second()?);
    /// PCIe packets that had to be sent again.
    PcieReplays = "pcie_replays", Count, Counter, Medium,
        field(NVML_FI_DEV_PCIE_REPLAY_COUNTER, Whole, p.pcie_replays()?);

    /// How many NVLinks are up.
    NvlinkActiveLinks = "nvlink_active_links", Number, Gauge, Medium,
        call(nvmlDeviceGetNvLinkState, p.nvlink_active_links()?);
    /// Rate of data sent over all NVLinks.
    NvlinkTx = "nvlink_tx_bytes_per_second", BytesPerSecond, Gauge, Medium,
        rate(NVML_FI_DEV_NVLINK_THROUGHPUT_DATA_TX[ALL_LINKS], 1024);
    /// Rate of data received over all NVLinks.
    NvlinkRx = "nvlink_rx_bytes_per_second", BytesPerSecond, Gauge, Medium,
        rate(NVML_FI_DEV_NVLINK_THROUGHPUT_DATA_RX[ALL_LINKS], 1024);
    /// Data sent over all NVLinks.
    NvlinkSent = "nvlink_sent_bytes", Bytes, Counter, Medium,
        field(NVML_FI_DEV_NVLINK_THROUGHPUT_DATA_TX[ALL_LINKS], Kibibytes);
    /// Data received over all NVLinks.
    NvlinkReceived = "nvlink_received_bytes", Bytes, Counter, Medium,
        field(NVML_FI_DEV_NVLINK_THROUGHPUT_DATA_RX[ALL_LINKS], Kibibytes);
    /// NVLink packets that had to be sent again.
    NvlinkReplayErrors = "nvlink_replay_errors", Count, Counter, Medium,
        field(NVML_FI_DEV_NVLINK_REPLAY_ERROR_COUNT_TOTAL, Whole,
            p.nvlink_errors(NvlinkErrorKind::Replay)?);
    /// Times that an NVLink had to be trained again.
    NvlinkRecoveryErrors = "nvlink_recovery_errors", Count, Counter, Medium,
        field(NVML_FI_DEV_NVLINK_RECOVERY_ERROR_COUNT_TOTAL, Whole,
            p.nvlink_errors(NvlinkErrorKind::Recovery)?);
    /// NVLink flow control units that failed their checksum.
    NvlinkFlitCrcErrors = "nvlink_flit_crc_errors", Count, Counter, Medium,
        field(NVML_FI_DEV_NVLINK_CRC_FLIT_ERROR_COUNT_TOTAL, Whole,
            p.nvlink_errors(NvlinkErrorKind::FlitCrc)?);
    /// NVLink data packets that failed their checksum.
    NvlinkDataCrcErrors = "nvlink_data_crc_errors", Count, Counter, Medium,
        field(NVML_FI_DEV_NVLINK_CRC_DATA_ERROR_COUNT_TOTAL, Whole,
            p.nvlink_errors(NvlinkErrorKind::DataCrc)?);
    /// Progress in joining the NVLink fabric.
    FabricState = "fabric_state", Text, Gauge, Medium,
        call(nvmlDeviceGetGpuFabricInfoV, p.fabric_state()?.name());

    /// Whether ECC is on.
    EccMode = "ecc_mode", Flag, Gauge, Medium,
        field(NVML_FI_DEV_ECC_CURRENT, Boolean, p.ecc_mode()?.current);
    /// Whether ECC will be on after a reboot.
    EccModePending = "ecc_mode_pending", Flag, Gauge, Medium,
        field(NVML_FI_DEV_ECC_PENDING, Boolean, p.ecc_mode()?.pending);
    /// Corrected memory errors since the driver was loaded.
    EccCorrectedErrors = "ecc_corrected_errors", Count, Counter, Medium,
        field(NVML_FI_DEV_ECC_SBE_VOL_TOTAL, Whole, p.ecc_errors(Corrected)?);
    /// Corrected memory errors in the GPU's life.
    EccLifetimeCorrectedErrors = "ecc_lifetime_corrected_errors", Count, Counter, Medium,
        field(NVML_FI_DEV_ECC_SBE_AGG_TOTAL, Whole, p.lifetime_ecc_errors(Corrected)?);
    /// Uncorrected memory errors since the driver was loaded.
    EccUncorrectedErrors = "ecc_uncorrected_errors", Count, Counter, Medium,
        field(NVML_FI_DEV_ECC_DBE_VOL_TOTAL, Whole, p.ecc_errors(Uncorrected)?);
    /// Uncorrected memory errors in the GPU's life.
    EccLifetimeUncorrectedErrors = "ecc_lifetime_uncorrected_errors", Count, Counter, Medium,
        field(NVML_FI_DEV_ECC_DBE_AGG_TOTAL, Whole, p.lifetime_ecc_errors(Uncorrected)?);
    /// Pages retired after corrected errors, before Ampere.
    RetiredPagesCorrectable = "retired_pages_correctable", Count, Counter, Medium,
        field(NVML_FI_DEV_RETIRED_SBE, Whole, p.retired_pages(Corrected)?);
    /// Pages retired after uncorrected errors, before Ampere.
    RetiredPagesUncorrectable = "retired_pages_uncorrectable", Count, Counter, Medium,
        field(NVML_FI_DEV_RETIRED_DBE, Whole, p.retired_pages(Uncorrected)?);
    /// Whether a page waits for a reboot to be retired.
    RetiredPagesPending = "retired_pages_pending", Flag, Gauge, Medium,
        field(NVML_FI_DEV_RETIRED_PENDING, Boolean, p.retired_pages_pending()?);
    /// Rows remapped after corrected errors, from Ampere on.
    RemappedRowsCorrectable = "remapped_rows_correctable", Count, Counter, Medium,
        field(NVML_FI_DEV_REMAPPED_COR, Whole, p.remapped_rows()?.correctable);
    /// Rows remapped after uncorrected errors, from Ampere on.
    RemappedRowsUncorrectable = "remapped_rows_uncorrectable", Count, Counter, Medium,
        field(NVML_FI_DEV_REMAPPED_UNC, Whole, p.remapped_rows()?.uncorrectable);
    /// Whether a row waits for a reset to be remapped.
    RemappedRowsPending = "remapped_rows_pending", Flag, Gauge, Medium,
        field(NVML_FI_DEV_REMAPPED_PENDING, Boolean, p.remapped_rows()?.pending);
    /// Whether a remapping has ever failed.
    RemappedRowsFailed = "remapped_rows_failed", Flag, Gauge, Medium,
        field(NVML_FI_DEV_REMAPPED_FAILURE, Boolean, p.remapped_rows()?.failed);

    /// Who may create a context.
    ComputeMode = "compute_mode", Text, Gauge, Medium,
        call(nvmlDeviceGetComputeMode, p.compute_mode()?.name());
    /// Whether the driver keeps the GPU initialised.
    PersistenceMode = "persistence_mode", Flag, Gauge, Medium,
        call(nvmlDeviceGetPersistenceMode, p.persistence_mode()?);
    /// Whether MIG is on.
    MigMode = "mig_mode", Flag, Gauge, Medium,
        call(nvmlDeviceGetMigMode, p.mig_mode()?.current);
    /// Whether MIG will be on after a reset.
    MigModePending = "mig_mode_pending", Flag, Gauge, Medium,
        call(nvmlDeviceGetMigMode, p.mig_mode()?.pending);
    /// How the GPU is shared with virtual machines.
    VirtualizationMode = "virtualization_mode", Text, Constant, Medium,
        call(nvmlDeviceGetVirtualizationMode, p.virtualization()?.name());
    /// Serial number of the board.
    Serial = "serial", Text, Constant, Medium,
        call(nvmlDeviceGetSerial, p.serial()?);
    /// Version of the video BIOS.
    VbiosVersion = "vbios_version", Text, Constant, Medium,
        call(nvmlDeviceGetVbiosVersion, p.vbios_version()?);
    /// Part number of the board.
    PartNumber = "part_number", Text, Constant, Medium,
        call(nvmlDeviceGetBoardPartNumber, p.part_number()?);
    /// PCI product and vendor ids, in hexadecimal.
    ProductId = "product_id", Text, Constant, Medium,
        call(nvmlDeviceGetPciInfo_v3, format!("{:#010X}", p.pci_ids()?.device));
    /// PCI subsystem and vendor ids, in hexadecimal.
    SubsystemId = "subsystem_id", Text, Constant, Medium,
        call(nvmlDeviceGetPciInfo_v3, format!("{:#010X}", p.pci_ids()?.subsystem));
    /// How many FP32 cores there are.
    CoreCount = "core_count", Number, Constant, Medium,
        call(nvmlDeviceGetNumGpuCores, p.core_count()?);
}
