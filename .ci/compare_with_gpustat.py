"""Checks that gpustat reads the same values as devquery."""

from collections.abc import Iterator

import gpustat

from comparison import Json, Pair, compare, flat

MIB = 1 << 20

# Each key of devquery's JSON, and gpustat's.
SAME_UNIT = {
    "nvml_index": "index",
    "uuid": "uuid",
    "name": "name",
    "temperature_celsius": "temperature.gpu",
    "fan_speed_percent": "fan.speed",
    "gpu_utilization_percent": "utilization.gpu",
    "encoder_utilization_percent": "utilization.enc",
    "decoder_utilization_percent": "utilization.dec",
}
# gpustat rounds these down to whole watts and MiB.
ROUNDED = {
    "power_watts": ("power.draw", 1),
    "power_limit_watts": ("enforced.power.limit", 1),
    "memory_used_bytes": ("memory.used", MIB),
    "memory_total_bytes": ("memory.total", MIB),
}


def whole(value: float | None, unit: int) -> float | None:
    return None if value is None else value // unit


def processes(what: str, ours: list[Json], theirs: list[Json]) -> Iterator[Pair]:
    # gpustat leaves out a process that procfs does not show.
    ours = [process for process in ours if process["command"] is not None]
    yield f"{what} pids", [our["pid"] for our in ours], [their["pid"] for their in theirs]
    for our, their in zip(ours, theirs, strict=False):
        yield f"{our['pid']} memory", whole(our["memory_bytes"], MIB), their["gpu_memory_usage"]
        yield f"{our['pid']} command", our["command"], " ".join(their["full_command"])


def pairs(document: Json) -> Iterator[Pair]:
    stats = gpustat.new_query().jsonify()
    yield "driver", document["driver"]["version"], stats["driver_version"]
    for ours, theirs in zip(map(flat, document["gpus"]), stats["gpus"], strict=True):
        what = f"GPU {ours['nvml_index']}"
        for key, their_key in SAME_UNIT.items():
            yield f"{what} {key}", ours[key], theirs[their_key]
        for key, (their_key, unit) in ROUNDED.items():
            yield f"{what} {key}", whole(ours[key], unit), theirs[their_key]
        if ours["processes"] is None or theirs["processes"] is None:
            yield f"{what} processes", ours["processes"], theirs["processes"]
        else:
            yield from processes(what, ours["processes"], theirs["processes"])


if __name__ == "__main__":
    compare("gpustat", pairs)
