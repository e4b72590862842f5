"""Checks that nvitop reads the same values as devquery, and takes a mask the same way."""

import subprocess
from collections.abc import Callable, Iterator
from typing import Any
from unittest import mock

from nvitop import NA, Device, parse_cuda_visible_devices

from comparison import Json, Pair, compare, devquery, flat

# A key of devquery's JSON, and the method of nvitop's device that has the same unit.
Methods = dict[str, str]
OF_ANY_DEVICE: Methods = {
    "uuid": "uuid",
    "name": "name",
    **{f"memory_{part}_bytes": f"memory_{part}" for part in ["total", "used", "free"]},
    **{f"bar1_{part}_bytes": f"bar1_memory_{part}" for part in ["total", "used", "free"]},
}
OF_A_SLICE: Methods = {key: key for key in ["gpu_instance_id", "compute_instance_id"]}
OF_A_GPU: Methods = {
    "serial": "serial",
    "temperature_celsius": "temperature",
    "fan_speed_percent": "fan_speed",
    "ecc_uncorrected_errors": "total_volatile_uncorrected_ecc_errors",
    **{
        f"{engine}_utilization_percent": f"{engine}_utilization"
        for engine in ["gpu", "memory", "encoder", "decoder"]
    },
    **{
        f"{limit}{clock}_clock_mhz": f"{limit}{clock}_clock"
        for limit in ["", "max_"]
        for clock in ["graphics", "sm", "memory", "video"]
    },
}
# A key of a GPU, the method, and how its answer is put in devquery's form.
CONVERTED: dict[str, tuple[str, Callable[[Any], object]]] = {
    "pci_address": ("bus_id", lambda text: text.lower()[4:]),
    "compute_capability": ("cuda_compute_capability", lambda pair: f"{pair[0]}.{pair[1]}"),
    "power_watts": ("power_usage", lambda milliwatts: milliwatts / 1000),
    "power_requested_limit_watts": ("power_limit", lambda milliwatts: milliwatts / 1000),
    "performance_state": ("performance_state", lambda text: int(text[1:])),
    "compute_mode": ("compute_mode", lambda text: text.lower().replace(" ", "_")),
    "persistence_mode": ("persistence_mode", lambda text: text == "Enabled"),
    "mig_mode": ("mig_mode", lambda text: text == "Enabled"),
}
OF_ANY_PROCESS: Methods = {"memory_bytes": "gpu_memory"}
# Under MIG, nvml.h says that these are not supported. devquery gives none, and nvitop puts 0.
OF_A_PROCESS_ON_A_GPU: Methods = OF_ANY_PROCESS | {
    "gpu_utilization_percent": "gpu_sm_utilization",
    **{
        f"{engine}_utilization_percent": f"gpu_{engine}_utilization"
        for engine in ["memory", "encoder", "decoder"]
    },
}

# {0} is the UUID of the first GPU, and {0:.6} its start.
MASKS = [
    *["0", "2,1", "3,2,1,0", "{2},{1}"],
    *["0,2,-1,1", "0,2,7,1", "0,2,two,1", "", "-1", "none", "all", "NoDevFiles"],
    *["0, 1", "00,01", "0gpu,1x", "0,1,", "0-3", "0;1", "0,,1", "0,1,0", "{0},{1},{0}"],
    *["0,{1}", "{0},1", "{0}, {1}", "{0},GPU-ffffffff,{1}", "{2},{0:.5}"],
]
# nvitop's own parser takes neither a UUID's prefix, which NVIDIA documents, nor a plus sign, which
# PyTorch takes. So for these it asks CUDA, as it does by default. That costs two processes a mask.
MASKS_THROUGH_CUDA = {"h100x4": ["{3:.12},{1:.6}", "+0,01"], "mixed": ["0,1"]}


def read(what: str, ours: Json, theirs: Any, methods: Methods) -> Iterator[Pair]:
    for key, method in methods.items():
        value = getattr(theirs, method)()
        yield f"{what} {key}", ours.get(key), None if value is NA else value


def any_device(what: str, ours: Json, device: Any) -> Iterator[Pair]:
    yield from read(what, ours, device, OF_ANY_DEVICE)
    listed, theirs = ours["processes"] or [], device.processes()
    yield f"{what} pids", [process["pid"] for process in listed], sorted(theirs)
    methods = OF_ANY_PROCESS if device.is_mig_device() else OF_A_PROCESS_ON_A_GPU
    for process in listed:
        if (pid := process["pid"]) in theirs:
            yield from read(f"{what} pid {pid}", process, theirs[pid], methods)


def gpu(ours: Json, device: Any) -> Iterator[Pair]:
    what = f"GPU {device.index}"
    yield from any_device(what, ours, device)
    yield from read(what, ours, device, OF_A_GPU)
    for key, (method, convert) in CONVERTED.items():
        value = getattr(device, method)()
        yield f"{what} {key}", ours[key], None if value is NA else convert(value)
    for our_slice, their_slice in zip(map(flat, ours["mig"]), device.mig_devices(), strict=True):
        what = f"slice {their_slice.index}"
        yield from any_device(what, our_slice, their_slice)
        yield from read(what, our_slice, their_slice, OF_A_SLICE)


def visible(document: Json) -> list[int]:
    """NVML's indices in CUDA's order."""
    gpus = [gpu for gpu in document["gpus"] if gpu["cuda_ordinal"] is not None]
    return [gpu["nvml_index"] for gpu in sorted(gpus, key=lambda gpu: gpu["cuda_ordinal"])]


def masks(document: Json, templates: list[str]) -> Iterator[Pair]:
    for template in templates:
        mask = template.format(*(gpu["uuid"] for gpu in document["gpus"]))
        yield f"mask {mask!r}", visible(devquery("--mask", mask)), parse_cuda_visible_devices(mask)


def pairs(document: Json) -> Iterator[Pair]:
    yield "driver", document["driver"]["version"], Device.driver_version()
    yield "CUDA version", document["driver"]["cuda_version"], Device.cuda_driver_version()
    for ours, device in zip(map(flat, document["gpus"]), Device.all(), strict=True):
        yield from gpu(ours, device)
    host = document["host"]["name"]
    yield from masks(document, MASKS_THROUGH_CUDA.get(host, []))
    if host == "h100x4":
        # nvitop parses a mask itself when the child that would ask CUDA fails.
        with mock.patch.object(subprocess, "check_output", side_effect=subprocess.SubprocessError):
            yield from masks(document, MASKS)


if __name__ == "__main__":
    compare("nvitop", pairs)
