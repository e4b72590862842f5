"""Checks that NVIDIA's Python client reads the same values as devquery."""

from collections.abc import Callable, Iterator
from typing import Any

import pynvml as nv

from comparison import Json, Pair, compare, flat

Handle = Any


def memory(handle: Handle) -> Any:
    try:
        return nv.nvmlDeviceGetMemoryInfo(handle, version=nv.nvmlMemory_v2)
    except nv.NVMLError_FunctionNotFound:
        return nv.nvmlDeviceGetMemoryInfo(handle)


def capability(handle: Handle) -> str:
    return ".".join(map(str, nv.nvmlDeviceGetCudaComputeCapability(handle)))


# Each key of devquery's JSON, and how NVIDIA's client reads it.
READERS: dict[str, Callable[[Handle], object]] = {
    "uuid": nv.nvmlDeviceGetUUID,
    "name": nv.nvmlDeviceGetName,
    "nvml_index": nv.nvmlDeviceGetIndex,
    "minor": nv.nvmlDeviceGetMinorNumber,
    "pci_address": lambda h: nv.nvmlDeviceGetPciInfo(h).busId.lower()[4:],
    "compute_capability": capability,
    "memory_total_bytes": lambda h: memory(h).total,
    "memory_reserved_bytes": lambda h: getattr(memory(h), "reserved", None),
    "memory_used_bytes": lambda h: memory(h).used,
    "memory_free_bytes": lambda h: memory(h).free,
    "gpu_utilization_percent": lambda h: nv.nvmlDeviceGetUtilizationRates(h).gpu,
    "memory_utilization_percent": lambda h: nv.nvmlDeviceGetUtilizationRates(h).memory,
    "temperature_celsius": lambda h: nv.nvmlDeviceGetTemperature(h, nv.NVML_TEMPERATURE_GPU),
    "bar1_total_bytes": lambda h: nv.nvmlDeviceGetBAR1MemoryInfo(h).bar1Total,
    "encoder_utilization_percent": lambda h: nv.nvmlDeviceGetEncoderUtilization(h)[0],
    "fan_speed_percent": nv.nvmlDeviceGetFanSpeed,
    "power_watts": lambda h: nv.nvmlDeviceGetPowerUsage(h) / 1000,
    "power_limit_watts": lambda h: nv.nvmlDeviceGetEnforcedPowerLimit(h) / 1000,
    "sm_clock_mhz": lambda h: nv.nvmlDeviceGetClockInfo(h, nv.NVML_CLOCK_SM),
    "max_memory_clock_mhz": lambda h: nv.nvmlDeviceGetMaxClockInfo(h, nv.NVML_CLOCK_MEM),
    "performance_state": nv.nvmlDeviceGetPerformanceState,
    "clock_event_reasons": nv.nvmlDeviceGetCurrentClocksThrottleReasons,
    "pcie_width": nv.nvmlDeviceGetCurrPcieLinkWidth,
    "pcie_replays": nv.nvmlDeviceGetPcieReplayCounter,
    "ecc_mode": lambda h: nv.nvmlDeviceGetEccMode(h)[0] == 1,
    "serial": nv.nvmlDeviceGetSerial,
    "vbios_version": nv.nvmlDeviceGetVbiosVersion,
}


def read(reader: Callable[[Handle], object], handle: Handle) -> object:
    try:
        return reader(handle)
    except (nv.NVMLError_NotSupported, nv.NVMLError_FunctionNotFound, nv.NVMLError_NoPermission):
        return None


def pairs(document: Json) -> Iterator[Pair]:
    nv.nvmlInit()
    yield "driver", document["driver"]["version"], nv.nvmlSystemGetDriverVersion()
    yield "count", len(document["gpus"]), nv.nvmlDeviceGetCount()
    for index, gpu in enumerate(map(flat, document["gpus"])):
        handle = nv.nvmlDeviceGetHandleByIndex(index)
        for key, reader in READERS.items():
            yield f"GPU {index} {key}", gpu[key], read(reader, handle)
    nv.nvmlShutdown()


if __name__ == "__main__":
    compare("nvidia-ml-py", pairs)
